package evidence

import (
	"fmt"

	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/proof"
)

// A Count sorts a journal's decisions by their verdicts.
type Count struct {
	Verified int `json:"verified"`
	Waiting  int `json:"waiting"`
	Failed   int `json:"failed"`
}

// Waiting reports whether a decision is only newer than the last anchor. That is no fault of its
// journal, as the entries after the last anchor are none.
func Waiting(verdict error) bool {
	return verdict != nil && proof.Classify(verdict).Code == "not-anchored"
}

// Tally counts the decisions of a journal that matches its anchors. The error is the worst of their faults.
func Tally(results []decision.Result) (count Count, err error) {
	var worst *proof.Error
	for _, r := range results {
		switch fault := proof.Classify(r.Err); {
		case fault == nil:
			count.Verified++
		case Waiting(fault):
			count.Waiting++
		default:
			if count.Failed++; worst == nil || proof.VerdictOf(proof.Worst(worst, fault)) != worst.Verdict {
				worst = new(*fault)
				worst.Message = fmt.Sprintf("on %.80q, %s", r.Invoice, fault.Message)
			}
		}
	}
	if worst == nil {
		return count, nil
	}
	worst.Message = fmt.Sprintf("the file matches every anchor, but not every decision is verified (%d of %d are): %s",
		count.Verified, count.Verified+count.Failed, worst.Message)
	return count, worst
}
