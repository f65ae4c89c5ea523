package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision/trail"
)

const version = "1.0.0"

// An agent runs the router, and records each tick.
type agent struct {
	evm     *arctest.Chain
	journal chain.Appender
	router  router
	state   state
	records int
}

func (a *agent) newThought(trigger any) trail.Thought {
	a.records++
	return trail.Thought{
		ID:       fmt.Sprintf("th_%d", a.records),
		Account:  a.evm.Agent.Address.String(),
		TickedAt: time.Now(),
		Trigger:  asJSON(trigger),
	}
}

func (a *agent) setPolicy(ctx context.Context, p policy) error {
	hash := fmt.Sprintf("0x%x", sha256.Sum256(asJSON(p)))
	thought := a.newThought(map[string]string{"type": "policy_update", "old_policy_hash": a.state.PolicyHash, "new_policy_hash": hash})
	a.state.Policy, a.state.PolicyHash = p, hash
	return trail.Append(ctx, a.journal, thought)
}

func (a *agent) tick(ctx context.Context, y yields) error {
	proposed, ruled := a.router.decide(a.state, y)

	thought := a.newThought(map[string]string{"type": "yield_update"})
	thought.EvaluatorVersion = version
	thought.LoadState, thought.FetchYields = asJSON(a.state), asJSON(y)
	thought.Propose, thought.CheckPolicy = asJSON(proposed), asJSON(ruled)
	if ruled.Outcome == "approved" {
		tx, err := a.move(proposed.Candidate)
		if err != nil {
			return err
		}
		thought.Emit = asJSON(map[string]string{"type": "signed_call", "chain": "arc", "tx_hash": tx})
	}
	return trail.Append(ctx, a.journal, thought)
}

// move sends a real transaction, to an address that stands for the venue.
func (a *agent) move(r *route) (tx string, err error) {
	venue := sha256.Sum256([]byte(r.To))
	receipt, err := a.evm.Send(a.evm.Agent, chain.Address(venue[:]), nil)
	if err != nil {
		return "", err
	}
	a.state.Positions[0].Venue = r.To
	return receipt.TxHash.Hex(), nil
}
