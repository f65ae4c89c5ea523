package record

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/anchorlog/anchorlog/chain"
)

// A call is one item of a SESSION's trace.
type call struct {
	Tool string `json:"tool"`
	Args any    `json:"args"`
	At   string `json:"at"`
	OK   bool   `json:"ok"`
	Saw  string `json:"saw"`
}

// Tool wraps a tool so that each call's arguments, and its answer or error, are kept in the session of the
// call's context. Wrap a tool once and use it in any number of sessions. A call that cannot be recorded is not
// made: it returns [ErrNoSession] or [ErrSessionFull].
//
// A string or a []byte is kept as text, and any other value as encoding/json writes it. The caller gets the
// tool's own answer, with nothing redacted.
func Tool[Args, Answer any](name string, tool func(context.Context, Args) (Answer, error)) func(context.Context, Args) (Answer, error) {
	return func(ctx context.Context, args Args) (answer Answer, err error) {
		done, err := From(ctx).Call(name, args)
		if err != nil {
			return answer, err
		}
		err = errors.New("the tool panicked")
		defer func() { done(answer, err) }()
		return tool(ctx, args)
	}
}

// Call records the start of a tool call, for a tool that [Tool] does not fit or a framework that has hooks.
// Call done with the outcome. A call that is not done by the commit is recorded as failed.
func (s *Session) Call(name string, args any) (done func(answer any, err error), err error) {
	if s == nil {
		return nil, ErrNoSession
	}
	clean := s.recorder.clean
	started := call{
		Tool: cut(clean.text("tool", name), leastRoom), Saw: "[the call had not returned]",
		At: time.Now().UTC().Format("2006-01-02T15:04:05.000000-07:00"),
	}
	text := clean.text("args", asText(args)) // now, since the tool may change its arguments
	value := asValue(text)

	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed != nil:
		return nil, ErrNoSession
	case len(s.calls) == maxCalls:
		return nil, ErrSessionFull
	}
	kept := s.fit(text)
	if started.Args = kept; value != nil && kept == text {
		started.Args = value
	}
	place := len(s.calls)
	s.calls = append(s.calls, started)

	return func(answer any, err error) {
		saw := outcome(clean, answer, err)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.calls[place].OK, s.calls[place].Saw = err == nil, s.fit(saw)
	}, nil
}

// outcome is what the agent saw of a call. A failed tool's text, such as a command's output, goes with its error.
// The two are cleaned apart: joined, neither would be read as JSON.
func outcome(clean redactor, answer any, err error) string {
	if err == nil {
		return clean.text("saw", asText(answer))
	}
	saw := clean.text("saw", message(err))
	switch answer.(type) {
	case string, []byte:
		if text := asText(answer); text != "" {
			saw += "\n" + clean.text("saw", text)
		}
	}
	return saw
}

// message is an error's text. A nil pointer in an error, whose method panics, must not cost the record.
func message(err error) (text string) {
	defer func() {
		if recover() != nil {
			text = fmt.Sprintf("[a %T that has no text]", err)
		}
	}()
	return err.Error()
}

// fit gives a text up to half of the room that is left, so that no answer can crowd out all later ones.
func (s *Session) fit(text string) string {
	text = cut(text, max(s.room/2, leastRoom))
	s.room -= writtenSize(text)
	return text
}

// asValue returns arguments as the JSON that they spell, or nil if they must stay text.
func asValue(text string) jsontext.Value {
	const open, end = "[[[", "]]]" // as deep as they will lie in the body
	if !isContainer(text) {
		return nil
	}
	nested, err := chain.Canonical(jsontext.Value(open + text + end))
	if err != nil {
		return nil
	}
	return nested[len(open) : len(nested)-len(end)]
}

// asText spells a tool's value as a framework would for its model. It never prints a value with %v,
// which would show the unexported fields where clients keep their credentials.
func asText(value any) (spelt string) {
	switch value := value.(type) {
	case string:
		return value
	case []byte:
		return string(value)
	case json.RawMessage:
		return string(value)
	case jsontext.Value:
		return string(value)
	}
	spelt = fmt.Sprintf("[a %T that has no JSON form]", value)
	defer func() { _ = recover() }() // a value's own MarshalJSON may panic, after the tool has had its effect
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return spelt
	}
	return strings.TrimSuffix(text.String(), "\n")
}
