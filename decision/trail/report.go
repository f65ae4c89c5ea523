package trail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/anchorlog/anchorlog/proof"
)

// maxFaults is how many faults of each verdict a Report keeps.
const maxFaults = 1000

// A Report is the result of one check over a trail. It counts records.
type Report struct {
	Verified   int
	Mismatched int
	Unverified int
	Skipped    int // those that the check does not apply to

	// Faults are the first 1,000 mismatches, then the first 1,000 unverified records, each in the journal's order.
	Faults []Fault
}

// A Fault is a record that did not verify.
type Fault struct {
	Number uint64 // its entry in the journal
	Path   string // for a replay that differs, where: $.propose.candidate.to
	Err    error  // [proof.Classify] gives its verdict and code
}

// errSkip is a check's answer for a record that it does not apply to.
var errSkip = errors.New("skipped")

// tally builds a Report from results that arrive in any order.
type tally struct {
	sync.Mutex
	report                 Report
	mismatches, unverified []Fault
}

func (t *tally) add(number uint64, err error) {
	t.Lock()
	defer t.Unlock()
	if err == nil {
		t.report.Verified++
		return
	}
	if errors.Is(err, errSkip) {
		t.report.Skipped++
		return
	}
	cause := proof.Classify(err)
	cause.Entry = number
	fault := Fault{Number: number, Err: cause}
	if d, ok := errors.AsType[*difference](err); ok {
		fault.Path = "$" + d.path
	}
	count, kept := &t.report.Unverified, &t.unverified
	if cause.Verdict == proof.Mismatch {
		count, kept = &t.report.Mismatched, &t.mismatches
	}
	*count++
	if *kept = append(*kept, fault); len(*kept) >= 2*maxFaults {
		*kept = firstFaults(*kept)
	}
}

func firstFaults(faults []Fault) []Fault {
	slices.SortFunc(faults, func(a, b Fault) int { return cmp.Compare(a.Number, b.Number) })
	return faults[:min(len(faults), maxFaults)]
}

// finish returns the report and its verdict. stopped is what cut the check short, if anything.
func (t *tally) finish(journal *proof.Journal, stopped error) (*Report, error) {
	r := &t.report
	r.Faults = slices.Concat(firstFaults(t.mismatches), firstFaults(t.unverified))
	var errs []error
	if stopped != nil {
		errs = append(errs, proof.Classify(stopped))
	}
	if journal.Behind() {
		errs = append(errs, proof.Unverified.Errorf("older-copy",
			"the chain has anchors beyond this copy's %d entries, so a part of the trail is missing: get a newer copy", journal.Size()))
	}
	if len(r.Faults) > 0 {
		errs = append(errs, r.Faults[0].Err)
	}
	if r.Verified+r.Mismatched+r.Unverified+r.Skipped == 0 {
		errs = append(errs, proof.Unverified.Errorf("no-records", "there is no anchored record to check"))
	}
	return r, proof.Worst(errs...)
}

// checkEach runs check, on several goroutines, on each record that q selects and applies accepts.
func checkEach(ctx context.Context, journal *proof.Journal, q Query, workers int,
	applies func(*parsed) bool, check func(Entry) error) (*Report, error) {
	var results tally
	var group sync.WaitGroup
	queue := make(chan Entry, 4*workers)
	for range workers {
		group.Go(func() {
			for entry := range queue {
				if ctx.Err() != nil {
					continue
				}
				if err := check(entry); ctx.Err() == nil {
					results.add(entry.number, err)
				}
			}
		})
	}
	var stopped error
	for entry, err := range Entries(ctx, journal, q) {
		if stopped = cmp.Or(err, ctx.Err()); stopped != nil {
			break
		}
		if applies(entry.record) {
			queue <- entry
		} else {
			results.add(entry.number, errSkip)
		}
	}
	close(queue)
	group.Wait()
	return results.finish(journal, cmp.Or(stopped, ctx.Err()))
}

// name is how a message refers to an entry.
func (e Entry) name() string { return fmt.Sprintf("entry %d (%q)", e.number, e.record.ID) }
