package anchorer_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/anchorlog/anchorlog/arc/anchorer"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/faultnode"
	"github.com/anchorlog/anchorlog/merkle"
)

// polled counts how often a loop has looked at the journal.
type polled struct {
	anchorer.Store
	count atomic.Int64
}

func (p *polled) Snapshot(ctx context.Context) (chain.Journal, error) {
	defer p.count.Add(1)
	return p.Store.Snapshot(ctx)
}

// settle returns once the loop has had time to read the chain again and to act.
func (p *polled) settle() {
	for until := p.count.Load() + 45; p.count.Load() < until; {
		time.Sleep(time.Millisecond)
	}
}

func TestCadence(t *testing.T) {
	r := newRig(t, arctest.Config{})
	journal := &polled{Store: r.store}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	ended, failures := make(chan error, 1), make(chan error, 1000)
	go func() {
		ended <- r.with(r.wallet(), journal).Run(ctx, anchorer.Schedule{Poll: time.Millisecond}, func(_ anchorer.Result, err error) {
			if err != nil {
				failures <- err
			}
		})
	}()
	add := func(kind string, body any) { must(r.store.Append(t.Context(), chain.Draft{Kind: kind, Body: body})) }
	expect := func(sizes string) {
		t.Helper()
		journal.settle()
		r.wantSizes(sizes)
	}
	expect("[]")
	add("NOTE", "the first anchor comes at once")
	expect("[1]")
	add("NOTE", "funds_moved")
	add("SESSION", map[string]any{"funds_moved": []any{}})
	expect("[1]")
	add("PAYMENT", map[string]any{})
	expect("[1 4]")
	add("SESSION", map[string]any{"funds_moved": []any{map[string]any{"tx": "0x1"}}})
	expect("[1 4 5]")
	add("NOTE", "waits for a day")
	r.check(r.chain.Advance(24*time.Hour - 10*time.Minute))
	expect("[1 4 5]")
	r.check(r.chain.Advance(10 * time.Minute))
	expect("[1 4 5 6]")
	r.check(r.chain.Advance(48 * time.Hour))
	expect("[1 4 5 6]")
	if len(failures) > 0 {
		t.Fatal(<-failures)
	}

	r.proxy.Set(faultnode.Refuse(401, -32000, "the key has expired"))
	add("PAYMENT", "outlasts an outage")
	r.wantCode(<-failures, "node-refused")
	r.proxy.Set()
	expect("[1 4 5 6 7]")

	r.check(r.chain.Anchor(r.shop, merkle.Head{Size: 8}))
	r.wantCode(<-ended, "journal-behind")
}

func TestRunLeavesTheNodeAloneAndStops(t *testing.T) {
	r := newRig(t, arctest.Config{})
	must(r.with(r.wallet(), note(r.store, "a")).Anchor(t.Context()))
	journal := &polled{Store: note(r.store, "b")}
	r.proxy.Set()
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent(), // idle connections close by themselves
		goleak.IgnoreAnyFunction("net/http.(*persistConn).readLoop"), goleak.IgnoreAnyFunction("net/http.(*persistConn).writeLoop"),
		goleak.IgnoreAnyFunction("net/http.(*conn).serve"))
	ctx, stop := context.WithCancel(t.Context())
	go func() {
		for journal.count.Load() < 6 {
			time.Sleep(time.Millisecond)
		}
		stop()
	}()
	r.wantCode(r.with(r.wallet(), journal).Run(ctx, anchorer.Schedule{Poll: 200 * time.Millisecond}, nil), "cancelled")
	if got := len(r.proxy.Requests()); got > 7 { // the reader and the wallet each ask for the chain id
		t.Errorf("%d requests while nothing was due", got)
	}
}
