package vectors

import (
	"bytes"
	"encoding/json"
	"errors"
	"os/exec"
	"strings"
	"testing"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/testenv"
)

// pythonForms writes each document as embco does, but for numbers, whose text is kept.
const pythonForms = `
import base64, json, re, sys
def form(text):
    keep = lambda number: "\0\0" + number
    value = json.loads(text, parse_float=keep, parse_int=keep)
    out = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return re.sub(r'"\\u0000\\u0000([^"]*)"', r"\1", out)
json.dump({name: form(base64.b64decode(data)) for name, data in json.load(sys.stdin).items()}, sys.stdout)
`

var jcsNames = []string{"arrays", "french", "structures", "unicode", "values", "weird"}

func TestCanonicalIsPythons(t *testing.T) {
	documents := load[map[string][]byte](t, "jsontestsuite/valid.json")
	for _, name := range jcsNames {
		documents[name] = testenv.ReadShared(t, "vectors/jcs/input/"+name+".json")
	}
	input, _ := json.Marshal(documents)
	python := exec.Command(testenv.Program(t, "python3"), "-c", pythonForms)
	python.Stdin = bytes.NewReader(input)
	output, err := python.Output()
	var want map[string]string
	if err := errors.Join(err, json.Unmarshal(output, &want)); err != nil || len(want) != 95+6 {
		t.Fatalf("%d forms: %v", len(want), err)
	}
	for name, document := range documents {
		got, err := chain.Canonical(json.RawMessage(document))
		if strings.Contains(name, "duplicated_key") {
			if fault, ok := errors.AsType[*chain.FormatError](err); !ok || fault.Cause != "repeated-key" {
				t.Errorf("%s: %v", name, err)
			}
		} else if err != nil || string(got) != want[name] {
			t.Errorf("%s: %q, %v; want %q", name, got, err, want[name])
		}
	}
}

func TestCanonicalDiffersFromRFC8785OnlyInOrderAndNumbers(t *testing.T) {
	differs := map[string]bool{"weird": true, "values": true, "structures": true} // in key order; in numbers
	for _, name := range jcsNames {
		got, err := chain.Canonical(json.RawMessage(testenv.ReadShared(t, "vectors/jcs/input/"+name+".json")))
		if err != nil || bytes.Equal(got, testenv.ReadShared(t, "vectors/jcs/output/"+name+".json")) == differs[name] {
			t.Errorf("%s: %s, %v", name, got, err)
		}
	}
}
