package arc

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/anchorlog/anchorlog/arc/internal/abi"
	"github.com/anchorlog/anchorlog/arc/internal/rpc"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof"
)

// cannedNode is on the testnet, and answers all else the same way.
type cannedNode struct {
	status int
	answer []byte
}

func (n cannedNode) Post(_ context.Context, request []byte) (int, io.ReadCloser, error) {
	if bytes.Contains(request, []byte("eth_chainId")) {
		return 200, io.NopCloser(strings.NewReader(`{"id":0,"result":"0x4cef52"}`)), nil
	}
	return n.status, io.NopCloser(bytes.NewReader(n.answer)), nil
}

func resultOf(data []byte) []byte { return fmt.Appendf(nil, `{"id":0,"result":"0x%x"}`, data) }

func aggregated(results ...[]byte) []byte {
	var items []abi.Value
	for _, result := range results {
		items = append(items, abi.Tuple(abi.Uint(1), abi.Bytes(result)))
	}
	return abi.Encode(abi.Array(items))
}

// readEverything requires that each reader ends, with something sound or with an unverified error that is safe to print.
func readEverything(t *testing.T, node cannedNode) {
	synctest.Test(t, func(t *testing.T) { // so that waiting to retry takes no time
		ctx, reader := t.Context(), NewReader(Config{}, node)
		check := func(sound bool, err error) {
			t.Helper()
			if err == nil && !sound {
				t.Error("an unsound result")
			}
			if fault := proof.Classify(err); fault != nil && (fault.Verdict != proof.Unverified || fault.Code == "unclassified" ||
				len(fault.Message) > 2500 || strings.ContainsFunc(fault.Message, unicode.IsControl)) {
				t.Errorf("%s %s: %q", fault.Verdict, fault.Code, fault.Message)
			}
		}
		tip, err := reader.Tip(ctx, chain.Address{1})
		check(tip.Time.Year() >= 1970 && tip.Time.Year() <= 9999, err)
		for _, indexes := range [][]uint64{{4}, {4, 5}} {
			anchors, err := reader.Anchors(ctx, chain.Address{1}, indexes)
			check(len(anchors) == len(indexes) && anchors[0].Size > 4 && anchors[0].Number == 5, err)
		}
		first, _ := reader.client().First(ctx)
		receipt, err := first.Receipt(ctx, rpc.Hash{})
		check(receipt == nil || receipt.Status != nil, err)
		block, err := first.Block(ctx, 7)
		check(block.Number == 7, err)
		check(true, reader.client().Logs(ctx, rpc.Filter{From: 5, To: 9}, func(_ uint64, logs []rpc.Log) error {
			for _, log := range logs {
				check(log.Block >= 5 && log.Block <= 9, nil)
			}
			return nil
		}))
	})
}

func FuzzNodeAnswers(f *testing.F) {
	for _, answer := range []string{
		`{"id":null,"error":{"code":-32011,"message":"request limit reached"}}`,
		`{"id":0,"error":{"code":-32602,"message":"query exceeds max results 2000, retry with the range 5-6"}}`,
		`{"id":0,"error":{"code":-32600,"message":"Query exceeds max block range of 2"}}`,
		`{"id":0,"error":{"code":3,"message":"execution reverted\u001b","data":"0x01"}}`,
		`{"id":0,"error":{"message":"header not found"}}`,
		`[{"id":1,"result":"0x"},{"id":0,"error":{"code":-32014}}]`,
		`{"id":0,"result":{"number":"0x7","timestamp":"0x1","status":"0x1","logs":[]}}`,
		`{"id":0,"result":[{"blockNumber":"0x6","topics":[],"data":"0x"}]}`,
		`{"id":0,"result":"0x"}`,
	} {
		f.Add(200, []byte(answer))
	}
	f.Add(413, []byte("<html>"))
	f.Fuzz(func(t *testing.T, status int, answer []byte) { readEverything(t, cannedNode{status, answer}) })
}

func FuzzContractAnswers(f *testing.F) {
	word, anchor := abi.Encode(abi.Uint(9)), abi.Encode(abi.Word([32]byte{1}), abi.Uint(6), abi.Uint(1_790_000_000))
	text := abi.Bytes([]byte("PAY\xff"))
	f.Add(aggregated(word, word, word))
	f.Add(aggregated(anchor, anchor))
	f.Add(anchor)
	f.Add(abi.Encode(abi.Tuple(abi.Uint(1), text, abi.Uint(1), abi.Uint(2), text, text, text, text, text, text, text, text, abi.Uint(3), abi.Uint(4))))
	f.Fuzz(func(t *testing.T, data []byte) {
		readEverything(t, cannedNode{200, resultOf(data)})
		if finding, ok := decodeFinding(data); ok && (!utf8.ValidString(fmt.Sprint(finding)) || !finding.Accepted && finding.Invoice != "") {
			t.Errorf("decoded %+v", finding)
		}
	})
}

// rationedNode answers one request a second, as Arc's public node says that it may, with as many anchors as were asked for.
type rationedNode struct{ next *atomic.Int64 }

func (n rationedNode) Post(ctx context.Context, request []byte) (int, io.ReadCloser, error) {
	time.Sleep(50 * time.Millisecond)
	if now := time.Now().Unix(); n.next.Swap(now) == now {
		return 429, io.NopCloser(strings.NewReader(`{"error":{"code":-32011,"message":"request limit reached"}}`)), nil
	}
	anchor := abi.Encode(abi.Word([32]byte{1}), abi.Uint(1), abi.Uint(1_790_000_000))
	anchors := slices.Repeat([][]byte{anchor}, bytes.Count(request, fmt.Appendf(nil, "%x", anchorAt)))
	return cannedNode{200, resultOf(aggregated(anchors...))}.Post(ctx, request)
}

func TestNoRequestStarvesUnderARateLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const requests = 40
		start := time.Now()
		_, err := NewReader(Config{}, rationedNode{new(atomic.Int64)}).Anchors(t.Context(), chain.Address{1}, make([]uint64, requests*120))
		if took := time.Since(start); err != nil || took > 2*requests*time.Second {
			t.Errorf("after %s: %v", took, err)
		}
	})
}

func TestNoNode(t *testing.T) {
	if _, err := NewReader(Config{}).Tip(t.Context(), chain.Address{}); proof.Classify(err).Code != "no-node" {
		t.Error(err)
	}
}

func TestVerifierURL(t *testing.T) {
	const want = "https://explorer.arc.io/address/0x69e31af302ee222204aa78099d39a2956f5c95d6?tab=read_contract"
	if got := Mainnet().VerifierURL(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := (Network{Verifier: chain.Address{1}}).VerifierURL(); got != "" {
		t.Errorf("with no explorer: %s", got)
	}
}
