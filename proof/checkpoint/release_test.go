package checkpoint

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"

	"filippo.io/age"
	"github.com/go-json-experiment/json"

	"github.com/anchorlog/anchorlog/chain"
)

// testdata/v1 holds what the first release wrote, with the real contract. Never change or regenerate it.
const (
	releasedState   = `{"paid":["INV-7"],"next":"INV-8"}`
	releasedContext = "Pay what is due, and ask about the rest. ✓"
)

func releasedFile(t testing.TB, name string) []byte {
	t.Helper()
	return must(os.ReadFile(filepath.Join("testdata", "v1", name)))
}

func releasedKeys(t testing.TB) []age.Identity {
	return must(age.ParseIdentities(bytes.NewReader(releasedFile(t, "key.txt"))))
}

func releasedFixture(t testing.TB) *fixture {
	var saved struct {
		Status      Status
		Commitments []Commitment
		Events      []Event
	}
	if err := json.Unmarshal(releasedFile(t, "ledger.json"), &saved); err != nil {
		t.Fatal(err)
	}
	f := newFixture()
	f.ledger = &fakeLedger{status: saved.Status, commitments: saved.Commitments, events: saved.Events}
	for _, file := range must(os.ReadDir("testdata/v1/objects")) {
		f.storage.objects["local:"+file.Name()] = releasedFile(t, "objects/"+file.Name())
	}
	head := saved.Commitments[saved.Status.Head-1]
	f.head = Checkpoint{head, must(decodeManifest(f.storage.objects[head.Locator]))}
	return f
}

func TestCheckpointsOfTheFirstReleaseStillOpen(t *testing.T) {
	v := NewVerifier(releasedFixture(t).ledger, Folder("testdata/v1/objects"), releasedKeys(t)...)
	journal := must(chain.Read(t.Context(), bytes.NewReader(releasedFile(t, "journal.json"))))
	report := must(v.Verify(t.Context(), Options{Journal: journal}))
	if len(report.Results) != 3 || !report.Results[1].Abandoned || steps(report.Results[2]) != "event locator hash lineage manifest journal artifact state" {
		t.Errorf("the report is %+v", report)
	}
	s := must(v.Restore(t.Context(), 0))
	defer s.Close()
	if state := must(io.ReadAll(s)); string(state) != releasedState || string(s.Context()) != releasedContext || s.Status() != "idle" {
		t.Errorf("restored %q, %q and %q", state, s.Context(), s.Status())
	}
	large := must(v.Restore(t.Context(), 1))
	defer large.Close()
	if !bytes.Equal(must(io.ReadAll(large)), bytes.Repeat([]byte("0123456789"), 7000)) {
		t.Error("a state of two frames came back changed")
	}
}

// If these keys changed, an upgraded agent would find no record of its actions, and run them again.
func TestOperationsOfTheFirstReleaseKeepTheirKeys(t *testing.T) {
	journal := must(chain.Open(t.Context(), bytes.NewReader(releasedFile(t, "journal.json"))))
	var keys []byte
	for record, err := range journal.Entries(t.Context(), chain.Query{}) {
		op, ok := readOperation(record)
		if err != nil || !ok || op.Action != (Action{"pay-INV-7", "pay"}) {
			t.Fatalf("entry %d reads as %+v: %v", record.Number, op, err)
		}
		keys = append(keys, op.key()+"\n"...)
	}
	if want := releasedFile(t, "operation-keys.txt"); !bytes.Equal(keys, want) {
		t.Errorf("got\n%swant\n%s", keys, want)
	}
}
