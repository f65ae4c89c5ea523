package anchorer_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/anchorlog/anchorlog/arc/anchorer"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/faultnode"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/internal/storetest"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

func TestAnchor(t *testing.T) {
	r := newRig(t, arctest.Config{})
	a := r.anchorer()
	if result, err := a.Anchor(t.Context()); err != nil || result != (anchorer.Result{}) {
		t.Fatalf("of an empty journal: %+v, %v", result, err)
	}
	var size uint64
	for i, added := range []int{1, 1, 1, 1, 4, 7, 2, 300} {
		for range added {
			note(r.store, size)
			size++
		}
		result := must(a.Anchor(t.Context()))
		if !result.Written() || result.Anchor.Size != size || result.Anchor.Number != uint64(i+1) {
			t.Fatalf("%+v, want anchor %d of %d entries", result, i+1, size)
		}
		if again := must(a.Anchor(t.Context())); again.Written() || again.Anchor != result.Anchor {
			t.Fatalf("with nothing new: %+v", again)
		}
	}
	r.wantSizes("[1 2 3 4 8 15 17 317]")
}

// fixed is a store that always gives one journal.
type fixed struct{ chain.Journal }

func (f fixed) Snapshot(context.Context) (chain.Journal, error) { return f.Journal, nil }

// staleTree has the entries of one journal and the tree of another.
type staleTree struct {
	chain.Journal
	tree chain.Journal
}

func (s staleTree) Tree(ctx context.Context) merkle.Subtrees { return s.tree.Tree(ctx) }

func TestWhatIsNeverAnchored(t *testing.T) {
	r := newRig(t, arctest.Config{})
	journal := func(texts string) *sample.Journal {
		j := &sample.Journal{}
		for _, text := range texts {
			j.Add(chain.Draft{Kind: "NOTE", At: sample.Start, Body: string(text)})
		}
		return j
	}
	must(r.with(r.wallet(), fixed{journal("abcde")}).Anchor(t.Context()))
	edited := journal("abcdefg")
	edited.Records[5].Body = `"X"`
	for name, test := range map[string]struct {
		journal chain.Journal
		code    string
	}{
		"a backup":                     {journal("abc"), "journal-behind"},
		"an empty database":            {journal(""), "journal-behind"},
		"a backup grown to the anchor": {journal("abcXY"), "fork"},
		"a backup grown past it":       {journal("abcXYZ"), "fork"},
		"the first entry rewritten":    {journal("Xbcdef"), "fork"},
		"rewritten under an old tree":  {staleTree{journal("Xbcdef"), journal("abcdef")}, "fork"},
		"a new entry edited":           {edited, "broken-chain"},
		"a tree of other new entries":  {staleTree{journal("abcdefg"), journal("abcdefX")}, "damaged-tree"},
	} {
		if _, err := r.with(r.wallet(), fixed{test.journal}).Anchor(t.Context()); err == nil || proof.Classify(err).Code != test.code {
			t.Errorf("%s: %v, want %s", name, err, test.code)
		}
	}
	if got := len(r.proxy.Calls("eth_sendRawTransaction")); got != 1 {
		t.Errorf("%d transactions were sent, want only the first", got)
	}
}

func TestTheWrongSenderOrShop(t *testing.T) {
	r := newRig(t, arctest.Config{})
	note(r.store, "a")
	_, err := r.with(anchorer.NewWallet(r.reader(), anchorer.Key(r.chain.Owner.Key)), r.store).Anchor(t.Context())
	r.wantCode(err, "not-agent")
	_, err = anchorer.New(r.reader(), r.wallet(), r.chain.Owner.Address, r.store).Anchor(t.Context())
	r.wantCode(err, "no-contract")

	r.proxy.Set(once("eth_estimateGas", func() { r.check(r.chain.SetAgent(r.shop, chain.Address{1})) }))
	_, err = r.anchorer().Anchor(t.Context())
	if r.wantCode(err, "call-reverted"); r.mined() != 0 {
		t.Error("a call that reverts was sent")
	}
}

// A twin with a restored copy of the journal anchors at the worst moments: after our check, and before our transaction.
func TestAForkCannotSlipInBetween(t *testing.T) {
	for _, method := range []string{"eth_getTransactionCount", "eth_estimateGas", "eth_sendRawTransaction"} {
		t.Run(method, func(t *testing.T) {
			r := newRig(t, arctest.Config{})
			must(r.with(r.wallet(), note(r.store, "a")).Anchor(t.Context()))
			ours := note(storetest.New(t), "a", "X", "Y")
			note(r.store, "b")
			r.proxy.Set(once(method, func() { must(r.anchorer().Anchor(t.Context())) }))
			_, err := r.with(r.wallet(), ours).Anchor(t.Context())
			r.wantCode(err, "fork")
			r.wantSizes("[1 2]")
		})
	}
}

func TestALateBackendCannotHideTheLastAnchor(t *testing.T) {
	for _, config := range []arctest.Config{{}, {ChainID: 10}} {
		r := newRig(t, config)
		before, _ := r.chain.Head()
		must(r.with(r.wallet(), note(r.store, "a")).Anchor(t.Context()))
		r.proxy.Set(faultnode.On("eth_call", faultnode.First(4, faultnode.Behind(before))))
		_, err := r.with(r.wallet(), note(storetest.New(t), "X", "Y")).Anchor(t.Context())
		r.wantCode(err, "fork")
		r.wantSizes("[1]")
	}
}

func TestARollupWhoseContractsSeeOtherBlockNumbers(t *testing.T) {
	r := newRig(t, arctest.Config{ChainID: 42161})
	r.proxy.Set(faultnode.Edit("eth_getBlockByNumber", func(_ faultnode.Call, a *faultnode.Answer) {
		a.Result = bytes.Replace(a.Result, []byte(`"number":"0x`), []byte(`"number":"0xffff`), 1)
	}))
	must(r.with(r.wallet(), note(r.store, "a")).Anchor(t.Context()))
	r.wantSizes("[1]")
}

func TestTwinsWhileTheJournalGrows(t *testing.T) {
	r := newRig(t, arctest.Config{})
	var twins sync.WaitGroup
	for twin := range 3 {
		twins.Go(func() {
			wallet := r.wallet()
			wallet.ReplaceAfter *= 5
			for i := range 4 {
				record := must(r.store.Append(t.Context(), chain.Draft{Kind: "NOTE", Body: fmt.Sprint(twin, i)}))[0]
				if result, err := r.with(wallet, r.store).Anchor(t.Context()); err != nil || result.Anchor.Size < record.Number {
					t.Errorf("entry %d: %+v, %v", record.Number, result, err)
				}
			}
		})
	}
	twins.Wait()
	r.sizes()
	if tip := must(r.reader().Tip(t.Context(), r.shop)); tip.Count != r.mined() {
		t.Errorf("%d transactions were paid for %d anchors", r.mined(), tip.Count)
	}
}

// The anchorer keeps no state, so a kill is the end of its requests: this ends them after each one in turn.
func TestKilledAfterEveryRequest(t *testing.T) {
	r := newRig(t, arctest.Config{})
	for last, finished := int64(1), false; !finished; last++ {
		note(r.store, last)
		ctx, kill := context.WithCancel(t.Context())
		var count atomic.Int64
		r.proxy.Set(func(request faultnode.Request, next faultnode.Next) faultnode.Response {
			response := next(request)
			if count.Add(1) == last {
				kill()
			}
			return response
		})
		_, err := r.anchorer().Anchor(ctx)
		if finished = err == nil; !finished && !errors.Is(err, context.Canceled) {
			t.Fatalf("killed after request %d: %v", last, err)
		}
		kill()
		r.proxy.Set()
		if result := must(r.anchorer().Anchor(t.Context())); result.Anchor.Number != uint64(last) || r.mined() != uint64(last) {
			t.Fatalf("killed after request %d: %+v, in %d transactions", last, result, r.mined())
		}
	}
	if r.sizes(); r.mined() < 10 {
		t.Errorf("only %d moments were tried", r.mined())
	}
}

// custodian sends through a service of its own.
type custodian struct {
	rig
	send func(to chain.Address, data []byte) ([32]byte, error)
}

func (c custodian) Address() chain.Address { return c.chain.Agent.Address }

func (c custodian) Send(_ context.Context, to *chain.Address, data []byte) ([32]byte, error) {
	return c.send(*to, data)
}

func TestACustodialSender(t *testing.T) {
	r := newRig(t, arctest.Config{})
	honest := func(to chain.Address, data []byte) ([32]byte, error) {
		return must(r.chain.Send(r.chain.Agent, to, data)).TxHash, nil
	}
	anchor := func(send func(chain.Address, []byte) ([32]byte, error)) error {
		_, err := r.with(custodian{r, send}, note(r.store, "a")).Anchor(t.Context())
		return err
	}
	r.check(anchor(honest))
	r.check(anchor(func(to chain.Address, data []byte) ([32]byte, error) {
		must(honest(to, data))
		return [32]byte{}, errors.New("the answer was lost")
	}))
	r.wantCode(anchor(func(chain.Address, []byte) ([32]byte, error) { return [32]byte{}, errors.New("refused") }), "sending-failed")
	r.wantCode(anchor(func(chain.Address, []byte) ([32]byte, error) { return [32]byte{1}, nil }), "not-read-back")
	r.wantSizes("[1 2]")
	r.wantCode(anchor(func(to chain.Address, data []byte) ([32]byte, error) {
		r.check(r.chain.Anchor(r.shop, merkle.Head{Size: 3})) // which cannot be kept out, but is not passed over
		return honest(to, data)
	}), "fork")
}

func TestDeployOnAnotherChain(t *testing.T) {
	r := newRig(t, arctest.Config{ChainID: 10, NoMulticall: true})
	ctx, wallet, owner := t.Context(), r.wallet(), anchorer.NewWallet(r.reader(), anchorer.Key(r.chain.Owner.Key))
	r.chain.Contract = must(anchorer.DeployJournalAnchor(ctx, r.reader(), wallet))
	r.chain.Verifier = must(anchorer.DeployVerifier(ctx, r.reader(), wallet, r.chain.Contract))
	r.shop = must(anchorer.DeployShop(ctx, r.reader(), wallet, owner.Address(), chain.Address{1}))
	r.wantCode(anchorer.SetAgent(ctx, r.reader(), wallet, r.shop, wallet.Address()), "call-reverted")
	r.check(anchorer.SetAgent(ctx, r.reader(), owner, r.shop, wallet.Address()))
	r.wantCode(anchorer.SetAgent(ctx, r.reader(), owner, chain.Address{2}, wallet.Address()), "no-contract")

	journal := sample.New(1, 30, 1)
	must(r.with(r.wallet(), fixed{journal}).Anchor(ctx))
	opened := must(proof.NewVerifier(r.reader(), r.shop).Open(ctx, journal))
	var asked int
	for manifest, err := range opened.Entries(ctx, chain.Query{Kind: "MANIFEST", Invoice: new("INV-00001")}) {
		r.check(err)
		opinion := must(r.reader().AskVerifier(ctx, must(opened.ProveEntry(ctx, manifest))))
		if asked++; !opinion.Finding.Accepted || opinion.Finding.Owner != owner.Address() {
			t.Errorf("%+v", opinion.Finding)
		}
	}
	if asked == 0 {
		t.Error("no MANIFEST was put to the contract")
	}
	_, err := anchorer.DeployShop(ctx, r.reader(), wallet, chain.Address{}, wallet.Address())
	r.wantCode(err, "zero-address")
}
