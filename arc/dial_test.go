//go:build !js

package arc_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"
	"testing"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof"
)

// Two nodes of different parties must agree, so neither can pass a forgery alone.
func ExampleDial() {
	ctx := context.Background()
	shop, err := chain.ParseAddress(os.Getenv("SHOP"))
	if err != nil {
		log.Fatal(err)
	}

	network := arc.Testnet()
	reader, err := arc.Dial(network.Config(), network.Node, os.Getenv("SECOND_NODE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	report, err := proof.NewVerifier(reader, shop).Audit(ctx, os.Stdin)
	if err != nil {
		log.Fatal(proof.VerdictOf(err), ": ", err)
	}
	fmt.Println(report.Covered, "entries are anchored, as of block", report.Tip.Block)
}

func TestDialRefusesBadURLsWithoutQuotingThem(t *testing.T) {
	for _, url := range []string{"", "SECRET", "127.0.0.1:8545/SECRET", "ws://127.0.0.1/SECRET", "http:///SECRET", "http://a:SECRET/@127.0.0.1", "http://127.0.0.1/%zzSECRET"} {
		_, err := arc.Dial(arc.Config{}, "http://127.0.0.1", url)
		if proof.VerdictOf(err) != proof.Malformed || strings.Contains(err.Error(), "SECRET") || !strings.Contains(err.Error(), "URL 2") {
			t.Errorf("%q: %v", url, err)
		}
	}
	if _, err := arc.Dial(arc.Config{}); proof.VerdictOf(err) != proof.Malformed {
		t.Errorf("with no URL: %v", err)
	}
}
