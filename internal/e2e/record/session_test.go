package record_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/decision/record"
	"github.com/anchorlog/anchorlog/internal/storetest"
)

func TestAnySubjectWithoutRulesOrPayments(t *testing.T) {
	s := storetest.New(t)
	type query struct{ Words []string }
	search := record.Tool("search", func(_ context.Context, q query) (map[string]any, error) {
		q.Words[0] = "changed by the tool"
		return map[string]any{"hits": 2, "title": "<R&D>"}, nil
	})
	run := record.Tool("run", func(context.Context, string) (string, error) { return "no such file", errors.New("exit 1") })

	ids := must(record.New(s, record.Options{Model: "m1"}).Run(t.Context(), "a ticket came", func(ctx context.Context, s *record.Session) error {
		equal(t, "answer", must(search(ctx, query{[]string{"refund"}}))["hits"], 2)
		if _, err := run(ctx, "ls"); err == nil {
			t.Error("the tool's error was swallowed")
		}
		must(s.Call("slow", `{ "b": 1.50, "a": null }`))
		s.Summarize("done")
		must(record.From(ctx).Choose(record.Choice{Subject: "工单 7", Action: "REFUND", Reason: "it \"broke\"\n"}))
		return choose(s)
	}))
	equal(t, "kinds", kinds(s), "SESSION AGENT AGENT MANIFEST MANIFEST")
	d := verified(t, s, ids[0])
	equal(t, "choice", d.Choice(), decision.Choice{Action: "REFUND", Reason: "it \"broke\"\n"})
	equal(t, "session", d.Session(), decision.Session{Model: "m1", Summary: "done", Wakes: []string{"a ticket came"}, Calls: []decision.ToolCall{
		{Tool: "search", Args: `{"Words":["refund"]}`, Saw: `{"hits":2,"title":"<R&D>"}`},
		{Tool: "run", Args: `"ls"`, Saw: "exit 1\nno such file", Failed: true},
		{Tool: "slow", Args: `{"a":null,"b":1.50}`, Saw: "[the call had not returned]", Failed: true},
	}})
	equal(t, "the second choice", verified(t, s, ids[1]).Choice().Action, "CLOSE")
}

func TestFailedSessionIsRecorded(t *testing.T) {
	explode := record.Tool("explode", func(context.Context, int) (int, error) { panic("boom") })
	for want, fail := range map[string]func(context.Context, context.CancelFunc) error{
		"model is down":    func(context.Context, context.CancelFunc) error { return errors.New("model is down") },
		"context canceled": func(ctx context.Context, cancel context.CancelFunc) error { cancel(); return ctx.Err() },
		"panic: boom":      func(ctx context.Context, _ context.CancelFunc) error { _, err := explode(ctx, 1); return err },
	} {
		t.Run(want, func(t *testing.T) {
			s := storetest.New(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			var id decision.ID
			got := func() (outcome string) {
				defer func() {
					if value := recover(); value != nil {
						outcome = fmt.Sprint("panic: ", value)
					}
				}()
				_, err := record.New(s, record.Options{}).Run(ctx, "test", func(ctx context.Context, s *record.Session) error {
					id = must(s.Choose(record.Choice{Subject: "A", Action: "HOLD"}))
					return fail(ctx, cancel)
				})
				return err.Error()
			}()
			session := verified(t, s, id).Session()
			equal(t, "outcome", []any{got, session.Error, session.Unfinished}, []any{want, want, true})
			for _, call := range session.Calls {
				equal(t, "call", call, decision.ToolCall{Tool: "explode", Args: `"1"`, Saw: "the tool panicked", Failed: true})
			}
		})
	}
}

type appenderFunc func(context.Context, string, func(chain.Batch) error) ([]chain.Record, error)

func (f appenderFunc) Write(ctx context.Context, key string, build func(chain.Batch) error) ([]chain.Record, error) {
	return f(ctx, key, build)
}

func TestCommitCanBeRetried(t *testing.T) {
	s, attempt := storetest.New(t), 0
	flaky := appenderFunc(func(ctx context.Context, key string, build func(chain.Batch) error) ([]chain.Record, error) {
		if attempt++; attempt == 1 {
			return nil, errors.New("no connection")
		}
		records := must(s.Write(ctx, key, build))
		if attempt == 2 {
			return nil, errors.New("the answer was lost")
		}
		return records, nil
	})
	_, session := record.New(flaky, record.Options{}).Open(t.Context(), "test")
	equal(t, "error", choose(session), nil)
	for range 2 {
		if _, err := session.Commit(t.Context(), nil); err == nil {
			t.Fatal("the failure was not reported")
		}
	}
	verified(t, s, must(session.Commit(t.Context(), nil))[0])
	equal(t, "kinds", kinds(s), "SESSION AGENT MANIFEST")
}

func TestCancelledCommitGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck := appenderFunc(func(ctx context.Context, _ string, _ func(chain.Batch) error) ([]chain.Record, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		})
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		start := time.Now()
		_, err := record.New(stuck, record.Options{}).Run(ctx, "test", func(context.Context, *record.Session) error { return nil })
		equal(t, "outcome", []any{errors.Is(err, context.Canceled), time.Since(start)}, []any{true, 65 * time.Second})
	})
}

func TestMisuseIsRefused(t *testing.T) {
	r := record.New(storetest.New(t), record.Options{})
	tool := record.Tool("pay", func(context.Context, int) (int, error) { panic("an unrecorded call was made") })
	want := func(err, want error) {
		t.Helper()
		if !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	_, err := tool(t.Context(), 1)
	want(err, record.ErrNoSession)
	want(choose(record.From(t.Context())), record.ErrNoSession)

	ctx, session := r.Open(t.Context(), "test")
	want(choose(session), nil)
	want(choose(session), record.ErrInvalid)
	for _, c := range []record.Choice{
		{Action: "A"}, {Subject: "S"}, {Subject: `a"b`, Action: "A"}, {Subject: "S", Action: "a\nb"}, {Subject: "\xff", Action: "A"},
		{Subject: strings.Repeat("s", 1025), Action: "A"}, {Subject: "S", Action: "A", Check: record.CheckID{Subject: "T", Fingerprint: "f"}},
	} {
		_, err := session.Choose(c)
		want(err, record.ErrInvalid)
	}
	want(r.Answer(ctx, record.CheckID{Subject: "S", Fingerprint: "f"}, record.Answer{}), record.ErrInvalid)
	want(r.Pay(ctx, decision.ID{}, record.Payment{Status: record.Complete}), record.ErrInvalid)
	for _, p := range []record.Payment{
		{Status: "complete"}, {Status: record.Complete, Amount: "$1,250"}, {Status: record.Complete, TxHash: txHash[:65]},
	} {
		want(r.Pay(ctx, decision.ID{Session: "s", Invoice: "S"}, p), record.ErrInvalid)
	}
	_, err = r.Check(ctx, record.Check{Subject: "S", Action: "PAY", Amount: "1,250"})
	want(err, record.ErrInvalid)
	must(session.Commit(ctx, nil))
	_, err = tool(ctx, 1)
	want(err, record.ErrNoSession)
	want(choose(session), record.ErrNoSession)
}

// Every limit is reached at once, with the text that grows most when it is escaped.
func TestFullestSessionCommits(t *testing.T) {
	s := storetest.New(t)
	huge, long := strings.Repeat("\x01", 3<<20), strings.Repeat("\x01", 200)
	var first decision.ID
	_, err := record.New(s, record.Options{Model: huge}).Run(t.Context(), huge, func(_ context.Context, s *record.Session) error {
		for i := range 10_000 {
			text := long
			if i < 10 {
				text = huge
			}
			must(s.Call(long, text))(text, nil)
		}
		for i := range 1000 {
			first = must(s.Choose(record.Choice{Subject: fmt.Sprintf("%01024d", 999-i), Action: "A"}))
		}
		_, callErr := s.Call("one more", nil)
		if !errors.Is(callErr, record.ErrSessionFull) || !errors.Is(choose(s), record.ErrSessionFull) {
			t.Error("the session took more than its limits")
		}
		s.Summarize(huge)
		return errors.New(huge)
	})
	equal(t, "error", len(err.Error()), len(huge))
	calls := verified(t, s, first).Session().Calls
	mark := fmt.Sprintf("[cut from %d bytes with SHA-256 %x]", len(huge), sha256.Sum256([]byte(huge)))
	equal(t, "calls", []any{len(calls), strings.HasSuffix(calls[0].Saw, mark)}, []any{10_000, true})
}

func TestLargeAnswerIsKeptWhole(t *testing.T) {
	answer := strings.Repeat("é", 1<<20)
	if called(t, storetest.New(t), record.Options{}, nil, answer, nil).Saw != answer {
		t.Fatal("it was changed")
	}
}

func TestConcurrentSessionsAndTools(t *testing.T) {
	s := storetest.New(t)
	r := record.New(s, record.Options{})
	echo := record.Tool("echo", func(_ context.Context, text string) (string, error) { return text, nil })
	ids := make([]decision.ID, 8)
	var sessions sync.WaitGroup
	for i := range ids {
		sessions.Go(func() {
			ids[i] = must(r.Run(t.Context(), "test", func(ctx context.Context, s *record.Session) error {
				var calls sync.WaitGroup
				for range 5 {
					calls.Go(func() { must(echo(ctx, s.ID())) })
				}
				calls.Wait()
				check := must(r.Check(ctx, record.Check{Subject: "S", Action: "PAY", Limits: map[string]string{"of": s.ID()}}))
				_, err := s.Choose(record.Choice{Subject: "S", Action: "A", Check: check})
				return err
			}))[0]
		})
	}
	sessions.Wait()
	for _, id := range ids {
		d := verified(t, s, id)
		limits, _ := d.Limits()
		equal(t, "own calls and limits", []any{len(d.Session().Calls), d.Session().Calls[4].Saw, limits.Other["of"]}, []any{5, id.Session, id.Session})
	}
}

func TestSpoiltDecisionDoesNotLoseTheSession(t *testing.T) {
	s := storetest.New(t)
	ids, err := record.New(s, record.Options{}).Run(t.Context(), "test", func(ctx context.Context, session *record.Session) error {
		must(s.Append(ctx, chain.Draft{Kind: "AGENT", Invoice: new("TICKET-1"), Body: map[string]any{"session": session.ID()}}))
		must(session.Choose(record.Choice{Subject: "B", Action: "A"}))
		return choose(session)
	})
	if err == nil || !strings.Contains(err.Error(), "TICKET-1") || len(ids) != 1 {
		t.Fatal(ids, err)
	}
	equal(t, "subject", verified(t, s, ids[0]).Summary().Invoice, "B")
}
