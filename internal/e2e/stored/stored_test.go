// Package stored opens files that the first release made. They must never be regenerated.
package stored

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/proof"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func file(name string) []byte { return must(os.ReadFile("testdata/" + name)) }

func TestFilesOfTheFirstRelease(t *testing.T) {
	shop := must(chain.ParseAddress("0x82176df26d3a30e727a9a5f1d772ce97632cffe6"))
	var anchors []proof.Anchor
	if err := json.Unmarshal(file("anchors.json"), &anchors); err != nil {
		t.Fatal(err)
	}
	ctx, verifier := t.Context(), proof.NewVerifier(proof.FixedSource{shop: anchors}, shop)

	if report := must(verifier.Audit(ctx, bytes.NewReader(file("journal.json")))); report.Covered != 25 {
		t.Errorf("the journal has %d covered entries", report.Covered)
	}
	if record := must(verifier.Check(ctx, must(proof.Read(bytes.NewReader(file("entry.json")))))).Record(); record.Number != 3 || record.Kind != "DECISION" {
		t.Errorf("the entry's proof gives %+v", record)
	}
	for name, p := range map[string]decision.Proof{
		"file": must(decision.Read(bytes.NewReader(file("decision.json")))),
		"link": must(decision.ParseLink(string(file("link.txt")))),
	} {
		d := must(decision.Check(ctx, verifier, p))
		if s := d.Summary(); len(d.Entries()) != 10 || s.Choice != "PAY_NOW" || s.Amount != "913.13" || s.Payment != "RECORDED" {
			t.Errorf("the decision's %s gives %+v", name, s)
		}
	}
}
