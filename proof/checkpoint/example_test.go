package checkpoint_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"filippo.io/age"

	"github.com/anchorlog/anchorlog/proof"
	"github.com/anchorlog/anchorlog/proof/checkpoint"
)

func Example() {
	ctx := context.Background()
	ledger := checkpoint.NewTestLedger() // in a program, an account from package arc/ledger
	dir, err := os.MkdirTemp("", "objects")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	storage := checkpoint.Folder(dir)
	key, err := age.GenerateHybridIdentity()
	if err != nil {
		log.Fatal(err)
	}

	// The agent needs only the public key.
	writer := checkpoint.NewWriter(ledger, storage, key.Recipient())
	_, err = writer.Commit(ctx, checkpoint.Checkpoint{}, checkpoint.Draft{
		Description: checkpoint.Description{Run: "october-invoices", Kind: "step"},
		State:       strings.NewReader(`{"next": "INV-8"}`),
	})
	if err != nil {
		log.Fatal(err)
	}

	// Anyone can verify.
	_, err = checkpoint.NewVerifier(ledger, storage).Verify(ctx, checkpoint.Options{})
	fmt.Println(proof.VerdictOf(err))

	// The secret key restores.
	snapshot, err := checkpoint.NewVerifier(ledger, storage, key).Restore(ctx, 0)
	if err != nil {
		log.Fatal(err)
	}
	defer snapshot.Close()
	state, err := io.ReadAll(snapshot)
	fmt.Println(string(state), err)
	// Output:
	// verified
	// {"next": "INV-8"} <nil>
}
