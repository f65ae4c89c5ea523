package trail_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"time"

	"github.com/anchorlog/anchorlog/decision/trail"
)

func Example() {
	ctx := context.Background()
	store := new(memory) // in a program, a *store.Store

	err := trail.Append(ctx, store, trail.Thought{
		ID:               "th_1",
		Account:          "0x7f3a5c1e9b2d4f6a8c0e1b3d5f7a9c2e4b6d8f01",
		TickedAt:         time.Now(),
		EvaluatorVersion: "1.0.0",
		LoadState:        json.RawMessage(`{"positions": [{"venue": "harbour"}]}`),
		FetchYields:      json.RawMessage(`{"snapshot": [{"venue": "meadow", "apr_bps": 487}]}`),
		Propose:          json.RawMessage(`{"outcome": "new_route", "candidate": {"to": "summit"}}`),
		CheckPolicy:      json.RawMessage(`{"outcome": "rejected", "failed_rule": "allowed_venues"}`),
	})
	if err != nil {
		log.Fatal(err)
	}

	journal, err := store.anchor() // in a program, from a proof.Verifier, once the journal is anchored
	if err != nil {
		log.Fatal(err)
	}
	for entry, err := range trail.Entries(ctx, journal, trail.Query{Rejected: true}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(entry.Record().ID, "broke the rule", entry.Record().Rule)
	}

	_, err = trail.Replay(ctx, journal, trail.Query{}, trail.Evaluators{
		"1.0.0": func(context.Context, trail.Inputs) (trail.Outputs, error) {
			return trail.Outputs{Propose: json.RawMessage(`{"outcome": "new_route", "candidate": {"to": "meadow"}}`)}, nil
		},
	})
	fmt.Println(err)
	// Output:
	// th_1 broke the rule allowed_venues
	// entry 1 ("th_1"): at $.propose.candidate.to the record has "summit", and the replay gives "meadow"
}
