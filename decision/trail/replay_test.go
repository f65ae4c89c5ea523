package trail_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision/trail"
	"github.com/anchorlog/anchorlog/internal/trailsample"
	"github.com/anchorlog/anchorlog/proof"
)

var sampleEvaluators = trail.Evaluators{trailsample.Version: trailsample.Evaluate}

func TestReplay(t *testing.T) {
	replace := func(part *json.RawMessage, old, next string) {
		*part = bytes.Replace(*part, []byte(old), []byte(next), 1)
	}
	for name, c := range map[string]struct {
		edit       func(*trail.Thought)
		want, path string
	}{
		"honest":           {func(*trail.Thought) {}, "verified", ""},
		"number respelled": {func(t *trail.Thought) { replace(&t.Propose, ":89", ":8.90e1") }, "verified", ""},
		"another venue":    {func(t *trail.Thought) { replace(&t.Propose, "morpho", "euler") }, "mismatch replay-differs", "$.propose.candidate.to"},
		"another input":    {func(t *trail.Thought) { replace(&t.FetchYields, "490", "491") }, "mismatch replay-differs", "$.propose.candidate.gain_bps"},
		"posing as an update": {func(t *trail.Thought) {
			t.Trigger = []byte(`{"type":"policy_update","old_hash":"0x1","new_hash":"0x1"}`)
			replace(&t.Propose, "morpho", "euler")
		}, "mismatch replay-differs", "$.propose.candidate.to"},
		"no policy check":   {func(t *trail.Thought) { t.CheckPolicy = nil }, "mismatch replay-differs", "$.check_policy"},
		"no state":          {func(t *trail.Thought) { t.LoadState = nil }, "unverified missing-inputs", ""},
		"null yields":       {func(t *trail.Thought) { t.FetchYields = []byte("null") }, "unverified missing-inputs", ""},
		"no proposal":       {func(t *trail.Thought) { t.Propose = nil }, "unverified missing-outputs", ""},
		"a path as version": {func(t *trail.Thought) { t.EvaluatorVersion = "./evaluator" }, "unverified missing-evaluator", ""},
		"no version":        {func(t *trail.Thought) { t.EvaluatorVersion = "" }, "unverified missing-evaluator", ""},
		"evaluator fails":   {func(t *trail.Thought) { t.LoadState = []byte("7") }, "unverified evaluator-failed", ""},
		"evaluator panics":  {func(t *trail.Thought) { t.FetchYields = []byte("{}") }, "unverified evaluator-failed", ""},
	} {
		t.Run(name, func(t *testing.T) {
			thoughts := append(ticks(3), chatPlan(3, "approved"), update(4, "0x1", "0x2"))
			c.edit(&thoughts[1])
			report, err := trail.Replay(t.Context(), holding(t, thoughts...).anchored(t), trail.Query{}, sampleEvaluators)
			wantResult(t, err, c.want)
			if report.Skipped != 2 || report.Verified+len(report.Faults) != 3 {
				t.Errorf("report: %+v", report)
			}
			if err != nil && (report.Faults[0].Number != 2 || report.Faults[0].Path != c.path || !strings.Contains(err.Error(), c.path)) {
				t.Errorf("fault %+v: %v", report.Faults[0], err)
			}
		})
	}
}

func TestNothingCheckedIsNotVerified(t *testing.T) {
	m := holding(t, chatPlan(0, "approved"))
	_, err := trail.Replay(t.Context(), m.anchored(t), trail.Query{}, sampleEvaluators)
	wantResult(t, err, "unverified no-ticks")
	_, err = trail.Replay(t.Context(), m.anchored(t), trail.Query{ID: "none"}, sampleEvaluators)
	wantResult(t, err, "unverified no-records")
	_, err = trail.Import(t.Context(), m, bytes.NewReader(events(t)))
	wantResult(t, err, "verified")
	_, err = trail.Replay(t.Context(), m.anchored(t), trail.Query{}, trail.Evaluators{"": trailsample.Evaluate})
	wantResult(t, err, "unverified missing-inputs")
	_, err = trail.Replay(t.Context(), new(proof.Journal), trail.Query{}, sampleEvaluators)
	wantResult(t, err, "unverified no-records")
}

func TestAnOlderCopyIsNeverVerified(t *testing.T) {
	older, newer := holding(t, ticks(1)...), holding(t, ticks(1)...)
	newer.anchored(t)
	wantResult(t, trail.Append(t.Context(), newer, ticks(2)...), "verified")
	newer.anchored(t)
	journal, err := newer.Verifier().Open(t.Context(), older)
	wantResult(t, err, "verified")
	_, replayed := trail.Replay(t.Context(), journal, trail.Query{}, sampleEvaluators)
	_, followed := trail.CheckPolicies(t.Context(), journal, "")
	_, confirmed := trail.Confirm(t.Context(), journal, trail.Query{}, trail.Chains{})
	for _, err := range []error{replayed, followed, confirmed} {
		wantResult(t, err, "unverified older-copy")
	}
}

func TestAMismatchIsNotBuriedUnderOtherFaults(t *testing.T) {
	thoughts := ticks(2102)
	for i := range 2101 {
		thoughts[i].EvaluatorVersion = "0.9"
	}
	thoughts[2101].Propose = []byte("null")
	m := new(memory)
	for _, thought := range thoughts {
		m.Add(chain.Draft{Kind: trail.Kind, Body: thought})
	}
	journal := m.anchored(t)
	report, err := trail.Replay(t.Context(), journal, trail.Query{}, sampleEvaluators)
	wantResult(t, err, "mismatch replay-differs")
	if report.Unverified != 2101 || len(report.Faults) != 1001 || report.Faults[0].Number != 2102 || report.Faults[1000].Number != 1000 {
		t.Errorf("%d unverified, %d faults", report.Unverified, len(report.Faults))
	}

	ctx, cancel := context.WithCancel(t.Context())
	var calls atomic.Int64
	report, err = trail.Replay(ctx, journal, trail.Query{}, trail.Evaluators{"0.9": func(context.Context, trail.Inputs) (trail.Outputs, error) {
		calls.Add(1)
		cancel()
		return trail.Outputs{Propose: []byte("1")}, nil
	}})
	wantResult(t, err, "unverified cancelled")
	if calls.Load() > 1000 || len(report.Faults) > 0 {
		t.Errorf("%d calls and %d faults after it was cancelled", calls.Load(), len(report.Faults))
	}
}

func TestAnEvaluatorsErrorIsNoVerdict(t *testing.T) {
	_, err := trail.Replay(t.Context(), holding(t, ticks(1)...).anchored(t), trail.Query{}, trail.Evaluators{
		trailsample.Version: func(context.Context, trail.Inputs) (trail.Outputs, error) { return trail.Outputs{}, proof.Mismatch },
	})
	if wantResult(t, err, "unverified evaluator-failed"); errors.Is(err, proof.Mismatch) {
		t.Error("it is a mismatch too")
	}
}

// runProgram is this test binary as an evaluator.
func runProgram(mode string) int {
	input, _ := io.ReadAll(os.Stdin)
	switch mode {
	case "honest":
		var in trail.Inputs
		if json.Unmarshal(input, &in) != nil || bytes.Contains(input, []byte("propose")) {
			return 1
		}
		out, _ := trailsample.Evaluate(context.Background(), in)
		fmt.Printf("{\"propose\": %s,\r\n \"check_policy\": %s}\r\n", out.Propose, out.CheckPolicy)
	case "crash":
		fmt.Fprintln(os.Stderr, "no rates")
		return 7
	case "hang":
		time.Sleep(time.Minute)
	case "flood":
		_, _ = io.Copy(os.Stdout, endless(' '))
	case "echo":
		os.Stdout.Write(input)
	default:
		fmt.Println(mode)
	}
	return 0
}

func TestATimeWithAnOffsetOfADay(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("TRAIL_TEST_PROGRAM", "honest")
	tick := trailsample.Thought(1)
	tick.TickedAt, tick.Extra = time.Time{}, map[string]json.RawMessage{"ticked_at": []byte(`"2026-05-27T04:12:37+24:00"`)}
	journal := holding(t, tick).anchored(t)
	_, err = trail.Replay(t.Context(), journal, trail.Query{}, trail.Evaluators{trailsample.Version: trail.Program(time.Minute, self)})
	wantResult(t, err, "verified")
	text, err := json.Marshal(records(t, trail.Entries(t.Context(), journal, trail.Query{}))[0].Time)
	if string(text) != `"2026-05-26T04:12:37Z"` {
		t.Errorf("it is listed at %s: %v", text, err)
	}
}

func TestProgram(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	journal := holding(t, trailsample.Thought(1)).anchored(t)
	const failed = "unverified evaluator-failed"
	for mode, c := range map[string]struct{ want, cause string }{
		"honest":           {"verified", ""},
		`{"propose":null}`: {"mismatch replay-differs", "at $.propose the record has an object, and the replay gives null"},
		"crash":            {failed, `exit status 7: "no rates"`},
		"hang":             {failed, "it ran for over 200ms"},
		"flood":            {failed, "over 16 MiB"},
		"echo":             {failed, "no propose"},
		"hello":            {failed, "not valid JSON"},
	} {
		t.Setenv("TRAIL_TEST_PROGRAM", mode)
		limit := time.Minute
		if mode == "hang" {
			limit = 200 * time.Millisecond
		}
		_, err := trail.Replay(t.Context(), journal, trail.Query{}, trail.Evaluators{trailsample.Version: trail.Program(limit, self)})
		if wantResult(t, err, c.want); err != nil && !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s: %v", mode, err)
		}
	}
}
