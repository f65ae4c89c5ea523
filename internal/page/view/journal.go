package view

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/internal/evidence"
	"github.com/anchorlog/anchorlog/internal/story"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

// Journal is what an audit found.
type Journal struct {
	Entries uint64      `json:"entries"`
	Root    merkle.Hash `json:"root"`
	Broken  uint64      `json:"broken"`
	// ReadAt is the block at which the anchors were read, if they were.
	ReadAt  string   `json:"read_at"`
	Parts   []Part   `json:"parts"`
	Anchors []Anchor `json:"anchors"`
	// Decisions is nil unless they were listed.
	Decisions *evidence.Count `json:"decisions"`
}

// A Part is a run of entries in one state. Together the parts span the file and all that anchors cover.
type Part struct {
	// State is covered, damaged, unproved, tail (after the last anchor) or missing (anchored, but not in the file).
	State string `json:"state"`
	From  uint64 `json:"from"`
	To    uint64 `json:"to"`
}

// An Anchor is one row of the anchors' table.
type Anchor struct {
	Number   uint64        `json:"number"`
	Size     uint64        `json:"size"`
	Time     string        `json:"time"`
	Root     merkle.Hash   `json:"root"`
	Computed merkle.Hash   `json:"computed,omitzero"`
	Verdict  proof.Verdict `json:"verdict"`
}

func (c *Check) audit(ctx context.Context, v *proof.Verifier) {
	report, err := v.AuditFile(ctx, c.evidence.file)
	j := &Journal{Entries: report.Head.Size, Root: report.Head.Root, Broken: report.Broken, Parts: parts(report)}
	if !report.Tip.Time.IsZero() {
		j.ReadAt = fmt.Sprintf("block %d, of %s", report.Tip.Block, story.Time(report.Tip.Time))
	}
	for _, a := range report.Anchors {
		j.Anchors = append(j.Anchors, Anchor{a.Number, a.Size, story.Time(a.Time), a.Root, a.Computed, a.Verdict})
	}
	c.Report.Journal, c.journal = j, report.Journal
	if err != nil {
		c.Report.Verdict = judge(err, "")
	}
}

func parts(r *proof.Report) (parts []Part) {
	var end uint64
	extend := func(state string, to uint64) {
		if to > end {
			parts, end = append(parts, Part{state, end + 1, to}), to
		}
	}
	extend("covered", r.Covered)
	// Past a broken link no root is computed, so an anchor there does not show where the damage is.
	if i := slices.IndexFunc(r.Anchors, func(a proof.AnchorResult) bool { return a.Verdict != proof.Verified }); i >= 0 && r.Anchors[i].Computed != (merkle.Hash{}) {
		extend("damaged", r.Anchors[i].Size)
	}
	anchored := r.Head.Size // for all that is known, if the anchors were not read
	if len(r.Anchors) > 0 {
		anchored = r.Anchors[len(r.Anchors)-1].Size
	} else if !r.Tip.Time.IsZero() && r.Tip.Count == 0 {
		anchored = 0
	}
	intact := func(to uint64) {
		extend("unproved", min(to, anchored))
		extend("tail", to)
	}
	if r.Broken > 0 {
		intact(r.Broken - 1)
		extend("damaged", r.Broken)
	}
	intact(r.Head.Size)
	extend("missing", anchored)
	return parts
}

// Decisions checks each decision of a journal that matches its anchors, and returns the report with its
// verdict, which is that of `anchorlog audit --decisions`.
func (c *Check) Decisions(ctx context.Context) Report {
	report := c.Report
	if c.journal == nil {
		return report
	}
	results, err := c.results(ctx)
	if err == nil {
		journal := *report.Journal
		journal.Decisions, report.Journal = new(evidence.Count), &journal
		*journal.Decisions, err = evidence.Tally(results)
	}
	success := "the journal matches every anchor on the chain, and they cover all of it"
	if report.Journal.Entries > c.journal.Size() {
		success = fmt.Sprintf("the journal matches every anchor on the chain, up to entry %d. No anchor covers what follows yet, so that part is not proved", c.journal.Size())
	}
	report.Verdict = judge(err, success)
	if err != nil && report.Journal.Decisions != nil {
		report.Verdict.Next = "Do not rely on the decisions that head the list below, and ask the business about them. Each of the others has its own verdict."
	}
	return report
}

// results lists the decisions, those at fault first. A change of node or shop does not list them again.
func (c *Check) results(ctx context.Context) ([]decision.Result, error) {
	if c.journal == nil {
		return nil, proof.Malformed.Errorf("no-such-decision", "decisions are listed only for a journal that matches its anchors")
	}
	e := c.evidence
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.listed != c.journal.Size() {
		index, err := decision.ReadIndex(ctx, c.journal)
		if err != nil {
			return nil, err
		}
		results := index.Results()
		slices.SortStableFunc(results, func(a, b decision.Result) int { return urgency(b.Err) - urgency(a.Err) })
		e.results, e.listed = results, c.journal.Size()
	}
	return e.results, nil
}

func urgency(err error) int {
	switch {
	case err == nil || evidence.Waiting(err):
		return 0
	case proof.VerdictOf(err) == proof.Unverified:
		return 1
	}
	return 2
}

// Found is the first rows that match a search.
type Found struct {
	Rows  []Row `json:"rows"`
	Total int   `json:"total"`
}

// A Row is one decision of a journal. Unless it is verified, it has only its name and the reason why not.
type Row struct {
	// Number identifies it to [Check.Decision].
	Number   int           `json:"number"`
	Verdict  proof.Verdict `json:"verdict"`
	Problem  string        `json:"problem"`
	Invoice  string        `json:"invoice"`
	Supplier string        `json:"supplier"`
	Amount   string        `json:"amount"`
	Choice   string        `json:"choice"`
	Payment  string        `json:"payment"`
	Decided  string        `json:"decided"`
}

// Search returns at most limit decisions that have every word of the query, in any case, after skipping some.
func (c *Check) Search(ctx context.Context, query string, skip, limit int) (found Found, err error) {
	results, err := c.results(ctx)
	words := strings.Fields(strings.ToLower(query))
	for i, r := range results {
		if !hasWords(r, words) {
			continue
		}
		if found.Total++; found.Total <= skip || len(found.Rows) == limit {
			continue
		}
		row := Row{i + 1, proof.VerdictOf(r.Err), "", r.Invoice, r.Supplier, r.Amount.String(), r.Choice, r.Payment, story.Claimed(r.DecidedAt)}
		if r.Err != nil {
			row.Problem = r.Err.Error()
		}
		found.Rows = append(found.Rows, row)
	}
	return found, err
}

func hasWords(r decision.Result, words []string) bool {
	if len(words) == 0 {
		return true
	}
	text := strings.ToLower(strings.Join([]string{r.Invoice, r.Supplier, r.Amount.String(), r.Choice, r.Payment, r.Tx, r.Session, r.Reason, r.DecidedAt}, "\n"))
	// A verdict counts only as a whole word, or "verified" would find the unverified.
	verdict := proof.VerdictOf(r.Err).String()
	return !slices.ContainsFunc(words, func(word string) bool { return word != verdict && !strings.Contains(text, word) })
}
