// Package record writes an agent's sessions and decisions to a journal, in the form that package decision
// proves and checks.
//
// Make a [Recorder] with [New], wrap the agent's tools with [Tool], and do each spell of work inside
// [Recorder.Run], calling [Session.Choose] for each decision. That is all that most agents need. One that
// works under rules, asks its owner or pays adds [Recorder.Check], [Recorder.Answer] and [Recorder.Pay].
//
// An anchored entry cannot be erased, so secrets are removed before anything is written: see [Options].
package record

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
)

// Errors that callers can tell apart with [errors.Is].
var (
	// ErrInvalid means that a value cannot be recorded as it is. Nothing was recorded.
	ErrInvalid = errors.New("cannot be recorded")
	// ErrNoSession means that the context has no session, or that the session has been committed.
	ErrNoSession = errors.New("no open session")
	// ErrSessionFull means that a session has 10,000 tool calls or 1,000 choices. Commit it and open another.
	ErrSessionFull = errors.New("the session is full")
)

// Options are a recorder's settings. The zero value is fine.
type Options struct {
	// Model names the agent's model in each session.
	Model string

	// Redact returns what to write in place of a text. It is given every free text, and in a tool's arguments
	// and answer every string, number and object key, with the name of the field that holds it. It is not given
	// subjects, actions, statuses, amounts or a payment's addresses and references.
	//
	// It adds to the built-in redaction, which removes the values of fields such as password and api_key,
	// Authorization headers, passwords in URLs, and tokens and keys of well-known shapes.
	// It may be called concurrently. If it panics, none of that text is written.
	Redact func(field, text string) string
}

// A Recorder writes to one journal. It is safe for concurrent use.
type Recorder struct {
	journal chain.Appender
	model   string
	clean   redactor
	lastRun atomic.Int64 // where the search for a free run number starts
}

// New returns a recorder that writes to journal: a store, or a store inside a transaction.
func New(journal chain.Appender, options Options) *Recorder {
	return &Recorder{journal: journal, model: options.Model, clean: redactor{hook: options.Redact}}
}

// grace is how long the record of what has already happened may take once its context has ended.
const grace = 5 * time.Second

func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	patient, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		select {
		case <-time.After(grace):
			cancel()
		case <-patient.Done():
		}
	})
	return patient, func() { stop(); cancel() }
}

const maxPlainSize = 1024

// plain checks a value that a MANIFEST holds unescaped, where the verifier contract reads it.
func plain(what, value string) error {
	switch {
	case len(value) > maxPlainSize:
		return fmt.Errorf("%w: the %s is %d bytes long, and the limit is %d", ErrInvalid, what, len(value), maxPlainSize)
	case !utf8.ValidString(value) || strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }):
		return fmt.Errorf("%w: the %s %q has a quote, a backslash, a control character or invalid UTF-8, "+
			"which the verifier contract cannot read", ErrInvalid, what, value)
	}
	return nil
}

func required(what, value string) error {
	if value == "" {
		return fmt.Errorf("%w: the %s is empty", ErrInvalid, what)
	}
	return plain(what, value)
}

// number checks an amount that may be absent. One that cannot be read could never be reconciled.
func number(what string, amount decision.Amount) error {
	if _, ok := amount.Rat(); !ok && amount != "" {
		return fmt.Errorf("%w: the %s %.40q is not a decimal number such as 1250.50", ErrInvalid, what, string(amount))
	}
	return plain(what, string(amount))
}

func nullIfEmpty(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func dateOrNull(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.Format(time.DateOnly)
}
