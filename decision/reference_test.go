package decision_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/internal/testenv"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

// outdent turns a value cut from a file with one-space indent into a file of its own.
func outdent(value jsontext.Value, depth int) []byte {
	indent := append([]byte("\n"), bytes.Repeat([]byte(" "), depth)...)
	return append(bytes.ReplaceAll(value, indent, []byte("\n")), '\n')
}

func TestEmbcoVector(t *testing.T) {
	var vector struct {
		Shop    chain.Address `json:"shop"`
		Entries []chain.Entry `json:"entries"`
		Anchors []struct {
			merkle.Head
			Time time.Time `json:"anchoredAt"`
		} `json:"anchors"`
		Bundle  jsontext.Value `json:"bundle"`
		Numbers []uint64       `json:"numbers"`
	}
	must(t, json.Unmarshal(testenv.ReadShared(t, "vectors/embco/decision.json"), &vector))
	s := &sample.Journal{Shop: vector.Shop, Records: vector.Entries}
	s.Rehash()
	for _, a := range vector.Anchors {
		s.Anchors = append(s.Anchors, proof.Anchor{Head: a.Head, Time: a.Time})
	}

	made, err := decision.Prove(t.Context(), open(t, s), decision.ID{Session: "s1", Invoice: "PINV-1"})
	must(t, err)
	if diff := cmp.Diff(string(outdent(vector.Bundle, 1)), string(file(t, made))); diff != "" {
		t.Errorf("our proof is not embco's:\n%s", diff)
	}

	theirs, err := decision.Read(bytes.NewReader(vector.Bundle))
	must(t, err)
	d, err := decision.Check(t.Context(), s.Verifier(), theirs)
	must(t, err)
	if got := numbers(d); !slices.Equal(got, vector.Numbers) {
		t.Errorf("entries %v, want %v", got, vector.Numbers)
	}
	want := decision.Summary{
		ID: decision.ID{Session: "s1", Invoice: "PINV-1"}, Choice: "PAY_NOW", Reason: "ok", Supplier: "S", Amount: "125.5",
		Payment: "RECORDED", DecidedAt: "2026-10-20T06:03:00+00:00", AnchoredAt: vector.Anchors[1].Time,
	}
	if diff := cmp.Diff(want, d.Summary()); diff != "" {
		t.Error(diff)
	}

	results := index(t, open(t, s)).Results()
	if len(results) != 3 || slices.ContainsFunc(results, func(r decision.Result) bool { return r.Err != nil }) {
		t.Errorf("want three verified decisions, got %v", results)
	}
}

func TestReferenceProofs(t *testing.T) {
	dir := t.TempDir()
	generate := exec.CommandContext(t.Context(), testenv.Program(t, "python3"), testenv.Shared(t, "tools/reference.py"),
		"generate", dir, "--entries", "1500", "--anchors", "37", "--with-decisions")
	if out, err := generate.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	load := func(name string, v any) []byte {
		data, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		must(t, json.Unmarshal(data, v))
		return data
	}
	var anchors []merkle.Head
	var download struct {
		Shop      chain.Address    `json:"shop"`
		Decisions []jsontext.Value `json:"decisions"`
	}
	load("anchors.json", &anchors)
	journal := load("journal.json", &download)
	source := proof.FixedSource{}
	for _, head := range anchors {
		source[download.Shop] = append(source[download.Shop], proof.Anchor{Head: head})
	}
	v := proof.NewVerifier(source, download.Shop)
	report, err := v.Audit(t.Context(), bytes.NewReader(journal))
	must(t, err)

	n := 0
	for p, err := range decision.ProveAll(t.Context(), report.Journal) {
		must(t, err)
		if n == len(download.Decisions) || !bytes.Equal(file(t, p), outdent(download.Decisions[n], 2)) {
			t.Fatalf("proof %d (%s) is not the reference's", n+1, p.Invoice)
		}
		_, err = decision.Check(t.Context(), v, p)
		must(t, err)
		n++
	}
	if n != len(download.Decisions) || n < 100 {
		t.Errorf("proved %d of %d decisions", n, len(download.Decisions))
	}
}
