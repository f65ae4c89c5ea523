package faultnode

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// Refusal is one error for a whole request.
func Refusal(status, code int, message string) Response {
	return Response{Status: status, Answers: []Answer{{Version: "2.0", Error: &Error{Code: code, Message: message}}}}
}

// Refuse refuses every request.
func Refuse(status, code int, message string) Rule {
	return func(Request, Next) Response { return Refusal(status, code, message) }
}

// Throttle refuses every request as Arc's public node does in a burst. Combine it with [First] or [Every].
func Throttle() Rule { return Refuse(http.StatusTooManyRequests, -32011, "request limit reached") }

// Raw leaves every request to a handler.
func Raw(handler http.HandlerFunc) Rule {
	return func(Request, Next) Response { return Response{Raw: handler} }
}

// Hang never answers.
func Hang() Rule {
	return Raw(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
}

// Endless answers with a string that never ends.
func Endless() Rule {
	return Raw(func(w http.ResponseWriter, _ *http.Request) {
		_, err := w.Write([]byte(`{"jsonrpc":"2.0","id":0,"result":"0x`))
		for zeros := bytes.Repeat([]byte("0"), 1<<16); err == nil; {
			_, err = w.Write(zeros)
		}
	})
}

// Drop passes a request on, then cuts the connection instead of answering.
func Drop() Rule {
	return func(r Request, next Next) Response {
		next(r)
		return Response{Raw: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }}
	}
}

// Delay holds every request back.
func Delay(d time.Duration) Rule {
	return func(r Request, next Next) Response {
		select {
		case <-time.After(d):
		case <-r.Context.Done():
		}
		return next(r)
	}
}

// When applies a rule to the requests that meet a condition.
func When(condition func(Request) bool, rule Rule) Rule {
	return func(r Request, next Next) Response {
		if condition(r) {
			return rule(r, next)
		}
		return next(r)
	}
}

// On applies a rule to the requests that call a method.
func On(method string, rule Rule) Rule {
	return When(func(r Request) bool {
		return slices.ContainsFunc(r.Calls, func(c Call) bool { return c.Method == method })
	}, rule)
}

// First applies a rule to the first n requests that reach it.
func First(n int, rule Rule) Rule {
	var count atomic.Int64
	return When(func(Request) bool { return count.Add(1) <= int64(n) }, rule)
}

// Every applies a rule to every nth request that reaches it.
func Every(n int, rule Rule) Rule {
	var count atomic.Int64
	return When(func(Request) bool { return count.Add(1)%int64(n) == 0 }, rule)
}

// Serial throttles a request that arrives while another is being served.
func Serial() Rule {
	var busy atomic.Bool
	return func(r Request, next Next) Response {
		if !busy.CompareAndSwap(false, true) {
			return Throttle()(r, next)
		}
		defer busy.Store(false)
		return next(r)
	}
}

// MaxBody refuses a request of more than size bytes with HTTP 413.
func MaxBody(size int) Rule {
	return When(func(r Request) bool { return r.Size > size }, Raw(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "<html>Payload Too Large</html>", http.StatusRequestEntityTooLarge)
	}))
}

// MaxBatch applies a refusal to a batch of more than n calls.
func MaxBatch(n int, refusal Rule) Rule {
	return When(func(r Request) bool { return len(r.Calls) > n }, refusal)
}

// Edit lets a function change the node's answer to each call of a method.
func Edit(method string, edit func(Call, *Answer)) Rule {
	return func(r Request, next Next) Response {
		response := next(r)
		for i := range response.Answers {
			answer := &response.Answers[i]
			for _, call := range r.Calls {
				if call.Method == method && bytes.Equal(call.ID, answer.ID) {
					edit(call, answer)
				}
			}
		}
		return response
	}
}

// Fail replaces an answer with an error.
func (a *Answer) Fail(code int, message string) {
	a.Result, a.Error = nil, &Error{Code: code, Message: message}
}

// Set replaces an answer with a result.
func (a *Answer) Set(result any) {
	a.Result, _ = json.Marshal(result)
	a.Error = nil
}

// Behind answers as a backend that has only reached the given block.
func Behind(block uint64) Rule {
	number := fmt.Sprintf("0x%x", block)
	return func(r Request, next Next) Response {
		r.Calls = slices.Clone(r.Calls)
		for i := range r.Calls {
			params := slices.Clone(r.Calls[i].Params)
			for j, param := range params {
				if string(param) == `"latest"` {
					params[j] = json.RawMessage(strconv.Quote(number))
				}
			}
			r.Calls[i].Params = params
		}
		return Edit("eth_blockNumber", func(_ Call, a *Answer) { a.Set(number) })(r, next)
	}
}

// LogRange returns the blocks that a call of eth_getLogs names by number.
func (c Call) LogRange() (from, to uint64) {
	var filter struct{ FromBlock, ToBlock string }
	_ = json.Unmarshal(c.Params[0], &filter) // the node refuses what does not parse
	return number(filter.FromBlock), number(filter.ToBlock)
}

func number(quantity string) uint64 {
	n, _ := strconv.ParseUint(strings.TrimPrefix(quantity, "0x"), 16, 64)
	return n
}

// LogLimits refuses eth_getLogs over more than so many blocks or results, in Arc's words.
func LogLimits(blocks uint64, results int) Rule {
	return Edit("eth_getLogs", func(c Call, a *Answer) {
		from, to := c.LogRange()
		var logs []struct{ BlockNumber string }
		_ = json.Unmarshal(a.Result, &logs) // an error has no logs
		switch {
		case to >= from && to-from >= blocks:
			a.Fail(-32012, "requested range too large")
		case len(logs) > results:
			a.Fail(-32602, fmt.Sprintf("query exceeds max results %d, retry with the range %d-%d",
				results, from, max(from+1, number(logs[results].BlockNumber))-1))
		}
	})
}

// Pruned answers as a node that has dropped the logs and receipts of the blocks before first.
func Pruned(first uint64) Rule {
	logs := Edit("eth_getLogs", func(c Call, a *Answer) {
		if from, _ := c.LogRange(); from < first {
			a.Fail(4444, "pruned history unavailable")
		}
	})
	receipts := Edit("eth_getTransactionReceipt", func(_ Call, a *Answer) {
		var receipt struct{ BlockNumber string }
		if json.Unmarshal(a.Result, &receipt) == nil && number(receipt.BlockNumber) < first {
			a.Set(nil)
		}
	})
	return func(r Request, next Next) Response {
		return logs(r, func(r Request) Response { return receipts(r, next) })
	}
}
