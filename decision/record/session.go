package record

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/decision/internal/member"
	"github.com/anchorlog/anchorlog/proof"
)

// A Session is one spell of an agent's work. It is held in memory until it is committed, and is safe for
// concurrent use.
type Session struct {
	recorder *Recorder
	id       string
	why      string

	mu      sync.Mutex
	summary string
	calls   []call
	room    int // what is left of traceRoom
	choices []chosen
	closed  *chain.Draft // the SESSION entry, fixed by the first Commit

	committing sync.Mutex
	unprovable error // what the write found, which a retry that writes nothing must report too
}

// A Choice is what the agent decided about one subject.
type Choice struct {
	// Subject is what the decision is about: an invoice, a ticket, an order. The journal calls it the invoice.
	Subject string
	// Action is any word. Embco's are PAY_NOW, SCHEDULE, HOLD and ASK.
	Action string
	Reason string
	// Check is the rule check that the agent chose on, if there was one. It brings that check, its limits and
	// the owner's answers to it into the decision's proof.
	Check CheckID
	// PayOn is the day of a scheduled payment.
	PayOn time.Time
	// Question and Recommendation are what the agent puts to its owner.
	Question, Recommendation string
}

type chosen struct {
	id    decision.ID
	check CheckID
	agent chain.Draft
}

type sessionKey struct{}

// Run opens a session, calls work, and commits, also if work fails or panics or ctx ends. It returns the
// decisions that were recorded, and the errors of work and of the commit.
func (r *Recorder) Run(ctx context.Context, why string, work func(context.Context, *Session) error) (ids []decision.ID, err error) {
	ctx, s := r.Open(ctx, why)
	failure := errors.New("its goroutine exited")
	defer func() {
		panicked := recover()
		if panicked != nil {
			failure = fmt.Errorf("panic: %v", panicked)
			defer panic(panicked)
		}
		ids, err = s.Commit(ctx, failure)
		if failure != nil {
			err = errors.Join(failure, err)
		}
	}()
	failure = work(ctx, s)
	return nil, nil // replaced by the commit's results
}

// Open starts a session, and returns a context in which a [Tool] records to it. why says what set the agent
// to work. The caller must call [Session.Commit]; [Recorder.Run] does both.
func (r *Recorder) Open(ctx context.Context, why string) (context.Context, *Session) {
	var id [16]byte
	rand.Read(id[:])
	s := &Session{recorder: r, id: hex.EncodeToString(id[:]), why: r.clean.note("why", why), room: traceRoom}
	return context.WithValue(ctx, sessionKey{}, s), s
}

// From returns the session of a context that came from [Recorder.Run] or [Recorder.Open], or nil.
// It lets a tool choose. On nil, Choose and Call return [ErrNoSession], and Summarize does nothing.
func From(ctx context.Context) *Session {
	s, _ := ctx.Value(sessionKey{}).(*Session)
	return s
}

// ID returns the session's id, which is random.
func (s *Session) ID() string { return s.id }

// Summarize sets the agent's own account of the session, such as the model's last message.
func (s *Session) Summarize(text string) {
	if s == nil {
		return
	}
	text = s.recorder.clean.note("summary", text)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.summary = text
}

// Choose adds a decision to the session, and returns the name by which it can be paid and, once the session
// is committed and anchored, proved. A session decides each subject once.
func (s *Session) Choose(c Choice) (decision.ID, error) {
	if s == nil {
		return decision.ID{}, ErrNoSession
	}
	if err := errors.Join(required("subject", c.Subject), required("action", c.Action)); err != nil {
		return decision.ID{}, err
	}
	if c.Check != (CheckID{}) && c.Check.Subject != c.Subject {
		return decision.ID{}, fmt.Errorf("%w: a choice about %q rests on a check of %q", ErrInvalid, c.Subject, c.Check.Subject)
	}
	clean := s.recorder.clean
	reason := clean.text("reason", c.Reason)
	body := map[string]any{
		"session": s.id, "fingerprint": c.Check.Fingerprint, "choice": c.Action, "reason": cut(reason, summaryRoom),
		"pay_on": dateOrNull(c.PayOn), "question": clean.note("question", c.Question),
		"recommendation": clean.note("recommendation", c.Recommendation),
	}
	if body["reason"] != reason {
		body["full_reason"] = cut(reason, traceRoom)
	}
	id := decision.ID{Session: s.id, Invoice: c.Subject}

	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed != nil:
		return decision.ID{}, ErrNoSession
	case slices.ContainsFunc(s.choices, func(earlier chosen) bool { return earlier.id == id }):
		return decision.ID{}, fmt.Errorf("%w: the session has already decided %q", ErrInvalid, c.Subject)
	case len(s.choices) == maxChoices:
		return decision.ID{}, ErrSessionFull
	}
	s.choices = append(s.choices, chosen{id, c.Check, chain.Draft{Kind: member.KindAgent, Invoice: &c.Subject, At: time.Now().UTC(), Body: body}})
	return id, nil
}

// Commit ends the session and writes, all or nothing, its SESSION entry and an AGENT and a MANIFEST for each
// choice. failure is why the session stopped part-way, or nil. It returns the decisions that can be proved,
// and an error beside them if one is recorded without its MANIFEST or its check.
//
// Commit goes on for up to five seconds after ctx has ended, so that a cancelled session is recorded too.
// After an error it is safe to call again: the session is written once.
func (s *Session) Commit(ctx context.Context, failure error) ([]decision.ID, error) {
	session, choices := s.close(failure)
	ctx, cancel := withGrace(ctx)
	defer cancel()

	s.committing.Lock()
	defer s.committing.Unlock()
	records, err := s.recorder.journal.Write(ctx, "session "+s.id, func(batch chain.Batch) error {
		s.unprovable = nil
		written, err := batch.Add(session)
		if err != nil {
			return err
		}
		for _, c := range choices {
			if _, err := batch.Add(c.agent); err != nil {
				return err
			}
			if c.check == (CheckID{}) {
				continue
			}
			known, err := fingerprints(ctx, batch, c.check.Subject)
			if err != nil {
				return err
			}
			if !slices.Contains(known, c.check.Fingerprint) { // it was rolled back, or is in another journal
				s.unprovable = errors.Join(s.unprovable, fmt.Errorf("the decision about %q is recorded without its check, which is not in the journal", c.id.Invoice))
			}
		}
		for _, c := range choices {
			body, err := member.Manifest(ctx, s.withoutTrace(batch, written.Number), s.id, c.id.Invoice)
			if errors.As(err, new(*proof.Error)) {
				// Another writer's entry spoils this decision. The session is evidence all the same.
				s.unprovable = errors.Join(s.unprovable, fmt.Errorf("the decision about %q is recorded without a MANIFEST: %w", c.id.Invoice, err))
				continue
			}
			if err == nil {
				_, err = batch.Add(chain.Draft{Kind: member.KindManifest, Invoice: c.agent.Invoice, At: c.agent.At, Body: body})
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("record the session: %w", err)
	}
	var ids []decision.ID
	for _, record := range records {
		if record.Kind == member.KindManifest {
			ids = append(ids, decision.ID{Session: s.id, Invoice: *record.Invoice})
		}
	}
	return ids, s.unprovable
}

// withoutTrace reads the batch with the session's own body cut down to its id, which is all that a MANIFEST
// needs of it. Else each choice would parse the whole trace again.
func (s *Session) withoutTrace(batch chain.Batch, number uint64) func(context.Context, chain.Query) iter.Seq2[chain.Record, error] {
	return func(ctx context.Context, q chain.Query) iter.Seq2[chain.Record, error] {
		return func(yield func(chain.Record, error) bool) {
			for record, err := range batch.Entries(ctx, q) {
				if record.Number == number {
					record.Body = `{"id":"` + s.id + `"}`
				}
				if !yield(record, err) {
					return
				}
			}
		}
	}
}

func (s *Session) close(failure error) (chain.Draft, []chosen) {
	clean, cause := s.recorder.clean, ""
	if failure != nil {
		cause = clean.note("error", message(failure))
	}
	model := clean.note("model", s.recorder.model)

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed == nil {
		decided := make([]string, len(s.choices))
		for i, c := range s.choices {
			decided[i] = c.id.Invoice
		}
		none := []any{}
		s.closed = &chain.Draft{Kind: member.KindSession, At: time.Now().UTC(), Body: map[string]any{
			"id": s.id, "model": model, "summary": s.summary, "finished": failure == nil, "error": cause,
			"wakes":   []any{map[string]any{"kind": "start", "text": s.why, "invoice": nil, "key": ""}},
			"decided": decided, "steps": len(s.calls), "trace": slices.Clone(s.calls),
			"alarms": none, "notes": none, "usage": map[string]any{},
		}}
	}
	return *s.closed, s.choices
}
