package e2e_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/arc/internal/rpc"
	"github.com/anchorlog/anchorlog/chain"
	fault "github.com/anchorlog/anchorlog/internal/faultnode"
	"github.com/anchorlog/anchorlog/proof"
)

func client(urls ...string) *rpc.Client {
	return (*rpc.Client)(must(arc.Dial(arc.Config{Timeout: 15 * time.Second}, urls...)))
}

func code(err error) string {
	if err == nil {
		return ""
	}
	return proof.Classify(err).Code
}

func TestHistory(t *testing.T) {
	c := arctest.New(t, arctest.Config{})
	shop := must(c.NewShop())
	var txs []rpc.Hash
	for i := range 12 {
		txs = append(txs, rpc.Hash(must(c.Pay(c.Agent, shop, [32]byte{byte(i)}, chain.Address{0xee}, 1)).TxHash))
	}
	head, _ := c.Head()
	byAgent := rpc.Hash(slices.Concat(make([]byte, 12), c.Agent.Address[:]))
	payments := func(urls ...string) (got []rpc.Hash, err error) {
		filter := rpc.Filter{Address: shop, Topics: [][]rpc.Hash{nil, nil, nil, {byAgent}}, To: rpc.Quantity(head)}
		err = client(urls...).Logs(t.Context(), filter, func(_ uint64, logs []rpc.Log) error {
			for _, log := range logs {
				got = append(got, log.Tx)
			}
			return nil
		})
		return got, err
	}
	edit := func(change func([]json.RawMessage) any) fault.Rule {
		return fault.Edit("eth_getLogs", func(_ fault.Call, a *fault.Answer) {
			var logs []json.RawMessage
			_ = json.Unmarshal(a.Result, &logs)
			a.Set(change(logs))
		})
	}
	over3 := func(code int, message string) fault.Rule {
		return fault.Edit("eth_getLogs", func(c fault.Call, a *fault.Answer) {
			if from, to := c.LogRange(); to-from >= 3 {
				a.Fail(code, message)
			}
		})
	}
	for name, test := range map[string]struct {
		rule fault.Rule
		code string
	}{
		"few blocks":      {rule: fault.LogLimits(3, 100)},
		"few results":     {rule: fault.LogLimits(100, 2)},
		"a stated range":  {rule: over3(-32600, "Query exceeds max block range of 3")},
		"-32005 for logs": {rule: over3(-32005, "query returned more than 10000 results")},
		"out of order":    {rule: edit(func(logs []json.RawMessage) any { slices.Reverse(logs); return logs })},
		"one block fails": {fault.LogLimits(100, 0), "node-limit"},
		"pruned":          {fault.Pruned(5), "history-pruned"},
		"null":            {edit(func([]json.RawMessage) any { return nil }), "node-bad-answer"},
		"a foreign log":   {edit(func([]json.RawMessage) any { return []any{struct{}{}} }), "node-bad-answer"},
		"a log twice":     {edit(func(logs []json.RawMessage) any { return append(logs, logs[0]) }), "node-bad-answer"},
		"one left out":    {edit(func(logs []json.RawMessage) any { return logs[1:] }), "nodes-disagree"},
	} {
		got, err := payments(fault.New(t, c.URL, test.rule).URL, c.URL)
		if code(err) != test.code || err == nil && !slices.Equal(got, txs) {
			t.Errorf("%s: %d payments, %v; want %q", name, len(got), err, test.code)
		}
	}

	t.Run("windows", func(t *testing.T) {
		proxy := fault.New(t, c.URL, fault.LogLimits(10_000, 1), edit(func([]json.RawMessage) any { return []any{} }))
		var visited []uint64
		filter := rpc.Filter{From: 5, To: 70_005}
		check(t, client(proxy.URL).Logs(t.Context(), filter, func(through uint64, _ []rpc.Log) error {
			visited = append(visited, through)
			return nil
		}))
		if want := []uint64{10_004, 20_004, 30_004, 40_004, 50_004, 60_004, 70_004, 70_005}; !slices.Equal(visited, want) || len(proxy.Calls("eth_getLogs")) != len(want) {
			t.Errorf("visited %v in %d calls, want %v", visited, len(proxy.Calls("eth_getLogs")), want)
		}
		ctx, cancel := context.WithCancel(t.Context())
		filter.To = 1 << 60
		if err := client(proxy.URL).Logs(ctx, filter, func(uint64, []rpc.Log) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
			t.Errorf("after cancelling: %v", err)
		}
	})

	t.Run("receipts", func(t *testing.T) {
		node := must(client(fault.New(t, c.URL, fault.Pruned(head)).URL).First(t.Context()))
		if r := must(node.Receipt(t.Context(), txs[11])); !r.Succeeded() || len(r.Logs) != 1 || r.From != c.Agent.Address || uint64(r.Block) != head {
			t.Errorf("receipt %+v", r)
		}
		for _, tx := range []rpc.Hash{txs[0], {1}} {
			if r, err := node.Receipt(t.Context(), tx); r != nil || err != nil {
				t.Errorf("of a pruned or unknown transaction: %v, %v", r, err)
			}
		}
		if _, err := node.Block(t.Context(), head+1); code(err) != "node-behind" {
			t.Errorf("a block past the head: %v", err)
		}
	})
}
