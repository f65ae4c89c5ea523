package checkpoint_test

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/crypto"
	"go.uber.org/goleak"

	"github.com/anchorlog/anchorlog/arc/anchorer"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/arc/ledger"
	"github.com/anchorlog/anchorlog/internal/faultnode"
	"github.com/anchorlog/anchorlog/internal/ledgertest"
	"github.com/anchorlog/anchorlog/proof"
	"github.com/anchorlog/anchorlog/proof/checkpoint"
)

func selector(signature string) string {
	return hex.EncodeToString(crypto.Keccak256([]byte(signature))[:4])
}

// swapping changes one hex string for another in the node's answers to a method.
func swapping(method, old, with string) faultnode.Rule {
	return faultnode.Edit(method, func(_ faultnode.Call, a *faultnode.Answer) {
		a.Result = json.RawMessage(strings.ReplaceAll(string(a.Result), old, with))
	})
}

func TestEachFieldOnTheChainWithOneBitChanged(t *testing.T) {
	w := newWorld(t, sharedChain)
	w.commit("one")
	c := w.commit("two").Commitment()
	node := faultnode.New(t, w.evm.URL)
	for name, field := range map[string][]byte{
		"hash": c.Hash[:], "parent": c.Parent[:], "state": c.StateHash[:], "trace": c.TraceHash[:],
		"submitter": c.Submitter[:], "locator": []byte(c.Locator), "locator hash": c.LocatorHash[:],
	} {
		old := hex.EncodeToString(field)
		flipped := hex.EncodeToString(append([]byte{field[0] ^ 1}, field[1:]...))
		node.Set(swapping("eth_call", old, flipped))
		_, restoreErr := w.restore(w.through(node.URL))
		if err := w.verify(w.through(node.URL)); proof.VerdictOf(err) != proof.Mismatch || proof.VerdictOf(restoreErr) != proof.Mismatch {
			t.Errorf("%s, in state: %v; restoring: %v", name, err, restoreErr)
		}
		if name != "locator hash" {
			node.Set(swapping("eth_getLogs", old, flipped))
			expect(t, w.verify(w.through(node.URL)), "mismatch event-differs")
		}
	}
	node.Set(swapping("eth_call", c.StateHash.String(), c.TraceHash.String()))
	expect(t, w.verify(w.through(w.evm.URL, node.URL)), "unverified nodes-disagree")
}

func TestAPrunedNodeStillRestores(t *testing.T) {
	w := newWorld(t, sharedChain)
	w.commit("one")
	block, _ := w.evm.Head()
	pruned := w.through(faultnode.New(t, w.evm.URL, faultnode.Pruned(block+1)).URL)
	expect(t, w.verify(pruned), "unverified event-missing")
	_, err := checkpoint.NewVerifier(pruned, w.storage, key).Verify(t.Context(), checkpoint.Options{SkipEvents: true})
	expect(t, err, "verified")
	if state := must(w.restore(pruned)); state != "one" {
		t.Errorf("restored %q", state)
	}
}

func TestEventsAreFoundByTheirTime(t *testing.T) {
	w := newWorld(t, arctest.New(t, arctest.Config{}))
	for range 2 {
		is(t, w.evm.Mine(400), nil)
		is(t, w.evm.Advance(48*time.Hour), nil)
		w.commit("state")
	}
	node := faultnode.New(t, w.evm.URL, faultnode.LogLimits(101, 2000))
	expect(t, w.verify(w.through(node.URL)), "verified")
	var searched uint64
	for _, call := range node.Calls("eth_getLogs") {
		from, to := call.LogRange()
		searched += to - from + 1
	}
	if searched > 400 {
		t.Errorf("%d blocks were searched", searched)
	}

	// Where the older event is pruned, the newer is still read.
	node.Set(faultnode.Pruned(600))
	report, err := checkpoint.NewVerifier(w.through(node.URL), w.storage).Verify(t.Context(), checkpoint.Options{})
	expect(t, err, "unverified event-missing")
	expect(t, report.Results[1].Err, "verified")
}

func TestALineageOfAThousandIsReadInBatches(t *testing.T) {
	evm := arctest.New(t, arctest.Config{})
	config := must(ledgertest.Lineage(t.Context(), evm, 1000))
	node := faultnode.New(t, evm.URL)
	w := &world{owner: ledger.Open(nil, config).As(nil)}
	report := must(checkpoint.List(t.Context(), w.through(node.URL), 0, 0))
	if len(report.Results) != 1000 || len(node.Requests()) > 6 {
		t.Errorf("%d checkpoints in %d requests", len(report.Results), len(node.Requests()))
	}

	// A node with a low gas cap gets smaller pages.
	node.Set(func(r faultnode.Request, next faultnode.Next) faultnode.Response {
		if call := r.Calls[0]; call.Method == "eth_call" && strings.Contains(string(call.Params[0]), strings.Repeat("0", 62)+`fa"`) {
			return faultnode.Refusal(http.StatusOK, -32000, "out of gas")
		}
		return next(r)
	})
	if report = must(checkpoint.List(t.Context(), w.through(node.URL), 0, 0)); len(report.Results) != 1000 || len(node.Requests()) < 10 {
		t.Errorf("%d checkpoints in %d requests", len(report.Results), len(node.Requests()))
	}

	// Without profile(), the contract has only Upoch's views to go by.
	node.Set(func(r faultnode.Request, next faultnode.Next) faultnode.Response {
		for _, call := range r.Calls {
			for i, param := range call.Params {
				text := strings.ReplaceAll(string(param), selector("profile()"), "ffffffff")
				call.Params[i] = json.RawMessage(strings.ReplaceAll(text, selector("getCheckpoints(uint256,uint64,uint64)"), "ffffffff"))
			}
		}
		return next(r)
	})
	report, err := checkpoint.List(t.Context(), w.through(node.URL), 0, 0)
	expect(t, err, "unverified unknown-profile")
	if last := report.Results[999].Steps; last[1].Name != "lineage" || last[1].Err != nil || len(node.Requests()) > 15 {
		t.Errorf("steps %v, after %d requests", last, len(node.Requests()))
	}
}

func TestALaggingBackendCannotUndoAPause(t *testing.T) {
	w := newWorld(t, sharedChain)
	w.commit("one")
	before, _ := w.evm.Head()
	is(t, w.guardian.Pause(t.Context()), nil)
	node := faultnode.New(t, w.evm.URL)
	workflow := w.through(node.URL)
	must(workflow.Status(t.Context()))

	node.Set(faultnode.First(2, faultnode.Behind(before)))
	if !must(workflow.Status(t.Context())).Paused {
		t.Error("an older answer was believed")
	}
	node.Set(faultnode.Behind(before))
	_, err := workflow.Status(t.Context())
	expect(t, err, "unverified node-behind")
}

// On Arbitrum's rollups a receipt names the rollup's block, and a contract sees the parent chain's, which is far lower.
func TestBlockNumbersThatContractsDoNotSee(t *testing.T) {
	w := newWorld(t, sharedChain)
	node := faultnode.New(t, w.evm.URL, faultnode.Edit("eth_call", func(c faultnode.Call, a *faultnode.Answer) {
		if block, _ := w.evm.Head(); strings.Contains(string(c.Params[0]), selector("getBlockNumber()")) {
			word := func(n uint64) string { return fmt.Sprintf("%064x%064x", 32, n) }
			a.Result = json.RawMessage(strings.Replace(string(a.Result), word(block), word(1), 1))
		}
	}))
	w.executor = w.through(node.URL).As(anchorer.NewWallet(w.evm.Reader(), anchorer.Key(w.executorKey.Key)))
	w.commit("one")
	w.commit("two")
	expect(t, w.verify(w.executor), "verified")
}

func TestANodeThatHangsOrNeverEnds(t *testing.T) {
	w := newWorld(t, sharedChain)
	w.commit("one")
	node := faultnode.New(t, w.evm.URL)
	for _, method := range []string{"eth_call", "eth_getBlockByNumber", "eth_getLogs"} {
		node.Set(faultnode.On(method, faultnode.Endless()))
		if method != "eth_getLogs" { // which would be halved down to one block first
			is(t, w.verify(w.through(node.URL)), proof.Unverified)
		}

		others := goleak.IgnoreCurrent()
		ctx, cancel := context.WithCancel(t.Context())
		node.Set(faultnode.On(method, func(r faultnode.Request, next faultnode.Next) faultnode.Response {
			cancel()
			return faultnode.Hang()(r, next)
		}))
		_, err := checkpoint.NewVerifier(w.through(node.URL), w.storage).Verify(ctx, checkpoint.Options{})
		expect(t, err, "unverified cancelled")
		goleak.VerifyNone(t, others, goleak.IgnoreAnyFunction("net/http.(*conn).serve"), goleak.IgnoreAnyFunction("net/http.(*connReader).backgroundRead"),
			goleak.IgnoreAnyFunction("net/http.(*persistConn).readLoop"), goleak.IgnoreAnyFunction("net/http.(*persistConn).writeLoop"))
	}
}
