package anchorer_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/anchorer"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/internal/faultnode"
	"github.com/anchorlog/anchorlog/internal/storetest"
)

// The same keys put the contracts and the shop at the same addresses on both chains.
func TestAWalletOnAnotherChainSendsNothing(t *testing.T) {
	live, staging := newRig(t, arctest.Config{ChainID: 10}), newRig(t, arctest.Config{ChainID: 11})
	if live.shop != staging.shop || live.chain.Contract != staging.chain.Contract {
		t.Fatal("the addresses differ")
	}
	must(live.with(live.wallet(), note(live.store, "a")).Anchor(t.Context()))
	_, err := staging.with(live.wallet(), note(staging.store, "X", "Y")).Anchor(t.Context())
	live.wantSizes("[1]")
	live.wantCode(err, "wrong-chain")

	_, err = anchorer.DeployShop(t.Context(), staging.reader(), live.wallet(), chain.Address{1}, chain.Address{1})
	live.wantCode(err, "wrong-chain")
	owner := anchorer.NewWallet(live.reader(), anchorer.Key(live.chain.Owner.Key))
	live.wantCode(anchorer.SetAgent(t.Context(), staging.reader(), owner, staging.shop, chain.Address{}), "wrong-chain")
}

// The wallet's node has the nonce after the last anchor, and the reader's does not have that anchor.
func TestAReaderBehindTheWalletCannotHideTheLastAnchor(t *testing.T) {
	for _, config := range []arctest.Config{{}, {ChainID: 10}} {
		r := newRig(t, config)
		before, _ := r.chain.Head()
		must(r.with(r.wallet(), note(r.store, "a")).Anchor(t.Context()))
		wallet := anchorer.NewWallet(r.chain.Reader(), anchorer.Key(r.chain.Agent.Key))
		r.proxy.Set(faultnode.Behind(before))
		_, err := r.with(wallet, note(storetest.New(t), "X", "Y")).Anchor(t.Context())
		r.wantSizes("[1]")
		r.wantCode(err, "node-behind")
	}
}

// idle is a sender that does nothing, like a smart account whose inner call fails.
type idle struct{ err error }

func (idle) Address() chain.Address { return chain.Address{9} }

func (s idle) Send(context.Context, *chain.Address, []byte) ([32]byte, error) {
	return [32]byte{1}, s.err
}

func TestCallsThatWouldHaveNoEffect(t *testing.T) {
	r, ctx := newRig(t, arctest.Config{}), t.Context()
	reader := must(arc.Dial(arc.Config{Timeout: 3 * time.Second}, r.chain.URL))
	r.wantCode(anchorer.SetAgent(ctx, reader, idle{}, r.shop, chain.Address{}), "not-read-back")
	r.wantCode(anchorer.SetAgent(ctx, reader, idle{}, r.chain.Agent.Address, r.shop), "no-contract")
	r.wantCode(anchorer.SetAgent(ctx, reader, idle{errors.New("declined")}, r.shop, chain.Address{}), "sending-failed")
	_, err := anchorer.DeployJournalAnchor(ctx, reader, idle{errors.New("declined")})
	r.wantCode(err, "sending-failed")
	_, err = anchorer.DeployVerifier(ctx, reader, r.wallet(), chain.Address{})
	if r.wantCode(err, "no-contract"); r.mined() != 0 {
		t.Error("a verifier of no anchors was deployed")
	}
}

func TestRunEndsOnADamagedDatabase(t *testing.T) {
	r, database := newRig(t, arctest.Config{}), storetest.SQLite(t)
	journal := note(database.Open(t, ""), "a")
	must(database.Connect(t).Exec("INSERT INTO entries (kind, at, body, entry_hash) VALUES ('NOTE', '', '1', 'x')"))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	err := r.with(r.wallet(), journal).Run(ctx, anchorer.Schedule{Poll: time.Millisecond}, func(anchorer.Result, error) { stop() })
	if !errors.Is(err, store.ErrDamaged) {
		t.Fatalf("got %v, want the damage", err)
	}
}

func TestACustodialSenderGetsTheSameChecks(t *testing.T) {
	r := newRig(t, arctest.Config{})
	sender := custodian{r, func(to chain.Address, data []byte) ([32]byte, error) {
		receipt, err := r.chain.Send(r.chain.Agent, to, data)
		return receipt.TxHash, err
	}}
	before, _ := r.chain.Head()
	must(r.with(sender, note(r.store, "a")).Anchor(t.Context()))

	r.proxy.Set(faultnode.On("eth_call", faultnode.First(4, faultnode.Behind(before))))
	_, err := r.with(sender, note(storetest.New(t), "X", "Y")).Anchor(t.Context())
	r.wantSizes("[1]")
	r.wantCode(err, "fork")

	r.proxy.Set(once("eth_getBlockByNumber", func() { r.check(r.chain.SetAgent(r.shop, chain.Address{1})) }))
	_, err = r.with(sender, note(r.store, "b")).Anchor(t.Context())
	if r.wantCode(err, "call-reverted"); r.mined() != 1 {
		t.Error("a call that reverts was sent")
	}
}
