// Package arc_test tests the reader on a real EVM, behind a proxy that answers as Arc's gateways do.
package arc_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// shopOf names the shop that has n anchors on the shared chains.
func shopOf(n int) chain.Address { return chain.Address{0x5c, byte(n >> 8), byte(n)} }

func anchorsOf(n int) []proof.Anchor {
	anchors := make([]proof.Anchor, n)
	for i := range anchors {
		head := merkle.Head{Size: uint64(3*i + 1), Root: merkle.LeafHash([]byte{byte(i >> 8), byte(i)})}
		anchors[i] = proof.Anchor{Head: head, Number: uint64(i + 1), Time: time.Unix(1_790_000_000+int64(i), 0).UTC()}
	}
	return anchors
}

func shared(config arctest.Config, counts ...int) func() *arctest.Chain {
	return sync.OnceValue(func() *arctest.Chain {
		config.Shops = proof.FixedSource{}
		for _, n := range counts {
			config.Shops[shopOf(n)] = anchorsOf(n)
		}
		return must(arctest.Start(config))
	})
}

var (
	testnet = shared(arctest.Config{}, 0, 1, 100, 120, 121, 300, 2000, 20000)
	bare    = shared(arctest.Config{NoMulticall: true}, 0, 1, 100, 120, 121, 300)
)

func dial(urls ...string) *arc.Reader { return must(arc.Dial(arc.Config{}, urls...)) }

// hurried is for tests that sit through retries. Its timeout makes those waits short, but ends no request,
// which a busy machine could hold up for as long.
func hurried(timeout time.Duration, urls ...string) *arc.Reader {
	var nodes []arc.Caller
	for _, url := range urls {
		nodes = append(nodes, untimed(url))
	}
	return arc.NewReader(arc.Config{Timeout: timeout}, nodes...)
}

type untimed string

func (url untimed) Post(_ context.Context, request []byte) (int, io.ReadCloser, error) {
	response, err := http.Post(string(url), "application/json", bytes.NewReader(request))
	if err != nil {
		return 0, nil, err
	}
	return response.StatusCode, response.Body, nil
}

func readAll(t *testing.T, reader *arc.Reader, n int) {
	t.Helper()
	got, _, err := proof.NewVerifier(reader, shopOf(n)).Anchors(t.Context())
	if err != nil || len(got) != n {
		t.Fatalf("read %d of %d anchors: %v", len(got), n, err)
	}
	for i, want := range anchorsOf(n) {
		if got[i] != want {
			t.Fatalf("read %+v, want %+v", got[i], want)
		}
	}
}

func wantUnverified(t *testing.T, err error, code string) {
	t.Helper()
	if fault := proof.Classify(err); fault == nil || fault.Verdict != proof.Unverified || fault.Code != code {
		t.Fatalf("got %#v, want unverified %s", fault, code)
	}
}
