package rpc

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/anchorlog/anchorlog/proof"
)

// Cause is why a request failed, as far as it decides what to do next.
type Cause int

// The causes.
const (
	Other       Cause = iota // asking again will not help
	Throttled                // ask again, more slowly
	Unreachable              // a lost connection or a failing gateway: ask again, briefly
	Behind                   // the backend has not reached that block: ask again, briefly
	TooLarge                 // ask for less
	TooManyLogs              // ask for fewer blocks, this once
	Pruned                   // the node no longer has that history
	Reverted                 // the contract refused
)

// Refusal is a failed request. Its message is free of the secrets in the node's URL.
type Refusal struct {
	Cause   Cause
	Status  int // HTTP's, or 0
	Code    int // JSON-RPC's, or 0
	Message string
	Data    []byte // of a revert
	// Repeated says that an earlier try got no answer, and so may have taken effect.
	Repeated bool
}

func (r *Refusal) Error() string {
	var parts []string
	if r.Status != 0 && r.Status != 200 {
		parts = append(parts, fmt.Sprintf("HTTP %d", r.Status))
	}
	if r.Code != 0 {
		parts = append(parts, fmt.Sprintf("error %d", r.Code))
	}
	if r.Message != "" {
		parts = append(parts, fmt.Sprintf("%.200q", r.Message)) // a node's words must not drive a terminal
	}
	return strings.Join(parts, ", ")
}

// CauseOf returns the cause of the Refusal that err wraps, or Other.
func CauseOf(err error) Cause {
	if r, ok := errors.AsType[*Refusal](err); ok {
		return r.Cause
	}
	return Other
}

// Repeated reports whether err wraps a Refusal of a request that may already have taken effect.
func Repeated(err error) bool {
	r, ok := errors.AsType[*Refusal](err)
	return ok && r.Repeated
}

// Says reports whether err wraps a Refusal whose message has one of these lower-case phrases.
func Says(err error, phrases ...string) bool {
	r, ok := errors.AsType[*Refusal](err)
	return ok && slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(strings.ToLower(r.Message), p) })
}

// Gateways have changed their codes, and reuse them for other causes, so the words count first. The order matters:
// a revert can quote anything, and several messages speak of a limit or a range.
var signs = []struct {
	cause           Cause
	phrases         []string
	codes, statuses []int
}{
	{Reverted, []string{"execution reverted"}, []int{3}, nil},
	{Pruned, []string{"pruned", "missing trie node", "historical state"}, []int{4444}, nil},
	{Behind, []string{"data not available", "header not found", "block not found", "unknown block", "beyond current head", "indexing is in progress"}, []int{-32014}, nil},
	{Throttled, []string{"rate limit", "request limit", "too many requests", "txpool is full"}, []int{-32011, -32005}, []int{429}},
	{TooManyLogs, []string{"max results", "returned more than", "response size"}, nil, nil},
	{TooLarge, []string{"too large", "too big", "block range", "batch", "out of gas"}, []int{-32012}, []int{413}},
	{Unreachable, []string{"relay upstream"}, nil, []int{408, 500, 502, 503, 504, 520, 521, 522, 523, 524}},
}

func (r *Refusal) diagnose() Cause {
	for _, sign := range signs {
		if Says(r, sign.phrases...) {
			return sign.cause
		}
	}
	for _, sign := range signs {
		if slices.Contains(sign.codes, r.Code) || slices.Contains(sign.statuses, r.Status) {
			return sign.cause
		}
	}
	return Other
}

// refused turns a refusal into the error that callers see.
func (n *Node) refused(r *Refusal) error {
	if r.Cause == Other {
		r.Cause = r.diagnose()
	}
	if secretive, ok := n.caller.(interface{ Redact(string) string }); ok {
		r.Message = secretive.Redact(r.Message)
	}
	switch r.Cause {
	case Throttled:
		return proof.Unverified.Errorf("node-throttled", "%s keeps refusing because of its rate limit: %w", n, r)
	case Unreachable:
		return proof.Unverified.Errorf("node-unreachable", "%s cannot be reached: %w", n, r)
	case Behind:
		return proof.Unverified.Errorf("node-behind", "%s is behind the chain: %w", n, r)
	case TooLarge, TooManyLogs:
		return proof.Unverified.Errorf("node-limit", "the request or its answer is too large for %s: %w", n, r)
	case Pruned:
		return proof.Unverified.Errorf("history-pruned", "%s no longer has that history; an archive node does: %w", n, r)
	case Reverted:
		return proof.Unverified.Errorf("call-reverted", "the contract refused the call: %w", r)
	}
	return proof.Unverified.Errorf("node-refused", "%s refused the request: %w", n, r)
}

// BadAnswer is the error for an answer that no honest node gives. The description must not quote the node.
func (n *Node) BadAnswer(format string, args ...any) error {
	return proof.Unverified.Errorf("node-bad-answer", "%s answered with %s", n, fmt.Sprintf(format, args...))
}

// Lagging is the error for an answer that lacks what the node is known to have. Under [Node.CatchUp] it is retried.
func (n *Node) Lagging(format string, args ...any) error {
	return n.refused(&Refusal{Cause: Behind, Message: fmt.Sprintf(format, args...)})
}
