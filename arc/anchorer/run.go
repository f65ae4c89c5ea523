package anchorer

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/anchorlog/anchorlog/arc/internal/rpc"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/proof"
)

// Schedule says when [Anchorer.Run] anchors. The zero value is embco's cadence: new entries are anchored at once
// if one moves money or the shop has no anchor yet, and otherwise when the last anchor is a day old.
type Schedule struct {
	// Urgent picks the entries that are anchored at once. The default is [MovesMoney].
	Urgent func(chain.Record) bool
	// MaxAge is how old the last anchor may get while other entries wait. The default is 24 hours.
	MaxAge time.Duration
	// Poll is how often the journal is looked at. The default is 2 seconds. The node is asked only
	// when entries are due, and on every 30th look.
	Poll time.Duration
}

// MovesMoney reports whether a record is a PAYMENT, or a SESSION that lists funds_moved.
func MovesMoney(r chain.Record) bool {
	var session struct {
		FundsMoved []any `json:"funds_moved"`
	}
	return r.Kind == "PAYMENT" || r.Kind == "SESSION" && json.Unmarshal([]byte(r.Body), &session) == nil && len(session.FundsMoved) > 0
}

// refresh is the number of polls between two reads of the chain, and the most between two tries after a failure.
const refresh = 30

// needsPerson lists the unverified failures that waiting does not mend.
var needsPerson = []string{"journal-behind", "not-agent", "wrong-chain", "unknown-chain", "no-contract", "wrong-contract"}

// Run anchors on the schedule until ctx ends, and then returns ctx's error. It calls report, if not nil, with each new anchor,
// and with each failure that may pass, such as a node that is down or an empty wallet. It returns a failure that will not:
// a journal that is damaged or does not extend the last anchor, or the wrong key, shop or chain.
func (a *Anchorer) Run(ctx context.Context, schedule Schedule, report func(Result, error)) error {
	if schedule.Urgent == nil {
		schedule.Urgent = MovesMoney
	}
	if schedule.MaxAge <= 0 {
		schedule.MaxAge = 24 * time.Hour
	}
	if schedule.Poll <= 0 {
		schedule.Poll = 2 * time.Second
	}
	w := watch{Anchorer: a, Schedule: schedule}
	for polls := 1; ; {
		result, err := w.step(ctx)
		switch {
		case ctx.Err() != nil:
			return proof.Classify(ctx.Err())
		case err == nil:
			polls = 1
		case proof.VerdictOf(err) != proof.Unverified, slices.Contains(needsPerson, proof.Classify(err).Code),
			errors.Is(err, store.ErrDamaged), errors.Is(err, store.ErrUnsupported):
			return err
		default:
			polls, w.readAt = min(2*polls, refresh), time.Time{}
		}
		if report != nil && (err != nil || result.Anchor.Number != 0) {
			report(result, err)
		}
		if err := rpc.Sleep(ctx, time.Duration(polls)*schedule.Poll); err != nil {
			return err
		}
	}
}

// watch remembers between polls what need not be read again. Only Anchor decides what is safe to send.
type watch struct {
	*Anchorer
	Schedule
	state
	readAt  time.Time // when state was read
	scanned uint64    // entries up to here were shown to Urgent
	urgent  uint64    // the number of the newest urgent entry
}

// step anchors if that is due, and otherwise returns zeros.
func (w *watch) step(ctx context.Context) (Result, error) {
	if time.Since(w.readAt) >= refresh*w.Poll {
		s, err := w.read(ctx, func(tip proof.Tip) bool { return tip.Count >= w.last.Number })
		if err != nil {
			return Result{}, err
		}
		if s.last != w.last { // at the start too, so that the wrong journal or key is reported before an entry depends on it
			if s, _, err = w.look(ctx, s.last.Number); err != nil {
				return Result{}, err
			}
		}
		if _, err := w.authorized(ctx); err != nil {
			return Result{}, err
		}
		w.state, w.readAt = s, time.Now()
	}
	journal, err := w.snapshot(ctx)
	if err != nil || journal.Size() == w.last.Size {
		return Result{}, err
	}
	if from := max(min(w.scanned, journal.Size()), w.last.Size) + 1; from <= journal.Size() {
		for record, err := range journal.Entries(ctx, chain.Query{From: from}) {
			if err != nil {
				return Result{}, proof.Classify(err)
			}
			if w.Urgent(record) {
				w.urgent = record.Number
			}
		}
	}
	w.scanned = journal.Size()
	// The age is by the chain's clock, which stamped the anchor. With no anchor it is centuries.
	age := w.tip.Time.Add(time.Since(w.readAt)).Sub(w.last.Time)
	if w.urgent <= w.last.Size && age < w.MaxAge && journal.Size() > w.last.Size {
		return Result{}, nil
	}
	result, err := w.Anchor(ctx)
	if err != nil {
		return Result{}, err
	}
	w.last, w.tip.Time, w.readAt, w.urgent = result.Anchor, result.Anchor.Time, time.Now(), 0
	return result, nil
}
