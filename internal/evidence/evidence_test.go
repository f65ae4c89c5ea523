package evidence_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/internal/evidence"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/proof"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func written(p io.WriterTo) []byte {
	var file bytes.Buffer
	must(p.WriteTo(&file))
	return file.Bytes()
}

func fixture(t testing.TB) (*sample.Journal, decision.Proof) {
	s := sample.New(1, 30, 2)
	j := must(s.Verifier().Open(t.Context(), s))
	return s, must(decision.Prove(t.Context(), j, must(decision.Find(t.Context(), j, "INV-00001"))[0]))
}

func TestEachKindHoweverSaved(t *testing.T) {
	s, p := fixture(t)
	files := map[evidence.Kind][]byte{
		evidence.Journal: s.Download(), evidence.DecisionProof: written(p), evidence.EntryProof: written(p.Proofs[2]),
		evidence.Link: []byte(must(p.Link("https://audit.example/")) + "\n"),
	}
	for kind, file := range files {
		for name, resave := range sample.Resaves {
			if kind == evidence.Link && !slices.Contains([]string{"untouched", "Notepad", "PowerShell", "blank lines around"}, name) {
				continue
			}
			saved := resave(file)
			if got, err := evidence.Detect(bytes.NewReader(saved)); got != kind || err != nil {
				t.Errorf("%s, %s: detected %q, %v", kind, name, got, err)
			}
			read, err := evidence.Read(bytes.NewReader(saved))
			if kind == evidence.Journal {
				if err == nil || !strings.Contains(err.Error(), "whole journal") {
					t.Errorf("a journal, %s: %v", name, err)
				}
				continue
			}
			checked, err := must(read, err).Check(t.Context(), s.Verifier())
			if err != nil || read.Shop() != s.Shop || (checked.Decision == nil) != (kind == evidence.EntryProof) || checked.Story.Headline == "" {
				t.Errorf("%s, %s: %v", kind, name, err)
			}
		}
	}
}

func TestWhatIsNoProof(t *testing.T) {
	for text, want := range map[string]string{
		"": "not-json", "hello": "not-json", `{"a":`: "not-json", "[1]": "not-a-proof", `{"shop":"x"}`: "not-a-proof",
		`{"a":"#proof=x"}`: "not-a-proof", "https://audit.example/#proof=": "bad-link", `{"proofs":[]}`: "missing-field",
	} {
		if _, err := evidence.Read(strings.NewReader(text)); !errors.Is(err, proof.Malformed) || proof.Classify(err).Code != want {
			t.Errorf("%q: %v, want %s", text, err, want)
		}
	}
	gone := errors.New("disk gone")
	_, err := evidence.Detect(io.MultiReader(strings.NewReader(`{"a":"`+strings.Repeat("x", 9000)), iotest.ErrReader(gone)))
	if !errors.Is(err, gone) || !errors.Is(err, proof.Unverified) {
		t.Errorf("a read that fails is no fault of the file's: %v", err)
	}
}

// Whoever goes on to read "proofs" from a file that passed must not find that only "entry" was checked.
func TestAFileOfTwoKindsIsRefused(t *testing.T) {
	_, p := fixture(t)
	for file, other := range map[string]string{string(written(p.Proofs[0])): `"proofs":[]`, string(written(p)): `"entries":[]`} {
		members := strings.Trim(file, "{}\n")
		for _, text := range []string{"{" + members + "," + other + "}", "{" + other + "," + members + "}"} {
			if _, err := evidence.Read(strings.NewReader(text)); err == nil || proof.Classify(err).Code != "not-a-proof" {
				t.Errorf("with %s: %v", other, err)
			}
		}
	}
}

func TestOnlyAnchoredEntriesAreTold(t *testing.T) {
	s, p := fixture(t)
	p.Proofs = slices.DeleteFunc(p.Proofs, func(inner proof.Proof) bool { return inner.Entry.Kind == "MANIFEST" })
	slices.Reverse(p.Proofs)
	checked, err := evidence.Proof{Decision: &p}.Check(t.Context(), s.Verifier())
	if !errors.Is(err, proof.Unverified) || checked.Decision != nil || len(checked.Entries) != len(p.Proofs) || checked.Entries[0].Record().Number != 1 {
		t.Errorf("with no MANIFEST: %v, %+v", err, checked)
	}
	p.Proofs[0].Entry.At = "earlier"
	checked, err = evidence.Proof{Decision: &p}.Check(t.Context(), s.Verifier())
	if !errors.Is(err, proof.Mismatch) || checked.Entries != nil || checked.Story.Headline != "" {
		t.Errorf("with a changed entry: %v, %+v", err, checked)
	}
}
