package trail

import (
	"context"
	rawjson "encoding/json"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/anchorlog/anchorlog/proof"
)

// Inputs are what an evaluator may see of a tick. What the tick decided is withheld.
type Inputs struct {
	Account     string             `json:"account"`
	TickedAt    time.Time          `json:"ticked_at"`
	Trigger     rawjson.RawMessage `json:"trigger,omitzero"`
	LoadState   rawjson.RawMessage `json:"load_state"`
	FetchYields rawjson.RawMessage `json:"fetch_yields"`
}

// Outputs are what an evaluator decides. Propose is required, though it may be null. No CheckPolicy is the same as null.
type Outputs struct {
	Propose     rawjson.RawMessage `json:"propose"`
	CheckPolicy rawjson.RawMessage `json:"check_policy,omitzero"`
}

// An Evaluator decides one tick from its inputs alone. It is called from several goroutines at once, and must return
// when ctx ends. Its error or panic leaves that tick unverified.
type Evaluator func(ctx context.Context, in Inputs) (Outputs, error)

// Evaluators are the evaluators that the caller trusts, by evaluator_version. A record can only pick among them.
// The one under "" replays the records that give no version.
type Evaluators map[string]Evaluator

// Replay runs each tick that q selects through the evaluator of its version, in parallel, and compares propose and
// check_policy by value. A difference is a mismatch, and its Fault names the path. A tick with no evaluator, or without
// its inputs, is unverified. Chat plans, which a language model made, and policy updates that make no move
// are skipped.
// The Report is never nil.
func Replay(ctx context.Context, journal *proof.Journal, q Query, evaluators Evaluators) (*Report, error) {
	report, err := checkEach(ctx, journal, q, runtime.GOMAXPROCS(0),
		func(r *parsed) bool { return r.tick },
		func(entry Entry) error { return replay(ctx, entry, evaluators) })
	if err == nil && report.Verified == 0 {
		err = proof.Unverified.Errorf("no-ticks", "none of the %d records is a tick, so nothing was replayed", report.Skipped)
	}
	return report, err
}

func replay(ctx context.Context, entry Entry, evaluators Evaluators) error {
	r := entry.record
	for _, part := range []member{{"load_state", r.loadState}, {"fetch_yields", r.fetchYields}} {
		if isNull(part.value) {
			return proof.Unverified.Errorf("missing-inputs", "%s cannot be replayed: it has no %s", entry.name(), part.key)
		}
	}
	if r.propose == "" {
		return proof.Unverified.Errorf("missing-outputs", "%s has no propose to compare a replay with", entry.name())
	}
	evaluate := evaluators[r.version]
	if evaluate == nil {
		return proof.Unverified.Errorf("missing-evaluator", "%s needs an evaluator for version %.80q", entry.name(), r.version)
	}
	in := Inputs{Account: r.Account, TickedAt: r.Time, LoadState: []byte(r.loadState), FetchYields: []byte(r.fetchYields)}
	if r.trigger != "" {
		in.Trigger = []byte(r.trigger)
	}
	d, err := evaluate.compare(ctx, in, r)
	if err != nil {
		// Whatever verdict the evaluator's error carries is not a verdict on the record.
		return proof.Unverified.Errorf("evaluator-failed", "%s: evaluator %.80q: %s", entry.name(), r.version, err.Error())
	}
	if d != nil {
		return proof.Mismatch.Errorf("replay-differs", "%s: %w", entry.name(), d)
	}
	return nil
}

func (evaluate Evaluator) compare(ctx context.Context, in Inputs, r *parsed) (d *difference, err error) {
	defer func() {
		// The inputs come from the party that is being checked, and the caller cannot recover on this goroutine.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it panicked: %v", cause)
		}
	}()
	out, err := evaluate(ctx, in)
	if err != nil {
		return nil, err
	}
	if len(out.Propose) == 0 {
		return nil, errors.New("its answer has no propose")
	}
	for _, part := range []struct {
		key, recorded string
		replayed      []byte
	}{{"propose", r.propose, out.Propose}, {"check_policy", r.checkPolicy, out.CheckPolicy}} {
		if d, err = compareJSON(part.recorded, string(part.replayed)); err != nil {
			return nil, fmt.Errorf("its %s: %w", part.key, err)
		}
		if d != nil {
			d.path = "." + part.key + d.path
			return d, nil
		}
	}
	return nil, nil
}

func (d *difference) Error() string {
	return fmt.Sprintf("at $%s the record has %s, and the replay gives %s", d.path, d.left, d.right)
}
