package conformance_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/anchorlog/anchorlog/proof/conformance"
)

func TestCasesAreWellFormed(t *testing.T) {
	cases := conformance.Cases()
	if len(cases) < 100 {
		t.Fatalf("only %d cases", len(cases))
	}
	var size int
	for _, c := range cases {
		file, err := fs.ReadFile(conformance.FS(), c.Name+".json")
		if size += len(file); err != nil || !json.Valid(file) {
			t.Errorf("%s is not plain JSON under its name: %v", c.Name, err)
		}
		if !strings.HasPrefix(c.Name, c.Task+"/") || c.Scenario == "" || c.Matters == "" || (c.Expect.Code == "") != (c.Expect.Verdict == "verified") {
			t.Errorf("%s lacks its task, scenario, reason or code", c.Name)
		}
	}
	if size > 1<<20 {
		t.Errorf("the cases take %d bytes of every program that embeds them", size)
	}
}

func TestManualCoversEveryTaskAndCode(t *testing.T) {
	format, err := os.ReadFile("../../docs/format.md")
	if err != nil {
		t.Fatal(err)
	}
	guide, err := os.ReadFile("../../docs/checkers.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range conformance.Cases() {
		if c.Expect.Code != "" && !bytes.Contains(format, []byte("`"+c.Expect.Code+"`")) {
			t.Errorf("format.md does not say when to answer %s, as %s expects", c.Expect.Code, c.Name)
		}
		if c.Name == "journal/one-entry" && !bytes.Contains(format, []byte(c.Question.Anchors[0].Root.String())) {
			t.Errorf("the worked example in format.md is not that of %s", c.Name)
		}
		if !bytes.Contains(guide, []byte("| `"+c.Task+"` |")) {
			t.Fatalf("checkers.md does not list the task %s", c.Task)
		}
	}
}

func TestBytes(t *testing.T) {
	c := conformance.Case{Input: []conformance.Part{{Text: "["}, {Text: "ab", Repeat: 3}, {Base64: []byte{0xff}}}}
	if got := string(c.Bytes()); got != "[ababab\xff" {
		t.Errorf("got %q", got)
	}
}

func TestJudge(t *testing.T) {
	type answer = conformance.Answer
	rejected, made := answer{Verdict: "mismatch", Code: "broken-chain"}, answer{Verdict: "verified", Output: "1 2 3"}
	for _, c := range []struct {
		want, got answer
		problem   string
	}{
		{rejected, rejected, ""},
		{rejected, answer{Verdict: "mismatch"}, ""},
		{rejected, answer{}, "the right answer is mismatch (broken-chain)"},
		{rejected, answer{Verdict: "malformed", Code: "broken-chain"}, "answered malformed"},
		{rejected, answer{Verdict: "mismatch", Code: "wrong-shop"}, "wrong cause"},
		{made, made, ""},
		{made, answer{Verdict: "verified"}, "at byte 0"},
		{made, answer{Verdict: "verified", Output: "1 2 4"}, "at byte 4"},
		{made, answer{Verdict: "verified", Output: "1 2 3 4"}, "at byte 5"},
	} {
		err := conformance.Case{Expect: c.want}.Judge(c.got)
		if (err == nil) != (c.problem == "") || err != nil && !strings.Contains(err.Error(), c.problem) {
			t.Errorf("%v for %v: got %v, want %q", c.got, c.want, err, c.problem)
		}
	}
}

func Example() {
	// This checker passes whatever it is given.
	check := func(task string, input []byte, q conformance.Question) conformance.Answer {
		return conformance.Answer{Verdict: "verified"}
	}

	for _, c := range conformance.Cases() {
		if c.Name != "journal/no-anchors" {
			continue
		}
		if err := c.Judge(check(c.Task, c.Bytes(), c.Question)); err != nil {
			fmt.Printf("%s: %v\n%s\n", c.Name, err, c.Matters)
		}
	}
	// Output:
	// journal/no-anchors: answered verified, but the right answer is unverified (no-anchors)
	// What could not be checked is neither proved nor forged. Calling it either misleads.
}
