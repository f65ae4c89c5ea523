package arc_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/arctest"
	fault "github.com/anchorlog/anchorlog/internal/faultnode"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

func reply(status int, body string) fault.Rule {
	return fault.Raw(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	})
}

// everyThirdItem fails single calls, in a batch too, under HTTP 200.
func everyThirdItem(code int, message string) fault.Rule {
	var count atomic.Int64
	return fault.Edit("eth_call", func(_ fault.Call, a *fault.Answer) {
		if count.Add(1)%3 == 0 {
			a.Fail(code, message)
		}
	})
}

func TestFaultsThatPass(t *testing.T) {
	for name, rule := range map[string]func() fault.Rule{
		"429 and -32011":              func() fault.Rule { return fault.Every(2, fault.Throttle()) },
		"-32005":                      func() fault.Rule { return fault.Every(2, fault.Refuse(200, -32005, "rate limit exceeded")) },
		"a throttle under a new code": func() fault.Rule { return fault.Every(2, fault.Refuse(200, -1, "Request limit reached")) },
		"a throttle in new words":     func() fault.Rule { return fault.Every(2, fault.Refuse(200, -32011, "slow down")) },
		"429 with a page":             func() fault.Rule { return fault.Every(2, reply(429, "<html>")) },
		"throttled items":             func() fault.Rule { return everyThirdItem(-32011, "request limit reached") },
		"a backend behind":            func() fault.Rule { return fault.Every(3, fault.Refuse(200, -32014, "requested data not available")) },
		"items behind":                func() fault.Rule { return everyThirdItem(-32014, "requested data not available") },
		"413 over 10 calls":           func() fault.Rule { return fault.MaxBatch(10, reply(413, "")) },
		"one -32600 for a batch": func() fault.Rule {
			return fault.MaxBatch(4, fault.Refuse(200, -32600, "batch size 100 exceeds limit of 4"))
		},
		"no batches":     func() fault.Rule { return fault.MaxBatch(1, fault.Refuse(200, -32600, "invalid request")) },
		"413 over 8 KiB": func() fault.Rule { return fault.MaxBody(8 << 10) },
		"413 over 1 KiB": func() fault.Rule { return fault.MaxBody(1 << 10) },
		"a low cap on gas": func() fault.Rule {
			return fault.When(func(r fault.Request) bool { return !r.Batch && r.Size > 20000 }, fault.Refuse(200, -32003, "out of gas: gas required exceeds: 300000"))
		},
		"a failing gateway":    func() fault.Rule { return fault.First(3, reply(502, "Bad Gateway")) },
		"a dropped connection": func() fault.Rule { return fault.On("eth_call", fault.First(2, fault.Drop())) },
		"a shuffled batch": func() fault.Rule {
			return func(r fault.Request, next fault.Next) fault.Response {
				response := next(r)
				slices.Reverse(response.Answers)
				return response
			}
		},
	} {
		t.Run(name+"/Multicall3", func(t *testing.T) {
			t.Parallel()
			readAll(t, dial(fault.New(t, testnet().URL, rule()).URL), 121)
		})
		t.Run(name+"/bare", func(t *testing.T) {
			t.Parallel()
			readAll(t, hurried(3*time.Second, fault.New(t, bare().URL, rule()).URL), 121)
		})
	}
}

func TestTheAnchorsComeFromABackendBehindTheCount(t *testing.T) {
	for _, config := range []arctest.Config{{}, {NoMulticall: true}} {
		c := arctest.New(t, config)
		shop := must(c.NewShop())
		before, _ := c.Head()
		if err := c.Anchor(shop, merkle.Head{Size: 1}, merkle.Head{Size: 2}); err != nil {
			t.Fatal(err)
		}
		proxy := fault.New(t, c.URL, fault.On("eth_call", fault.First(3, fault.Behind(before))))
		if anchors, err := hurried(2*time.Second, proxy.URL).Anchors(t.Context(), shop, []uint64{1, 0}); err != nil || anchors[0].Size != 2 || anchors[1].Size != 1 {
			t.Errorf("read %v: %v", anchors, err)
		}
		proxy.Set(fault.Behind(before))
		_, err := hurried(2*time.Second, proxy.URL).Anchors(t.Context(), shop, []uint64{0})
		wantUnverified(t, err, "node-behind")
	}
}

func TestFaultsThatLast(t *testing.T) {
	result := func(text string) fault.Rule {
		return fault.Edit("eth_call", func(_ fault.Call, a *fault.Answer) { a.Result = json.RawMessage(text) })
	}
	word := func(n uint64) string { return fmt.Sprintf("%064x", n) }
	last := anchorsOf(100)[99]
	for name, test := range map[string]struct {
		rule     fault.Rule
		code     string
		requests int // at most
	}{
		"throttled":              {fault.Throttle(), "node-throttled", 25},
		"behind":                 {fault.Refuse(200, -32014, "requested data not available"), "node-behind", 10},
		"pruned":                 {fault.Refuse(200, 4444, "pruned history unavailable"), "history-pruned", 1},
		"a wrong key":            {reply(401, "Unauthorized"), "node-refused", 1},
		"no such method":         {fault.Refuse(200, -32601, "the method does not exist"), "node-refused", 1},
		"down":                   {reply(503, ""), "node-unreachable", 4},
		"hangs":                  {fault.Hang(), "node-timeout", 1},
		"answers without end":    {fault.Endless(), "node-limit", 1},
		"takes nothing":          {fault.MaxBody(1), "node-limit", 1},
		"a web page":             {reply(200, "<html>Sign in to the network"), "node-bad-answer", 1},
		"an empty answer":        {reply(200, ""), "node-bad-answer", 1},
		"another id":             {reply(200, `{"id":7,"result":"0x4cef52"}`), "node-bad-answer", 1},
		"two results":            {reply(200, `{"id":0,"result":"0x4cef52","result":"0x1"}`), "node-bad-answer", 1},
		"a null chain id":        {reply(200, `{"id":0,"result":null}`), "node-bad-answer", 1},
		"a null result":          {result("null"), "node-bad-answer", 2},
		"not hex":                {result(`"0xzz"`), "node-bad-answer", 2},
		"2^60 results":           {result(`"0x` + word(32) + word(1<<60) + `"`), "node-bad-answer", 2},
		"2^60 anchors":           {rewrite(word(32)+word(100), word(32)+word(1<<60)), "too-many-anchors", 2},
		"an anchor of size zero": {rewrite(last.Root.String()+word(last.Size), last.Root.String()+word(0)), "node-bad-answer", 3},
		"a size over 64 bits":    {rewrite(last.Root.String()+word(last.Size), last.Root.String()+"1"+word(last.Size)[1:]), "node-bad-answer", 3},
		"the year 36,000":        {rewrite(word(uint64(last.Time.Unix())), word(1<<40)), "node-bad-answer", 3},
		"drips": {fault.Raw(func(w http.ResponseWriter, r *http.Request) {
			for ; r.Context().Err() == nil; time.Sleep(50 * time.Millisecond) {
				fmt.Fprint(w, " ")
				w.(http.Flusher).Flush()
			}
		}), "node-timeout", 1},
		"redirects": {fault.Raw(func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, testnet().URL, http.StatusTemporaryRedirect)
		}), "node-refused", 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			proxy := fault.New(t, testnet().URL, test.rule)
			reader := dial(proxy.URL)
			switch test.code {
			case "node-timeout":
				reader = must(arc.Dial(arc.Config{Timeout: time.Second}, proxy.URL))
			case "node-throttled", "node-behind":
				reader = hurried(time.Second, proxy.URL)
			}
			_, _, err := proof.NewVerifier(reader, shopOf(100)).Anchors(t.Context())
			if wantUnverified(t, err, test.code); errors.Is(err, context.DeadlineExceeded) {
				t.Error("the node's failure passes for the caller's deadline")
			}
			if got := len(proxy.Requests()); got > test.requests {
				t.Errorf("%d requests, want at most %d", got, test.requests)
			}
		})
	}
}

func TestTheLimitOnAnAnswer(t *testing.T) {
	const answer, limit = `{"id":0,"result":"0x4cef52"}`, 16 << 20
	proxy := fault.New(t, testnet().URL, reply(200, answer+strings.Repeat(" ", limit-len(answer))))
	if _, err := dial(proxy.URL).Network(t.Context()); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	proxy.Set(reply(200, answer+strings.Repeat(" ", limit-len(answer)+1)))
	_, err := dial(proxy.URL).Network(t.Context())
	wantUnverified(t, err, "node-limit")
}

func TestAReaderOutlivesAFailure(t *testing.T) {
	proxy := fault.New(t, testnet().URL, reply(401, ""))
	reader := dial(proxy.URL)
	_, err := reader.Tip(t.Context(), shopOf(1))
	wantUnverified(t, err, "node-refused")
	proxy.Set()
	readAll(t, reader, 1)
}

func TestErrorsKeepSecrets(t *testing.T) {
	quoting := fault.Raw(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		message := fmt.Sprint("bad key \x1b[2J\n", r.RequestURI, r.URL.Path, r.URL.Query(), user, password, r.Header.Get("Authorization"))
		_ = json.NewEncoder(w).Encode(fault.Answer{Error: &fault.Error{Code: -32000, Message: message}})
	})
	for name, rule := range map[string]fault.Rule{"quotes them": quoting, "401": reply(401, "SECRET"), "drops": fault.Drop(), "hangs": fault.Hang()} {
		host := strings.TrimPrefix(fault.New(t, testnet().URL, rule).URL, "http://")
		url := "http://SECRET:aSECRET%2F@" + host + "/v2/SECRET%20b?apikey=SECRET%2Bc&SECRETd#SECRETe"
		_, err := must(arc.Dial(arc.Config{Timeout: time.Second}, url)).Network(t.Context())
		if err == nil || !strings.Contains(err.Error(), host) {
			t.Fatalf("%s: %v; want the host named", name, err)
		}
		for ; err != nil; err = errors.Unwrap(err) {
			if text := err.Error(); strings.Contains(text, "SECRET") || strings.Contains(text, "U0VDUkVU") || strings.ContainsAny(text, "\x1b\n") {
				t.Errorf("%s: %q", name, text)
			}
		}
	}
}

func TestCancellingStopsPromptly(t *testing.T) {
	c := testnet()
	must(c.Client().ChainID(t.Context())) // so that the goroutines which serve this client have all started
	for name, rule := range map[string]fault.Rule{
		"before the chain id": fault.Hang(),
		"between retries":     fault.On("eth_call", fault.Throttle()),
		"among many requests": fault.When(func(r fault.Request) bool { return r.Size > 10000 }, fault.Hang()),
	} {
		t.Run(name, func(t *testing.T) {
			proxy := fault.New(t, c.URL, rule)
			reader := must(arc.Dial(arc.Config{Timeout: 1000 * time.Hour}, proxy.URL, proxy.URL))
			ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
			defer cancel()
			ignored := []goleak.Option{
				goleak.IgnoreCurrent(),
				// Idle connections close by themselves.
				goleak.IgnoreAnyFunction("net/http.(*persistConn).readLoop"), goleak.IgnoreAnyFunction("net/http.(*persistConn).writeLoop"),
				goleak.IgnoreAnyFunction("net/http.(*conn).serve"), goleak.IgnoreAnyFunction("net/http.(*connReader).backgroundRead"),
			}
			_, _, err := proof.NewVerifier(reader, shopOf(2000)).Anchors(ctx)
			if wantUnverified(t, err, "cancelled"); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("%v does not wrap the context's error", err)
			}
			// The node may still be at a call, for longer than goleak waits. The reader's own waits take hours.
			for tries := 0; tries < 100 && goleak.Find(ignored...) != nil; {
				tries++
			}
			goleak.VerifyNone(t, ignored...)
		})
	}
}
