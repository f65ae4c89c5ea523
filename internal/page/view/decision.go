package view

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/internal/evidence"
	"github.com/anchorlog/anchorlog/internal/story"
	"github.com/anchorlog/anchorlog/proof"
)

// A Decision is one decision on screen: a lone proof, or a row of a journal.
type Decision struct {
	Report Report

	proof  *decision.Proof // nil if the journal gives none
	reader *arc.Reader
}

// Decision returns the journal's decision with that [Row.Number], and for 0 that of a lone proof.
func (c *Check) Decision(ctx context.Context, number int) (*Decision, error) {
	if lone := c.evidence.proof.Decision; number == 0 && lone != nil && c.nodes != nil {
		return &Decision{c.Report, lone, c.nodes.reader}, nil
	}
	results, err := c.results(ctx)
	if err != nil {
		return nil, err
	}
	if number < 1 || number > len(results) {
		return nil, proof.Malformed.Errorf("no-such-decision", "the journal has no decision %d", number)
	}
	id, verdict := results[number-1].ID, results[number-1].Err
	d := &Decision{Report: c.Report, reader: c.nodes.reader}
	d.Report.Kind, d.Report.Journal = evidence.DecisionProof, nil

	// The row's verdict is of the whole journal, and stands. The proof gives the content, with this node's anchors.
	p, err := decision.Prove(ctx, c.journal, id)
	if err == nil {
		d.proof = &p
		anchors := proof.FixedSource{c.journal.Shop(): c.journal.Anchors()}
		var checked evidence.Checked
		checked, err = evidence.Proof{Decision: d.proof}.Check(ctx, proof.NewVerifier(anchors, c.journal.Shop()))
		switch {
		case err == nil && verdict == nil:
			d.Report.Story = new(story.OfJournalDecision(checked.Decision))
		case checked.Entries != nil && proof.VerdictOf(verdict) == proof.Unverified: // it has no MANIFEST
			d.Report.Story = &checked.Story
		}
	}
	if verdict = cmp.Or(verdict, err); verdict != nil {
		verdict = fmt.Errorf("on %.80q, %w", id.Invoice, verdict)
	}
	d.Report.Verdict = judge(verdict, "this decision was anchored on the chain and is unchanged, and the journal holds nothing that it leaves out")
	return d, nil
}

// Contract is DecisionVerifier's own answer. It is never a verdict.
type Contract struct {
	// State is accepts, refuses, abstains or contradicts; partial if it accepts the MANIFEST of a
	// decision that is not verified; and silent if no answer was had.
	State string `json:"state"`
	Why   string `json:"why"`
	// Answer is in the contract's words.
	Answer string `json:"answer"`
	// Input is the value that it was given.
	Input string `json:"input"`
}

// Ask sends the decision's MANIFEST to DecisionVerifier.
func (d *Decision) Ask(ctx context.Context) Contract {
	verdict := d.Report.Verdict
	manifest := -1
	if d.proof != nil {
		manifest = slices.IndexFunc(d.proof.Proofs, func(p proof.Proof) bool { return p.Entry.Kind == "MANIFEST" })
	}
	switch {
	case ofNode(verdict.Code) || adviceByCode[verdict.Code] == otherNetwork:
		return Contract{State: "silent", Why: "It was not asked, because the chain could not be read."}
	case verdict.Code == "wrong-shop":
		return Contract{State: "silent", Why: "It was not asked: it would answer for any shop that the proof names."}
	case manifest < 0:
		return Contract{State: "silent", Why: "It was not asked, because there is no proof of a MANIFEST to give it."}
	}
	opinion, err := d.reader.AskVerifier(ctx, d.proof.Proofs[manifest])
	if err != nil {
		return Contract{State: "silent", Why: fmt.Sprintf("It gave no answer: %v.", err)}
	}
	c := Contract{State: string(opinion.Agreement), Why: opinion.Why, Answer: opinion.Finding.Answer, Input: fmt.Sprintf("%#x", opinion.Input)}
	switch {
	case opinion.Agreement != arc.Agrees:
	case !opinion.Finding.Accepted && verdict.Name == proof.Verified: // our own second check failed too
		return Contract{State: "silent", Why: "It gave no answer that counts: the node no longer shows the anchor that it gave for the verdict. It may be behind, so try again, or with another node."}
	case !opinion.Finding.Accepted:
		c.State = "refuses"
	case verdict.Name == proof.Verified:
		c.State = "accepts"
	default:
		// Its words, such as "anchored and unchanged", would read as a pass.
		c.State, c.Answer = "partial", ""
		c.Why = "It finds the MANIFEST anchored, but it never sees the other entries. That does not change the verdict."
	}
	return c
}

// Shared is a verified decision, in the two forms in which it can be passed on.
type Shared struct {
	Link string `json:"link"` // empty if browsers would refuse one so long
	File string `json:"file"`
}

// maxLink is the longest URL that Chromium opens.
const maxLink = 2 << 20

// Share returns the proof's file, and a link that opens it on the page at pageURL.
func (d *Decision) Share(pageURL string) (Shared, error) {
	if d.Report.Verdict.Name != proof.Verified {
		return Shared{}, proof.Unverified.Errorf("not-verified", "only a verified decision can be passed on")
	}
	var file strings.Builder
	if _, err := d.proof.WriteTo(&file); err != nil {
		return Shared{}, err
	}
	link, err := d.proof.Link(pageURL)
	if len(link) > maxLink {
		link = ""
	}
	return Shared{link, file.String()}, err
}
