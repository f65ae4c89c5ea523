package reconcile_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision/reconcile"
	"github.com/anchorlog/anchorlog/internal/faultnode"
)

// twoDays has a payment on each of two days, and returns the first block of the second.
func twoDays(t *testing.T, c *arctest.Chain, firstDay func(*shop)) (*shop, uint64) {
	s := newShop(t, c)
	s.payHonestly("A")
	firstDay(s)
	s.settle()
	s.must(c.Advance(24 * time.Hour))
	second := s.head()
	s.payHonestly("B")
	s.settle()
	return s, second
}

func TestPrunedHistory(t *testing.T) {
	c := newChain(t)
	s, second := twoDays(t, c, func(s *shop) { s.pay("N"); s.record("N", "COMPLETE", "") })
	s.proxy.Set(faultnode.Pruned(second))
	report, err := s.check(reconcile.Options{})
	s.want(report, err, "unverified history-pruned", "A:!no-receipt N:marked-paid B:confirmed")
	if report.FromBlock+report.Unread != second || report.NextFromBlock != report.FromBlock {
		t.Errorf("read from block %d, though the node holds all from %d", report.FromBlock+report.Unread, second)
	}

	s.proxy.Set(faultnode.Pruned(second))
	report, err = s.check(reconcile.Options{FromBlock: second})
	s.want(report, err, "verified", "A:outside-range N:marked-paid B:confirmed")
	if !report.Partial || report.FromBlock != second || report.ToBlock != s.head() || len(s.proxy.Calls("eth_getTransactionReceipt")) > 0 {
		t.Errorf("a daily run gave %+v", report)
	}
	report, err = s.check(reconcile.Options{FromBlock: second - 1})
	s.want(report, err, "unverified history-pruned", "A:outside-range N:marked-paid B:confirmed")

	s.proxy.Set(faultnode.Pruned(s.head() + 1))
	report, err = s.check(reconcile.Options{})
	s.want(report, err, "unverified history-pruned", "A:!no-receipt N:marked-paid B:!no-receipt")
	if receipts := s.proxy.Calls("eth_getTransactionReceipt"); len(receipts) != 1 {
		t.Errorf("%d receipts were asked for; one shows that all are gone", len(receipts))
	}

	s, second = twoDays(t, c, func(s *shop) { s.record("X", "COMPLETE", inventedTx) })
	s.proxy.Set(faultnode.Pruned(second))
	report, err = s.check(reconcile.Options{})
	s.want(report, err, "mismatch not-paid", "A:!no-receipt X:!not-paid B:confirmed")
}

func TestANodeThatPrunesWhileItIsRead(t *testing.T) {
	c := newChain(t)
	s := newShop(t, c)
	var edge atomic.Uint64
	edge.Store(s.head())
	s.must(c.Mine(60))
	s.payHonestly("A")
	s.settle()
	s.proxy.Set(faultnode.On("eth_getLogs", func(r faultnode.Request, next faultnode.Next) faultnode.Response {
		return faultnode.Pruned(edge.Add(1))(r, next)
	}))
	report, err := s.check(reconcile.Options{})
	s.want(report, err, "unverified history-pruned", "A:confirmed")
}

func TestPrunedHeadersNeverShortenTheScan(t *testing.T) {
	s, second := twoDays(t, newChain(t), func(s *shop) { s.pay("X") })
	s.proxy.Set(faultnode.Pruned(second), faultnode.Edit("eth_getBlockByNumber", func(call faultnode.Call, a *faultnode.Answer) {
		var block uint64
		if _, err := fmt.Sscanf(string(call.Params[0]), `"0x%x"`, &block); err == nil && block < second {
			a.Fail(4444, "pruned history unavailable")
		}
	}))
	report, err := s.check(reconcile.Options{})
	s.want(report, err, "unverified history-pruned", "A:!no-receipt B:confirmed")
}

func TestRanges(t *testing.T) {
	c := newChain(t)
	s, second := twoDays(t, c, func(s *shop) { s.pay("X") })
	for _, test := range []struct {
		from, to      uint64
		verdict, rows string
		partial       bool
	}{
		{1, s.head(), "mismatch paid-off-record", "A:confirmed B:confirmed :!paid-off-record", false},
		{0, second, "mismatch paid-off-record", "A:confirmed B:outside-range :!paid-off-record", true},
		{second + 1, second + 1, "verified", "A:outside-range B:confirmed", true},
		{second + 2, 0, "verified", "A:outside-range B:outside-range", true},
		{second, second - 1, "malformed bad-range", "", false},
		{0, s.head() + 1, "unverified node-behind", "", false},
		{s.head() + 1, 0, "unverified node-behind", "", false},
	} {
		report, err := s.check(reconcile.Options{FromBlock: test.from, ToBlock: test.to})
		if s.want(report, err, test.verdict, test.rows); report != nil && report.Partial != test.partial {
			t.Errorf("blocks %d to %d: partial is %v", test.from, test.to, report.Partial)
		}
	}

	// A claim about a transaction in the range is judged, though its reference was paid before.
	s.record("A", "RECORDED", s.payHonestly("C"))
	s.settle()
	report, err := s.check(reconcile.Options{FromBlock: second})
	s.want(report, err, "mismatch wrong-transaction", "A:!wrong-transaction B:confirmed C:confirmed")
}

func TestTheScanFitsTheNodesLimits(t *testing.T) {
	c := newChain(t)
	if err := c.Mine(20); err != nil {
		t.Fatal(err)
	}
	s := deploy(t, c)
	deployed := s.head()
	var rows []string
	for i := range 12 {
		s.payHonestly(fmt.Sprint(i))
		rows = append(rows, fmt.Sprint(i, ":confirmed"))
	}
	s.must(c.Mine(110))
	s.settle()
	for name, limit := range map[string]faultnode.Rule{
		"101 blocks": faultnode.LogLimits(101, 2000),
		"7 blocks":   faultnode.LogLimits(7, 2000),
		"3 logs":     faultnode.LogLimits(10_000, 3),
	} {
		var served []uint64
		s.proxy.Set(faultnode.Every(9, faultnode.Throttle()), faultnode.MaxBatch(10, faultnode.Refuse(413, 0, "")),
			faultnode.Edit("eth_getLogs", func(call faultnode.Call, a *faultnode.Answer) {
				for from, to := call.LogRange(); a.Error == nil && from <= to; from++ {
					served = append(served, from)
				}
			}), limit)
		var done, total uint64
		report, err := s.check(reconcile.Options{Progress: func(d, t uint64) { done, total = d, t }})
		s.want(report, err, "verified", strings.Join(rows, " "))
		blocks := s.head() - deployed + 1
		if uint64(len(served)) != blocks || len(slices.Compact(served)) != int(blocks) || served[0] != deployed || done != blocks || total != blocks {
			t.Errorf("%s: %d blocks served from %d, progress %d of %d; want each of %d from %d once", name, len(served), served[0], done, total, blocks, deployed)
		}
	}
}

func TestFaultyNodes(t *testing.T) {
	c := newChain(t)
	s := newShop(t, c)
	before := s.head()
	s.payHonestly("A")
	s.pay("N")
	s.record("N", "COMPLETE", "")
	s.settle()
	journal := s.audited()
	hideLogs := faultnode.Edit("eth_getLogs", func(_ faultnode.Call, a *faultnode.Answer) { a.Set([]any{}) })
	noLogs := faultnode.On("eth_getLogs", faultnode.Refuse(200, -32601, "method not found"))
	paidCall := func(r faultnode.Request) bool {
		return len(r.Calls[0].Params) > 0 && bytes.Contains(r.Calls[0].Params[0], []byte(refOf("A").String()[2:]))
	}
	for name, test := range map[string]struct {
		rules         []faultnode.Rule
		second        bool // whether an honest node is asked too
		verdict, rows string
	}{
		"two honest nodes":         {nil, true, "verified", "A:confirmed N:confirmed"},
		"no logs, with no error":   {[]faultnode.Rule{hideLogs}, false, "unverified missing-log", "A:!missing-log N:!missing-log"},
		"one of two hides logs":    {[]faultnode.Rule{hideLogs}, true, "unverified nodes-disagree", "A:confirmed N:marked-paid"},
		"one of two is pruned":     {[]faultnode.Rule{faultnode.Pruned(s.head())}, true, "unverified history-pruned", "A:!no-receipt N:marked-paid"},
		"eth_getLogs is not there": {[]faultnode.Rule{noLogs}, false, "unverified node-refused", "A:confirmed N:marked-paid"},
		"behind the last anchor":   {[]faultnode.Rule{faultnode.Behind(before)}, false, "unverified node-behind", ""},
		"paid(ref) from a backend that is behind": {[]faultnode.Rule{noLogs, faultnode.When(paidCall, faultnode.Behind(before))},
			false, "unverified node-refused", "A:!node-behind N:!node-behind"},
		"one of two forges a receipt": {[]faultnode.Rule{noLogs, faultnode.Edit("eth_getTransactionReceipt", func(_ faultnode.Call, a *faultnode.Answer) {
			a.Result = bytes.ReplaceAll(a.Result, fmt.Appendf(nil, "%064x", amount), fmt.Appendf(nil, "%064x", 1))
		})}, true, "unverified node-refused", "A:!nodes-disagree N:marked-paid"},
		"a log with no amount": {[]faultnode.Rule{faultnode.Edit("eth_getLogs", func(_ faultnode.Call, a *faultnode.Answer) {
			a.Result = bytes.ReplaceAll(a.Result, fmt.Appendf(nil, "%064x", amount), nil)
		})}, false, "unverified wrong-contract", "A:confirmed N:marked-paid"},
		"contracts see a parent chain's block number": {[]faultnode.Rule{faultnode.Edit("eth_call", func(_ faultnode.Call, a *faultnode.Answer) {
			a.Result = bytes.Replace(a.Result, fmt.Appendf(nil, "%064x%064x", 32, s.head()), fmt.Appendf(nil, "%064x%064x", 32, 1), 1)
		})}, false, "verified", "A:confirmed N:confirmed"},
		"claims 2^32 blocks": {[]faultnode.Rule{faultnode.Edit("eth_getBlockByNumber", func(_ faultnode.Call, a *faultnode.Answer) {
			a.Set(map[string]string{"number": "0x100000000", "timestamp": "0xffffffff"})
		})}, false, "unverified too-many-blocks", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := &shop{T: t, proxy: faultnode.New(t, c.URL, test.rules...)}
			source := s.source()
			if test.second {
				source = s.source(c.URL)
			}
			report, err := reconcile.Check(t.Context(), source, journal, reconcile.Options{})
			s.want(report, err, test.verdict, test.rows)
		})
	}
}

func TestAContractThatIsNoPayingShop(t *testing.T) {
	c := newChain(t)
	_, err := c.Reader().ShopState(t.Context(), c.Contract)
	wantResult(t, err, "unverified wrong-contract")
	_, err = c.Reader().ShopState(t.Context(), chain.Address{9})
	wantResult(t, err, "unverified no-contract")
}

func TestManyReferencesFitTheSmallestRequest(t *testing.T) {
	s := newShop(t, newChain(t))
	s.pay("249")
	refs := make([]reconcile.Hash, 250)
	for i := range refs {
		refs[i] = refOf(fmt.Sprint(i))
	}
	paid, err := s.source().Paid(t.Context(), s.journal.Shop, refs, time.Time{})
	if err != nil || slices.Index(paid, true) != 249 || len(s.proxy.Calls("eth_call")) != 3 {
		t.Errorf("%v, first paid %d, in %d calls", err, slices.Index(paid, true), len(s.proxy.Calls("eth_call")))
	}
}

func TestCancelling(t *testing.T) {
	s := newShop(t, newChain(t))
	s.payHonestly("A")
	s.settle()
	journal := s.audited()
	source, err := arc.Dial(arc.Config{Timeout: time.Hour}, s.proxy.URL)
	s.must(err)
	ignore := []goleak.Option{
		goleak.IgnoreCurrent(), goleak.IgnoreAnyFunction("net/http.(*conn).serve"),
		goleak.IgnoreAnyFunction("net/http.(*persistConn).readLoop"), goleak.IgnoreAnyFunction("net/http.(*persistConn).writeLoop"),
		goleak.IgnoreAnyFunction("net/http.(*connReader).backgroundRead"),
	}
	for _, method := range []string{"eth_call", "eth_getBlockByNumber", "eth_getLogs", "eth_getTransactionReceipt"} {
		ctx, cancel := context.WithCancel(t.Context())
		s.proxy.Set(faultnode.On(method, func(r faultnode.Request, next faultnode.Next) faultnode.Response {
			cancel()
			return faultnode.Hang()(r, next)
		}), faultnode.Pruned(s.head()))
		report, err := reconcile.Check(ctx, source, journal, reconcile.Options{})
		s.want(report, err, "unverified cancelled", "")
		cancel()
	}
	goleak.VerifyNone(t, ignore...)
}
