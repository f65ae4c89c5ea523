// Package record_test records on a real store, and checks the result as a third party would.
package record_test

import (
	"bytes"
	"context"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/decision/record"
	"github.com/anchorlog/anchorlog/proof"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal(t testing.TB, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreTypes(proof.Entry{}), cmpopts.IgnoreFields(decision.ToolCall{}, "At")); diff != "" {
		t.Fatalf("%s (-want +got):\n%.2000s", what, diff)
	}
}

var shop = chain.Address{1}

// verified anchors the journal, proves a decision from the store, and checks the proof's file.
func verified(t testing.TB, s *store.Store, id decision.ID) *decision.Decision {
	t.Helper()
	ctx := context.Background()
	verifier := proof.NewVerifier(proof.FixedSource{shop: {{Head: must(s.Head(ctx)), Time: time.Now()}}}, shop)
	var file bytes.Buffer
	must(must(decision.Prove(ctx, must(verifier.Open(ctx, must(s.Snapshot(ctx)))), id)).WriteTo(&file))
	return must(decision.Check(ctx, verifier, must(decision.Read(&file))))
}

func records(s *store.Store) []chain.Record {
	var all []chain.Record
	for r, err := range must(s.Snapshot(context.Background())).Entries(context.Background(), chain.Query{}) {
		all = append(all, must(r, err))
	}
	return all
}

func kinds(s *store.Store) string {
	var names []string
	for _, r := range records(s) {
		names = append(names, r.Kind)
	}
	return strings.Join(names, " ")
}

func choose(s *record.Session) error {
	_, err := s.Choose(record.Choice{Subject: "TICKET-1", Action: "CLOSE"})
	return err
}

// called records one session with one tool call, and returns the call as a checker reads it.
func called(t testing.TB, s *store.Store, options record.Options, args, answer any, failure error) decision.ToolCall {
	t.Helper()
	ids := must(record.New(s, options).Run(context.Background(), "test", func(_ context.Context, s *record.Session) error {
		must(s.Call("tool", args))(answer, failure)
		return choose(s)
	}))
	return verified(t, s, ids[0]).Session().Calls[0]
}
