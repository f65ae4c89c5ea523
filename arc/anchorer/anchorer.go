// Package anchorer writes a journal's heads to the chain, and deploys the contracts. It links go-ethereum (LGPL-3.0).
//
// Make a [Wallet] from a key, or bring an [arc.Sender] of your own. [DeployShop] gives the journal its identity,
// once. Then [New] makes an [Anchorer]: call [Anchorer.Anchor] when it suits you, or leave [Anchorer.Run] running.
//
// An anchor cannot be taken back, so an anchorer refuses a journal that does not extend the shop's last anchor.
// It keeps no state of its own: it can be killed at any point, and two can run at once.
package anchorer

import (
	"context"
	"errors"

	"github.com/ethereum/go-ethereum/common"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/internal/contracts"
	"github.com/anchorlog/anchorlog/arc/internal/rpc"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

// Store is a journal that grows, such as that of chain/store.
type Store interface {
	// Snapshot returns the durable entries as they stand now.
	Snapshot(ctx context.Context) (chain.Journal, error)
}

// Anchorer anchors one journal for one shop. It is safe for concurrent use.
type Anchorer struct {
	reader *arc.Reader
	sender arc.Sender
	shop   chain.Address
	store  Store
}

// New returns an anchorer that sends as the shop's agent. It does no I/O.
func New(reader *arc.Reader, agent arc.Sender, shop chain.Address, store Store) *Anchorer {
	return &Anchorer{reader, agent, shop, store}
}

// Result is an anchor as it was read back from the chain.
type Result struct {
	// Anchor covers every entry that the journal had when the call began. For an empty journal it is zero.
	Anchor proof.Anchor
	// Tx is the transaction that wrote it, or zero if it was there already or another anchorer wrote it. Print it with %#x.
	Tx [32]byte
}

// Written reports whether this call wrote the anchor.
func (r Result) Written() bool { return r.Tx != [32]byte{} }

var errCovered = errors.New("the entries are anchored already")

// Anchor anchors the journal now, unless the last anchor covers all of it, and returns once it has read the anchor back.
// A journal that contradicts the last anchor, or whose new entries break its hash chain, is [proof.Mismatch].
func (a *Anchorer) Anchor(ctx context.Context) (Result, error) {
	before, head, err := a.look(ctx, 0)
	if err != nil || head.Size == before.last.Size {
		return Result{Anchor: before.last}, err
	}
	contract, err := a.authorized(ctx)
	if err != nil {
		return Result{}, err
	}
	wanted, registry := head.Size, contracts.NewJournalAnchor()
	input := func() []byte { return registry.PackAnchor(common.Address(a.shop), head.Root, head.Size) }

	// Only the agent can anchor, so while its nonce is unused the last anchor stays the last. Checking after the nonce is chosen
	// therefore leaves no moment at which another anchorer, with another copy of the journal, could come between.
	recheck := func(ctx context.Context) ([]byte, error) {
		now, err := a.caughtUp(ctx)
		if err == nil && now.last != before.last {
			before, head, err = a.look(ctx, now.last.Number)
		}
		if err == nil && before.last.Size >= wanted {
			err = errCovered
		}
		return input(), err
	}
	var tx [32]byte
	if wallet, ok := a.sender.(*Wallet); ok {
		const selectorAndShop = 4 + 32
		tx, err = wallet.send(ctx, call{to: &contract, purpose: input()[:selectorAndShop], prepare: recheck, checked: true})
	} else {
		tx, err = a.sendChecked(ctx, contract, recheck)
	}
	if err == nil {
		anchor, err := a.readBack(ctx, before.last, head)
		return Result{anchor, tx}, err
	}

	// The failure may hide a success: a twin was quicker, or the answer was lost.
	switch after, _, lookErr := a.look(ctx, before.last.Number); {
	case lookErr == nil && after.last.Size >= wanted:
		return Result{Anchor: after.last}, nil
	case errors.Is(lookErr, proof.Mismatch), lookErr != nil && errors.Is(err, errCovered):
		return Result{}, lookErr
	}
	return Result{}, sendingError(err)
}

// state is the shop's last anchor, which is zero if there is none, and the block that says so.
type state struct {
	tip  proof.Tip
	last proof.Anchor
}

// read returns the state, waiting briefly for nodes that do not satisfy fresh.
func (a *Anchorer) read(ctx context.Context, fresh func(proof.Tip) bool) (s state, err error) {
	node, err := (*rpc.Client)(a.reader).First(ctx)
	if err != nil {
		return state{}, err
	}
	err = node.CatchUp(ctx, func() error {
		if s.tip, err = a.reader.Tip(ctx, a.shop); err == nil && !fresh(s.tip) {
			return node.Lagging("it is at block %d, with %d anchors of the shop", s.tip.Block, s.tip.Count)
		}
		return err
	})
	if err != nil || s.tip.Count == 0 {
		return s, err
	}
	anchors, err := a.reader.Anchors(ctx, a.shop, []uint64{s.tip.Count - 1})
	if err != nil {
		return state{}, err
	}
	return state{s.tip, anchors[0]}, nil
}

// caughtUp returns the state at a block no older than the newest of the node that sends.
func (a *Anchorer) caughtUp(ctx context.Context) (state, error) {
	sends := a.reader
	if wallet, ok := a.sender.(*Wallet); ok {
		sends = wallet.reader // whose nonce may count an anchor that our own nodes have not seen
	}
	node, err := (*rpc.Client)(sends).First(ctx)
	if err != nil {
		return state{}, err
	}
	head, err := node.Head(ctx)
	if err != nil {
		return state{}, err
	}
	network, err := a.reader.Network(ctx)
	if err != nil {
		return state{}, err
	}
	return a.read(ctx, func(tip proof.Tip) bool {
		if network.Name == "" { // on some rollups a contract sees the parent chain's block number
			return !tip.Time.Before(head.Time)
		}
		return tip.Block >= head.Number // Arc's times repeat
	})
}

// look returns a state with at least so many anchors, and the journal's head if it extends the last.
// The chain is read first: a snapshot taken before it could lack entries that a twin has anchored since.
func (a *Anchorer) look(ctx context.Context, anchors uint64) (state, merkle.Head, error) {
	s, err := a.read(ctx, func(tip proof.Tip) bool { return tip.Count >= anchors })
	if err != nil {
		return state{}, merkle.Head{}, err
	}
	journal, err := a.snapshot(ctx)
	if err != nil {
		return state{}, merkle.Head{}, err
	}
	head, err := extend(ctx, journal, s.last)
	if err != nil {
		return state{}, merkle.Head{}, err
	}
	return s, head, nil
}

func (a *Anchorer) snapshot(ctx context.Context) (chain.Journal, error) {
	journal, err := a.store.Snapshot(ctx)
	if err != nil {
		return nil, proof.Classify(err)
	}
	return journal, nil
}

// authorized returns the anchor contract, if the sender is the shop's agent.
func (a *Anchorer) authorized(ctx context.Context) (chain.Address, error) {
	network, err := a.reader.Network(ctx)
	if err != nil {
		return chain.Address{}, err
	}
	if _, err := sendingNode(ctx, a.reader, a.sender); err != nil {
		return chain.Address{}, err
	}
	agent, err := agentOf(ctx, a.reader, a.shop)
	if err == nil && agent != a.sender.Address() {
		err = proof.Unverified.Errorf("not-agent", "only %s may anchor for shop %s, and the sender is %s", agent, a.shop, a.sender.Address())
	}
	return network.Contract, err
}

// readBack finds the head among the anchors after last, and holds any that came between against the journal.
func (a *Anchorer) readBack(ctx context.Context, last proof.Anchor, head merkle.Head) (proof.Anchor, error) {
	for last.Size < head.Size {
		s, err := a.read(ctx, func(tip proof.Tip) bool { return tip.Count > last.Number })
		if err == nil && s.last.Number > last.Number+1 {
			var next []proof.Anchor
			if next, err = a.reader.Anchors(ctx, a.shop, []uint64{last.Number}); err == nil {
				s.last = next[0]
			}
		}
		if err != nil && ctx.Err() == nil {
			return proof.Anchor{}, proof.Unverified.Errorf("not-read-back", "the anchor was sent, but cannot be read back: %w", err)
		} else if err != nil {
			return proof.Anchor{}, err
		}
		if last = s.last; last.Head != head {
			journal, err := a.snapshot(ctx)
			if err == nil {
				_, err = extend(ctx, journal, last)
			}
			if err != nil {
				return proof.Anchor{}, err
			}
		}
	}
	return last, nil
}
