package main

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/anchorlog/anchorlog/decision/trail"
)

type policy struct {
	Venues []string `json:"allowed_venues"`
}

// state holds the policy itself beside its hash, since an evaluator may read nothing but its inputs.
type state struct {
	Positions  []position `json:"positions"`
	Policy     policy     `json:"policy"`
	PolicyHash string     `json:"policy_snapshot_hash"`
}

type position struct {
	Venue string `json:"venue"`
	USDC  string `json:"usdc"`
}

type yields struct {
	Snapshot []rate `json:"snapshot"`
}

type rate struct {
	Venue string `json:"venue"`
	BPS   int    `json:"apr_bps"`
}

type route struct {
	From string `json:"from"`
	To   string `json:"to"`
}

type proposal struct {
	Outcome   string `json:"outcome"`
	Candidate *route `json:"candidate,omitempty"`
}

type ruling struct {
	Outcome    string `json:"outcome"`
	FailedRule string `json:"failed_rule,omitempty"`
}

// A router moves its one position to the best rate, if that gains enough.
type router struct{ minGainBPS int }

func (r router) decide(s state, y yields) (proposal, ruling) {
	held, best, gain := s.Positions[0], y.Snapshot[0], 0
	for _, offer := range y.Snapshot {
		if offer.BPS > best.BPS {
			best = offer
		}
		if offer.Venue == held.Venue {
			gain = -offer.BPS
		}
	}
	if gain+best.BPS < r.minGainBPS {
		return proposal{Outcome: "stay"}, ruling{Outcome: "not_needed"}
	}
	move := proposal{Outcome: "new_route", Candidate: &route{From: held.Venue, To: best.Venue}}
	if !slices.Contains(s.Policy.Venues, best.Venue) {
		return move, ruling{Outcome: "rejected", FailedRule: "allowed_venues"}
	}
	return move, ruling{Outcome: "approved"}
}

// evaluate is the router as a trail.Evaluator.
func (r router) evaluate(_ context.Context, in trail.Inputs) (trail.Outputs, error) {
	var s state
	var y yields
	if err := errors.Join(json.Unmarshal(in.LoadState, &s), json.Unmarshal(in.FetchYields, &y)); err != nil {
		return trail.Outputs{}, err
	}
	proposed, ruled := r.decide(s, y)
	return trail.Outputs{Propose: asJSON(proposed), CheckPolicy: asJSON(ruled)}, nil
}

func asJSON(value any) json.RawMessage {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // these types all have a JSON form
	}
	return text
}
