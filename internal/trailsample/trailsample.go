// Package trailsample makes up an evaluator and its trail, for tests and benchmarks.
package trailsample

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/anchorlog/anchorlog/decision/trail"
)

// Version is the evaluator_version of Evaluate.
const Version = "1.4.0"

// Account is the account of every made-up thought.
const Account = "0x7f3a5c1e9b2d4f6a8c0e1b3d5f7a9c2e4b6d8f01"

// Start is the time of the first thought. One follows every minute.
var Start = time.Date(2026, time.May, 26, 4, 0, 0, 0, time.UTC)

var venues = []string{"arc:aave", "arc:morpho", "arc:euler"}

// Evaluate moves to the best rate if it gains 50 basis points. Its policy refuses the venue arc:euler.
func Evaluate(_ context.Context, in trail.Inputs) (trail.Outputs, error) {
	var state struct {
		Positions [1]struct {
			Venue  string `json:"venue"`
			Amount string `json:"amount"`
		} `json:"positions"`
	}
	var yields struct {
		Snapshot []struct {
			Venue string `json:"venue"`
			Rate  int    `json:"apr_bps"`
		} `json:"snapshot"`
	}
	if err := json.Unmarshal(in.LoadState, &state); err != nil {
		return trail.Outputs{}, err
	}
	if err := json.Unmarshal(in.FetchYields, &yields); err != nil {
		return trail.Outputs{}, err
	}
	held, best, gain := state.Positions[0], yields.Snapshot[0], 0
	for _, rate := range yields.Snapshot {
		if rate.Rate > best.Rate {
			best = rate
		}
		if rate.Venue == held.Venue {
			gain = -rate.Rate
		}
	}
	if gain += best.Rate; gain < 50 {
		return trail.Outputs{Propose: []byte(`{"outcome":"no_change"}`), CheckPolicy: []byte(`{"outcome":"skipped"}`)}, nil
	}
	out := trail.Outputs{CheckPolicy: []byte(`{"outcome":"approved"}`), Propose: fmt.Appendf(nil,
		`{"outcome":"new_route","candidate":{"from":%q,"to":%q,"amount":%q,"gain_bps":%d}}`, held.Venue, best.Venue, held.Amount, gain)}
	if best.Venue == "arc:euler" {
		out.CheckPolicy = []byte(`{"outcome":"rejected","failed_rule":"venue_allowlist"}`)
	}
	return out, nil
}

// Thought returns the thought numbered i, from 0. They go in turns of three: a no-op, an executed tick, a rejected one.
func Thought(i int) trail.Thought {
	rates := [3]int{400 + i%7, 390, 380}
	rates[i%3] += 100
	t := trail.Thought{
		ID: fmt.Sprintf("th_%08d", i), Account: Account, TickedAt: Start.Add(time.Duration(i) * time.Minute), EvaluatorVersion: Version,
		Trigger: fmt.Appendf(nil, `{"type":"yield_update","source":%q,"old_apr_bps":412,"new_apr_bps":%d}`, venues[i%3], rates[i%3]),
		LoadState: fmt.Appendf(nil, `{"positions":[{"id":"pos-1","venue":"arc:aave","amount":"25000.000001"}],`+
			`"balances":{"usdc":123456789012345678901234567890},"policy_snapshot_hash":"0x%064x"}`, 0xabc),
		FetchYields: fmt.Appendf(nil, `{"snapshot":[{"venue":%q,"apr_bps":%d},{"venue":%q,"apr_bps":%d},{"venue":%q,"apr_bps":%d}]}`,
			venues[0], rates[0], venues[1], rates[1], venues[2], rates[2]),
		Emit: []byte([]string{
			`{"type":"none"}`,
			fmt.Sprintf(`{"type":"signed_call","chain":"arc","tx_hash":"0x%064x","gateway_intent_id":"gi_%d"}`, i, i),
			`{"type":"policy_rejection"}`,
		}[i%3]),
	}
	out, err := Evaluate(context.Background(), trail.Inputs{LoadState: t.LoadState, FetchYields: t.FetchYields})
	if err != nil {
		panic(err) // the inputs are our own
	}
	t.Propose, t.CheckPolicy = out.Propose, out.CheckPolicy
	return t
}
