package member_test

import (
	"errors"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision/internal/member"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/internal/testenv"
	"github.com/anchorlog/anchorlog/proof"
)

func TestManifestIsEmbcos(t *testing.T) {
	var vector struct {
		Entries []chain.Entry `json:"entries"`
	}
	if err := json.Unmarshal(testenv.ReadShared(t, "vectors/embco/decision.json"), &vector); err != nil {
		t.Fatal(err)
	}
	for number, id := range map[int]member.ID{8: {"s0", "PINV-1"}, 9: {"s0", "PINV-2"}, 15: {"s1", "PINV-1"}} {
		before := &sample.Journal{Records: vector.Entries[:number-1]}
		manifest, err := member.Manifest(t.Context(), before.Entries, id.Session, id.Invoice)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := chain.Canonical(manifest); string(got) != vector.Entries[number-1].Body {
			t.Errorf("entry %d:\n got %s\nwant %s", number, got, vector.Entries[number-1].Body)
		}
		after := &sample.Journal{Records: vector.Entries[:number]}
		if _, err := member.Manifest(t.Context(), after.Entries, id.Session, id.Invoice); !errors.Is(err, proof.Mismatch) {
			t.Errorf("a second MANIFEST for %v: %v", id, err)
		}
	}
}
