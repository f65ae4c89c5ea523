// Package faultnode is a proxy for tests. It stands before a real node, counts what passes, and injects the faults
// that Arc's gateways show. It imports only the standard library.
package faultnode

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Call is one JSON-RPC call, alone or in a batch.
type Call struct {
	ID     json.RawMessage   `json:"id"`
	Method string            `json:"method"`
	Params []json.RawMessage `json:"params"`
}

// Request is one HTTP request. A rule may change its calls before it passes them on.
type Request struct {
	Context context.Context
	Size    int  // of the body, in bytes
	Batch   bool // whether the calls came in an array
	Calls   []Call
}

// Error is a JSON-RPC error.
type Error struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    any    `json:"data,omitempty"`
}

// Answer is what one call gets.
type Answer struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *Error          `json:"error,omitempty"`
}

// Response is what one request gets: its Answers, unless Raw writes something else.
type Response struct {
	Status  int      // 200 if zero
	Answers []Answer // one for each call, or one for a whole batch that is refused
	Raw     http.HandlerFunc
}

// Next passes a request on to the later rules, and then to the node.
type Next func(Request) Response

// Rule answers a request, by itself or through next. It may be called concurrently.
type Rule func(r Request, next Next) Response

// Proxy is a running proxy. Pages of any origin may call it.
type Proxy struct {
	URL string

	upstream string
	client   *http.Client
	mu       sync.Mutex
	rules    []Rule
	seen     []Request
}

// New starts a proxy to the node at upstream, which stops when the test ends. The first rule sees a request first.
func New(t testing.TB, upstream string, rules ...Rule) *Proxy {
	p := &Proxy{upstream: upstream, rules: rules, client: &http.Client{Transport: &http.Transport{}}}
	server := httptest.NewServer(http.HandlerFunc(p.serve))
	p.URL = server.URL
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
		p.client.CloseIdleConnections()
	})
	return p
}

// Set replaces the rules and forgets the requests so far.
func (p *Proxy) Set(rules ...Rule) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rules, p.seen = rules, nil
}

// Requests returns the requests so far, refused ones too.
func (p *Proxy) Requests() []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.seen)
}

// Calls returns the calls of a method so far.
func (p *Proxy) Calls(method string) (calls []Call) {
	for _, r := range p.Requests() {
		for _, call := range r.Calls {
			if call.Method == method {
				calls = append(calls, call)
			}
		}
	}
	return calls
}

func (p *Proxy) serve(w http.ResponseWriter, hr *http.Request) {
	w.Header().Set("Access-Control-Allow-Origin", "*")
	w.Header().Set("Access-Control-Allow-Headers", "content-type")
	if hr.Method == http.MethodOptions {
		return
	}
	body, _ := io.ReadAll(hr.Body)
	r := Request{Context: hr.Context(), Size: len(body), Batch: bytes.HasPrefix(body, []byte("["))}
	if err := json.Unmarshal(asArray(body), &r.Calls); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	p.mu.Lock()
	p.seen = append(p.seen, r)
	next := Next(p.forward)
	for _, rule := range slices.Backward(p.rules) {
		later := next
		next = func(r Request) Response { return rule(r, later) }
	}
	p.mu.Unlock()

	response := next(r)
	if response.Raw != nil {
		response.Raw(w, hr)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(max(response.Status, http.StatusOK))
	var out any = response.Answers
	if len(response.Answers) == 1 && (!r.Batch || response.Answers[0].ID == nil) {
		out = response.Answers[0]
	}
	_ = json.NewEncoder(w).Encode(out) // the client may have gone
}

func asArray(body []byte) []byte {
	if bytes.HasPrefix(body, []byte("[")) {
		return body
	}
	return slices.Concat([]byte("["), body, []byte("]"))
}

func (p *Proxy) forward(r Request) (response Response) {
	var calls []map[string]any
	for _, c := range r.Calls {
		calls = append(calls, map[string]any{"jsonrpc": "2.0", "id": c.ID, "method": c.Method, "params": c.Params})
	}
	body, _ := json.Marshal(calls)
	answer, err := p.client.Post(p.upstream, "application/json", bytes.NewReader(body))
	if err == nil {
		defer answer.Body.Close()
		err = json.NewDecoder(answer.Body).Decode(&response.Answers)
	}
	if err != nil {
		return Refusal(http.StatusBadGateway, -32603, err.Error())
	}
	return response
}
