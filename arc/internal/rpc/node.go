package rpc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/semaphore"

	"github.com/anchorlog/anchorlog/proof"
)

const (
	// MaxAnswer is the most that is read of one answer.
	MaxAnswer = 16 << 20
	// Parallel is how many requests a node gets at once, until it throttles one.
	Parallel = 5
	// calm is how long requests stay serial after a throttle. Arc's gateways refuse bursts, and pass serial calls.
	calm = time.Minute
)

// Node is one node, with what has been learnt of its limits. It is safe for concurrent use.
type Node struct {
	caller  Caller
	name    string
	timeout time.Duration

	gate        *semaphore.Weighted
	servedAt    atomic.Pointer[time.Time]
	throttledAt atomic.Pointer[time.Time]
	noMulticall atomic.Bool
	batchCalls  limit // in a JSON-RPC batch
	inputBytes  limit // of a Multicall3 call
	logBlocks   limit // in an eth_getLogs
}

func newNode(caller Caller, name string, timeout time.Duration) *Node {
	n := &Node{caller: caller, name: name, timeout: timeout, gate: semaphore.NewWeighted(Parallel)}
	n.batchCalls.Store(100)
	n.inputBytes.Store(120 * 256) // 120 calls of anchorAt, which in hex stay under a request limit of 64 KiB
	n.logBlocks.Store(logWindow)
	return n
}

// String names the node without the secrets in its URL.
func (n *Node) String() string { return n.name }

// limit is a size that only shrinks, down to 1.
type limit struct{ atomic.Int64 }

func (l *limit) get() int { return int(l.Load()) }

func (l *limit) lower(to int) {
	for old := l.Load(); old > int64(to) && !l.CompareAndSwap(old, int64(max(to, 1))); {
		old = l.Load()
	}
}

type request struct {
	Version string `json:"jsonrpc"`
	ID      int    `json:"id"`
	Method  string `json:"method"`
	Params  []any  `json:"params"`
}

// outcome is the result of one request, or its error.
type outcome struct {
	result jsontext.Value
	err    error
}

// Call makes one JSON-RPC call, retrying what is worth it, and decodes its result.
func (n *Node) Call(ctx context.Context, result any, method string, params ...any) error {
	outcomes, err := n.batch(ctx, []request{{Method: method, Params: params}})
	if err != nil {
		return err
	}
	return n.decode(outcomes[0], result, method)
}

func (n *Node) decode(o outcome, result any, method string) error {
	if o.err == nil && json.Unmarshal(o.result, result) != nil {
		return n.BadAnswer("a result that %s cannot have", method)
	}
	return o.err
}

// batch gets every request answered, in as few round trips as the node allows. An outcome's only error is a revert.
func (n *Node) batch(ctx context.Context, requests []request) ([]outcome, error) {
	outcomes := make([]outcome, len(requests))
	open := requests
	for i := range open {
		open[i].Version, open[i].ID = "2.0", i
	}
	var unanswered bool
	for wait := newPatience(n.timeout); len(open) > 0; {
		sent := open[:min(len(open), n.batchCalls.get())]
		got, err := n.exchange(ctx, sent)
		failed := sent
		if err == nil {
			failed = nil
			for i, o := range got {
				if o.err == nil || CauseOf(o.err) == Reverted {
					outcomes[sent[i].ID] = o
				} else {
					failed, err = append(failed, sent[i]), o.err
				}
			}
			open = open[len(sent)-len(failed):]
			copy(open, failed)
		}
		cause := CauseOf(err)
		if r, ok := errors.AsType[*Refusal](err); ok {
			r.Repeated, unanswered = unanswered, unanswered || cause == Unreachable
		}
		if cause == Throttled {
			n.throttledAt.Store(new(time.Now()))
			wait.extend(n.servedAt.Load())
		}
		switch {
		case len(failed) < len(sent):
			n.servedAt.Store(new(time.Now()))
			wait = newPatience(n.timeout)
			if cause == Throttled { // each item counted against the limit
				n.batchCalls.lower(max(len(sent)-len(failed), len(sent)/2))
			}
		case cause == TooLarge && len(sent) > 1:
			n.batchCalls.lower(smallerBatch(len(sent)))
		default:
			if err := wait.again(ctx, cause, err); err != nil {
				return nil, err
			}
		}
	}
	return outcomes, nil
}

// smallerBatch goes straight to 10, the limit of some of Arc's gateways.
func smallerBatch(refused int) int {
	if refused > 10 {
		return 10
	}
	return refused / 2
}

// exchange makes one round trip, and returns an outcome for each request.
func (n *Node) exchange(ctx context.Context, requests []request) ([]outcome, error) {
	var message any = requests
	if len(requests) == 1 {
		message = requests[0]
	}
	body, err := json.Marshal(message)
	if err != nil {
		return nil, proof.Classify(err)
	}
	status, answer, err := n.post(ctx, body)
	if err != nil {
		return nil, err
	}
	return n.parse(requests, status, answer)
}

func (n *Node) post(ctx context.Context, body []byte) (status int, answer []byte, err error) {
	weight := int64(1)
	for {
		if err := n.gate.Acquire(ctx, weight); err != nil {
			return 0, nil, proof.Classify(err)
		}
		if at := n.throttledAt.Load(); weight == Parallel || at == nil || time.Since(*at) > calm {
			break
		}
		n.gate.Release(weight)
		weight = Parallel
	}
	defer n.gate.Release(weight)

	bounded, cancel := context.WithTimeout(ctx, n.timeout)
	defer cancel()
	status, stream, err := n.caller.Post(bounded, body)
	if err == nil {
		answer, err = io.ReadAll(io.LimitReader(stream, MaxAnswer+1))
		stream.Close()
	}
	switch {
	case ctx.Err() != nil:
		err = proof.Classify(ctx.Err())
	case err != nil && bounded.Err() != nil:
		err = proof.Unverified.Errorf("node-timeout", "%s did not answer within %s", n, n.timeout)
	case err != nil:
		err = n.refused(&Refusal{Cause: Unreachable, Message: err.Error()})
	case len(answer) > MaxAnswer:
		err = n.refused(&Refusal{Cause: TooLarge, Message: fmt.Sprintf("an answer of over %d MiB", MaxAnswer>>20)})
	}
	return status, answer, err
}

type response struct {
	ID     *int           `json:"id"`
	Result jsontext.Value `json:"result"`
	Error  *struct {
		Code    int            `json:"code"`
		Message string         `json:"message"`
		Data    jsontext.Value `json:"data"`
	} `json:"error"`
}

func (r response) refusal(status int) *Refusal {
	refusal := &Refusal{Status: status}
	if r.Error != nil {
		refusal.Code, refusal.Message = r.Error.Code, r.Error.Message
		_ = json.Unmarshal(r.Error.Data, (*Bytes)(&refusal.Data)) // only a revert's data is hex
	}
	return refusal
}

// parse matches an answer's items to the requests by id: a batch may come back in any order.
func (n *Node) parse(requests []request, status int, answer []byte) ([]outcome, error) {
	responses, err := readResponses(answer, len(requests))
	if len(responses) == 1 && responses[0].Error != nil { // about the request as a whole
		r := responses[0].refusal(status)
		if len(requests) > 1 && r.Code == -32600 && r.diagnose() == Other {
			r.Cause = TooLarge // "invalid request": too long a batch, or a node that takes none
		}
		if len(requests) == 1 {
			return []outcome{{err: n.refused(r)}}, nil
		}
		return nil, n.refused(r)
	}
	if status != 200 {
		return nil, n.refused(&Refusal{Status: status})
	}
	if err != nil {
		return nil, n.BadAnswer("something that is not JSON-RPC")
	}
	byID := make(map[int]response, len(responses))
	for _, r := range responses {
		if r.ID != nil {
			byID[*r.ID] = r
		}
	}
	outcomes := make([]outcome, len(requests))
	for i, request := range requests {
		switch r := byID[request.ID]; {
		case r.Error != nil:
			outcomes[i].err = n.refused(r.refusal(status))
		case r.Result == nil:
			return nil, n.BadAnswer("no result for a request")
		default:
			outcomes[i].result = r.Result
		}
	}
	return outcomes, nil
}

// readResponses reads one response, or an array of at most so many.
func readResponses(answer []byte, most int) (responses []response, err error) {
	if jsontext.Value(answer).Kind() != '[' {
		var one response
		if err := json.Unmarshal(answer, &one); err != nil {
			return nil, err
		}
		return []response{one}, nil
	}
	return readList[response](answer, most)
}

// readList decodes an array of at most so many items. An item's struct can be far larger than its text,
// so the size of an answer alone would not bound the memory.
func readList[T any](array []byte, most int) (items []T, err error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(array))
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '[' {
		return nil, errors.New("not an array")
	}
	for decoder.PeekKind() != ']' {
		if len(items) == most {
			return nil, errors.New("too many items")
		}
		var item T
		if err := json.UnmarshalDecode(decoder, &item); err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}
