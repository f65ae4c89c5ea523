package main

import (
	"testing"

	"github.com/spf13/cobra"

	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/proof"
)

// A chain without the anchor stands for a node that falls behind once the proof has been verified.
func TestALateNodesRefusalIsNoPass(t *testing.T) {
	j := sample.New(1, 20, 1)
	journal, err := j.Verifier().Open(t.Context(), j)
	if err != nil {
		t.Fatal(err)
	}
	p, err := journal.Prove(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	evm, err := arctest.Start(arctest.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer evm.Close()
	if err := askContract(t.Context(), newOutput(new(cobra.Command)), evm.Reader(), p); err == nil || proof.Classify(err).Code != "node-behind" {
		t.Errorf("got %v", err)
	}
}
