// Package witness_test runs a witness against a real EVM.
package witness_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/faultnode"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/proof"
	"github.com/anchorlog/anchorlog/proof/witness"
)

func TestWitnessOnTheEVM(t *testing.T) {
	j := sample.New(1, 80, 3)
	journal, err := chain.Read(t.Context(), bytes.NewReader(j.Download()))
	check(t, err)
	path := filepath.Join(t.TempDir(), "record.json")
	run := func(url, code string) *witness.Report {
		t.Helper()
		reader, err := arc.Dial(arc.Config{}, url)
		check(t, err)
		network, err := reader.Network(t.Context())
		check(t, err)
		w := witness.Witness{Path: path, ChainID: network.ChainID, Contract: network.Contract}
		report, err := w.Check(t.Context(), proof.NewVerifier(reader, j.Shop), journal)
		if (err == nil) != (code == "") || err != nil && proof.Classify(err).Code != code {
			t.Fatalf("got %v, want the code %q", err, code)
		}
		return report
	}
	// Each chain stands for another history of the same network, or for a node that has stopped.
	start := func(chainID uint64, anchors ...proof.Anchor) *arctest.Chain {
		return arctest.New(t, arctest.Config{ChainID: chainID, Shops: map[chain.Address][]proof.Anchor{j.Shop: anchors}})
	}

	honest := start(0, j.Anchors[:2]...)
	run(honest.URL, "")
	check(t, honest.Mine(3))
	check(t, honest.Anchor(j.Shop, j.Anchors[2].Head))
	block, at := honest.Head()
	throttled := faultnode.New(t, honest.URL, faultnode.Every(3, faultnode.Throttle()))
	if last := run(throttled.URL, "").Anchors[2]; !last.New || last.Block != block || !last.Time.Equal(at) || last.Copy != proof.Verified {
		t.Errorf("the anchor of block %d, at %v, was recorded as %+v", block, at, last)
	}
	record, err := os.ReadFile(path)
	check(t, err)

	lagging := start(0, j.Anchors[:2]...)
	run(lagging.URL, "node-behind")
	check(t, lagging.Mine(int(block)))
	run(lagging.URL, "anchor-gone")
	forged := j.Anchors[2].Head
	forged.Root[0]++
	check(t, lagging.Anchor(j.Shop, forged))
	run(lagging.URL, "anchor-changed")
	run(start(arc.Mainnet().ChainID).URL, "record-other-chain")
	run(honest.URL, "")

	if now, err := os.ReadFile(path); err != nil || !bytes.Equal(now, record) {
		t.Errorf("the record was rewritten (%v):\n%s", err, now)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
