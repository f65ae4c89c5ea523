package vectors

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/internal/testenv"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

func TestEmbcoJournalRoots(t *testing.T) {
	fixture := load[struct {
		Entries json.RawMessage
		Root    merkle.Hash
		First3  merkle.Hash `json:"root_first_3"`
	}](t, "embco/journal.json")
	shop := chain.Address{1}
	source := proof.FixedSource{shop: {{Head: merkle.Head{Size: 3, Root: fixture.First3}}, {Head: merkle.Head{Size: 5, Root: fixture.Root}}}}
	file := fmt.Appendf(nil, `{"shop": "%s", "entries": %s}`, shop, fixture.Entries)
	if report, err := proof.NewVerifier(source, shop).Audit(t.Context(), bytes.NewReader(file)); err != nil || report.Covered != 5 {
		t.Fatal(report, err)
	}
}

func TestEmbcoEntryProofsByteForByte(t *testing.T) {
	fixture := load[struct {
		Shop    chain.Address
		Anchors []proof.Anchor
		Numbers []uint64
		Bundle  struct{ Proofs []json.RawMessage }
	}](t, "embco/decision.json")
	verifier := proof.NewVerifier(proof.FixedSource{fixture.Shop: fixture.Anchors}, fixture.Shop)
	report, err := verifier.Audit(t.Context(), bytes.NewReader(testenv.ReadShared(t, "vectors/embco/decision.json")))
	if err != nil || len(fixture.Numbers) != 10 {
		t.Fatal(fixture.Numbers, err)
	}
	for i, number := range fixture.Numbers {
		p, err := report.Journal.Prove(t.Context(), number)
		if err != nil {
			t.Fatal(err)
		}
		var got, want bytes.Buffer
		_, _ = p.WriteTo(&got)
		if _ = json.Indent(&want, fixture.Bundle.Proofs[i], "", " "); got.String() != want.String()+"\n" {
			t.Errorf("entry %d:\n%s\nwant\n%s", number, &got, &want)
		}
	}
}

func TestReferenceAcceptsWhatWeWrite(t *testing.T) {
	journal, dir := sample.New(1, 300, 5), t.TempDir()
	anchors, _ := json.Marshal(journal.Anchors)
	for name, data := range map[string][]byte{"journal": journal.Download(), "anchors": anchors} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	audit := exec.Command(testenv.Program(t, "python3"), testenv.Shared(t, "tools/reference.py"), "audit", "journal", "anchors")
	audit.Dir = dir
	if output, err := audit.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}
