// Package anchorer_test tests anchoring on a real EVM and a real store.
package anchorer_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/anchorer"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/internal/faultnode"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/internal/storetest"
	"github.com/anchorlog/anchorlog/proof"
)

const gwei = 1_000_000_000

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// rig is a chain behind a proxy, with a shop and its journal.
type rig struct {
	*testing.T
	chain *arctest.Chain
	proxy *faultnode.Proxy
	shop  chain.Address
	store *store.Store
}

func newRig(t *testing.T, config arctest.Config) rig {
	c := arctest.New(t, config)
	return rig{t, c, faultnode.New(t, c.URL), must(c.NewShop()), storetest.New(t)}
}

func (r rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r rig) reader() *arc.Reader {
	config := r.chain.Config()
	config.Timeout = 6 * time.Second
	return must(arc.Dial(config, r.proxy.URL))
}

// wallet is a new one each time, as after a restart.
func (r rig) wallet() *anchorer.Wallet {
	wallet := anchorer.NewWallet(r.reader(), anchorer.Key(r.chain.Agent.Key))
	wallet.ReplaceAfter = 200 * time.Millisecond
	return wallet
}

func (r rig) anchorer() *anchorer.Anchorer { return r.with(r.wallet(), r.store) }

func (r rig) with(sender arc.Sender, s anchorer.Store) *anchorer.Anchorer {
	return anchorer.New(r.reader(), sender, r.shop, s)
}

// note appends an entry for each text. The same texts give the same journal.
func note(s *store.Store, texts ...any) *store.Store {
	for _, text := range texts {
		must(s.Append(context.Background(), chain.Draft{Kind: "NOTE", At: sample.Start, Body: text}))
	}
	return s
}

// sizes audits the journal against the chain, and returns the anchors' sizes.
func (r rig) sizes() string {
	r.Helper()
	journal, err := proof.NewVerifier(r.chain.Reader(), r.shop).Open(r.Context(), must(r.store.Snapshot(r.Context())))
	if err != nil && proof.Classify(err).Code == "no-anchors" {
		return "[]"
	}
	r.check(err)
	if journal.Behind() {
		r.Fatal("an anchor reaches past the journal")
	}
	var sizes []uint64
	for _, anchor := range journal.Anchors() {
		sizes = append(sizes, anchor.Size)
	}
	return fmt.Sprint(sizes)
}

func (r rig) wantSizes(want string) {
	r.Helper()
	if got := r.sizes(); got != want {
		r.Fatalf("anchors of sizes %s, want %s", got, want)
	}
}

func (r rig) wantCode(err error, code string) {
	r.Helper()
	if err == nil || proof.Classify(err).Code != code {
		r.Fatalf("got %#v, want %s", proof.Classify(err), code)
	}
}

// mined is how many transactions of the agent's are on the chain.
func (r rig) mined() uint64 {
	return must(r.chain.Client().NonceAt(r.Context(), common.Address(r.chain.Agent.Address), nil))
}

// once runs do before the first call of a method is passed on.
func once(method string, do func()) faultnode.Rule {
	return faultnode.On(method, faultnode.First(1, func(r faultnode.Request, next faultnode.Next) faultnode.Response {
		do()
		return next(r)
	}))
}
