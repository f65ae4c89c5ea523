package arweave

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/anchorlog/anchorlog/proof/checkpoint/internal/web"
)

// fixedSigner signs nothing. internal/e2e/checkpoint has another implementation check real signatures.
type fixedSigner struct{ key, signature []byte }

func (s fixedSigner) PublicKey() []byte                                   { return s.key }
func (s fixedSigner) SignMessage(context.Context, []byte) ([]byte, error) { return s.signature, nil }

var signer = fixedSigner{bytes.Repeat([]byte{4}, 65), bytes.Repeat([]byte{27}, 65)}

func TestPutSucceedsOnlyWithAReceipt(t *testing.T) {
	_, id, _ := signItem(t.Context(), signer, 0, nil)
	receipt := `{"id":"` + id + `"}`
	for _, test := range []struct {
		signer     Signer
		status     int
		body, want string
	}{
		{signer, 200, receipt, scheme + id},
		{signer, 200, `{"id":"another"}`, "no receipt"},
		{signer, 200, "<html>", "no receipt"},
		{signer, 202, "", "HTTP 202"},
		{signer, 402, "", "balance"},
		{fixedSigner{signer.key[:33], signer.signature}, 200, receipt, "uncompressed"},
		{fixedSigner{signer.key, make([]byte, 65)}, 200, receipt, "27 or 28"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(test.status)
			fmt.Fprint(w, test.body)
		}))
		s, _ := New(Config{Gateway: server.URL, Bundler: server.URL, Signer: test.signer})
		locator, err := s.Put(t.Context(), strings.NewReader("object"))
		if got := fmt.Sprint(locator, err); !strings.Contains(got, test.want) || (err == nil) == (locator == "") {
			t.Errorf("got %s, want %s", got, test.want)
		}
		server.Close()
	}
}

type cancelling context.CancelFunc

func (cancel cancelling) Read(b []byte) (int, error) {
	cancel()
	return len(b), nil
}

func TestCancellingStopsAnEndlessPut(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	ctx, cancel := context.WithCancel(t.Context())
	s, _ := New(Config{Gateway: server.URL, Bundler: server.URL, Signer: signer})
	if _, err := s.Put(ctx, cancelling(cancel)); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
}

// No locator leads anywhere but to one object on the gateway, and no answer passes for another item's receipt.
func FuzzLocatorsAndAnswers(f *testing.F) {
	id := strings.Repeat("a", 43)
	for _, seed := range []string{scheme + id, scheme + id + "/../../graphql", scheme + id + "\n", scheme + "../" + id[3:], id, `{"id":"` + id + `"}`} {
		f.Add(seed)
	}
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.RequestURI) }))
	defer gateway.Close()
	s, _ := New(Config{Gateway: gateway.URL})
	f.Fuzz(func(t *testing.T, text string) {
		answer := web.Answer{Status: 200, Body: []byte(text)}
		if checkReceipt(answer, id) == nil && checkReceipt(answer, "b"+id[1:]) == nil {
			t.Fatal("one receipt served for two items")
		}
		body, err := s.Get(t.Context(), text)
		if errors.Is(err, errors.ErrUnsupported) {
			return
		}
		if err != nil {
			t.Fatal(err)
		}
		defer body.Close()
		asked, _ := io.ReadAll(body)
		if id := text[len(scheme):]; string(asked) != "/raw/"+id || url.QueryEscape(id) != id || strings.Contains(id, ".") {
			t.Fatalf("%q asked for %s", text, asked)
		}
	})
}
