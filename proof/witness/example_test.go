package witness_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
	"github.com/anchorlog/anchorlog/proof/witness"
)

func ExampleWitness_Check() {
	folder, err := os.MkdirTemp("", "witness")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	ctx, path := context.Background(), filepath.Join(folder, "record.json")

	// With package arc, the source is a Reader, and its Network method gives the chain id and the contract.
	shop, contract, chainID := chain.Address{1}, chain.Address{2}, uint64(5042002)
	source := proof.FixedSource{shop: {{Head: merkle.Head{Size: 12, Root: merkle.Hash{3}}}}}

	for range 2 {
		w := witness.Witness{Path: path, ChainID: chainID, Contract: contract}
		report, err := w.Check(ctx, proof.NewVerifier(source, shop), nil)
		if errors.Is(err, proof.Mismatch) {
			fmt.Println("ALERT:", proof.Classify(err).Code)
		}
		for _, seen := range report.Anchors {
			fmt.Println(seen.Number, seen.Size, seen.New, seen.Chain)
		}

		source[shop][0].Root = merkle.Hash{4} // the node now tells another story
	}
	// Output:
	// 1 12 true verified
	// ALERT: anchor-changed
	// 1 12 false mismatch
}
