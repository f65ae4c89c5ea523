// Devnet keeps up a chain with an agent's anchored journal, and the audit page for that chain. It
// prints commands to try, and a link to open.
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
	"syscall"

	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/examples/internal/demo"
	"github.com/anchorlog/anchorlog/internal/page"
	"github.com/anchorlog/anchorlog/internal/page/view"
	"github.com/anchorlog/anchorlog/proof"
)

func main() {
	listen := flag.String("listen", "", "the node's `address` (default a free port on 127.0.0.1)")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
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
  anchorlog arc-proof decision.json --ask
  anchorlog reconcile journal.json --shop %[3]s
  anchorlog witness --journal journal.json --shop %[3]s
`

const links = `It is at %s, where you can open %s.
This link holds the proof of the decision on %s, and opens there:

%s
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
	defer file.Close()
	shop, err := demo.Run(ctx, evm, dir, file)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, commands, evm.URL, dir, shop, demo.Invoice)

	fmt.Fprintln(out, "\nCompiling the audit page…")
	site, err := page.Build(ctx, view.Site{Network: "Local devnet", ChainID: evm.ChainID, Contract: evm.Contract, Verifier: evm.Verifier, Nodes: []string{evm.URL}})
	if err != nil {
		return err
	}
	pageURL, stop, err := site.Serve(0)
	if err != nil {
		return err
	}
	link, err := linkToDecision(ctx, proof.NewVerifier(evm.Reader(), shop), file, pageURL)
	if err == nil {
		fmt.Fprintf(out, links, pageURL, file.Name(), demo.Invoice, link)
		<-ctx.Done()
	}
	return errors.Join(err, stop())
}

func linkToDecision(ctx context.Context, verifier *proof.Verifier, download io.ReaderAt, pageURL string) (string, error) {
	file, err := chain.Open(ctx, download)
	if err != nil {
		return "", err
	}
	journal, err := verifier.Open(ctx, file)
	if err != nil {
		return "", err
	}
	ids, err := decision.Find(ctx, journal, demo.Invoice)
	if err != nil {
		return "", err
	}
	p, err := decision.Prove(ctx, journal, ids[0])
	if err != nil {
		return "", err
	}
	return p.Link(pageURL)
}
