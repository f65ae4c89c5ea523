// Devnet keeps up a chain with an agent's anchored journal, and prints commands to try on it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/examples/internal/demo"
)

func main() {
	listen := flag.String("listen", "", "the node's `address` (default a free port on 127.0.0.1)")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := run(ctx, *listen, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

const commands = `A chain is running at %[1]s. Stop it with Ctrl-C, which also removes its files.
In another terminal, from the checkout:

  go install ./cmd/anchorlog
  export ARC_TESTNET_RPC_URL=%[1]s
  cd %[2]s

  anchorlog audit journal.json --shop %[3]s --decisions
  anchorlog prove journal.json --invoice %[4]s --out decision.json
  anchorlog check-proof decision.json --shop %[3]s --payment
  anchorlog arc-proof decision.json
  anchorlog reconcile journal.json --shop %[3]s
  anchorlog witness --journal journal.json --shop %[3]s
`

func run(ctx context.Context, listen string, out io.Writer) error {
	evm, err := arctest.Start(arctest.Config{Listen: listen})
	if err != nil {
		return err
	}
	defer evm.Close()
	dir, err := os.MkdirTemp("", "anchorlog-devnet-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	file, err := os.Create(filepath.Join(dir, "journal.json"))
	if err != nil {
		return err
	}
	shop, err := demo.Run(ctx, evm, dir, file)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	fmt.Fprintf(out, commands, evm.URL, dir, shop, demo.Invoice)
	<-ctx.Done()
	return nil
}
