package ledger_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/ledger"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof"
	"github.com/anchorlog/anchorlog/proof/checkpoint"
	"github.com/anchorlog/anchorlog/proof/checkpoint/ipfs"
)

// Check a workflow from only a node and a gateway. The program in examples/checkpoint also writes and recovers one.
func ExampleOpen() {
	ctx := context.Background()
	reader, err := arc.Dial(arc.Config{}, os.Getenv("RPC_URL"))
	if err != nil {
		log.Fatal(err)
	}
	contract, err := chain.ParseAddress(os.Getenv("LEDGER"))
	if err != nil {
		log.Fatal(err)
	}
	storage, err := ipfs.New(ipfs.Config{Gateway: os.Getenv("IPFS_GATEWAY")})
	if err != nil {
		log.Fatal(err)
	}

	workflow := ledger.Open(reader, ledger.Config{Contract: contract, Workflow: 1})
	report, err := checkpoint.NewVerifier(workflow, storage).Verify(ctx, checkpoint.Options{})
	if err != nil {
		log.Fatalf("%s: %v", proof.VerdictOf(err), err)
	}
	fmt.Println(len(report.Results), "checkpoints are verified")
}
