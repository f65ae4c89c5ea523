// Package witness keeps a record of when each of a shop's anchors was first seen, and raises an alert if one changes,
// disappears or is contradicted by a copy of the journal.
//
// Anchors are written by the agent and served by a node. The record is the one thing that neither controls, so keep it
// where the operator cannot write, and call [Witness.Check] on a schedule.
package witness

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

// A Witness watches one shop, on one contract of one chain.
type Witness struct {
	// Path is the record's file. It is made when the first anchor is seen, and may be one that embco's witness wrote.
	// Runs on one record take turns, through a lock file beside it.
	Path string

	// ChainID and Contract say where the verifier's source reads. For an arc.Reader, its Network method gives them.
	// A record is only ever compared with the chain and contract that it was made on.
	ChainID  uint64
	Contract chain.Address
}

// A Report is what one run found. The verdict is the error that comes with it.
type Report struct {
	// Tip is zero if the anchors could not be read.
	Tip proof.Tip
	// Anchors is all that the record holds, the oldest first.
	Anchors []Sighting
}

// A Sighting is an anchor as it was first seen, and how it stands now.
type Sighting struct {
	// Anchor has no Time if embco recorded it and the node does not show it now.
	proof.Anchor
	// FirstSeen is by this machine's clock. Block is the node's newest at that moment, or 0 if embco recorded it.
	FirstSeen time.Time `json:"first_seen"`
	Block     uint64    `json:"block,omitzero"`
	// New is set if this run recorded it.
	New bool `json:"new"`

	// Chain is Verified if the node shows the anchor as it was seen, Mismatch if it has changed or is gone, and
	// Unverified if the node is down or behind. For one that has changed, Now is what stands in its place.
	Chain proof.Verdict `json:"chain"`
	Now   *proof.Anchor `json:"now,omitzero"`
	// Copy is how the copy of the journal compares with it: Unverified if there is none, or if it is too short.
	Copy proof.Verdict `json:"copy"`
}

// Check reads the shop's anchors, compares them with the record, and records the new ones. It then holds journal, which
// may be nil, against every recorded anchor. An anchor beyond the journal's end is no fault, and is tried again on each run.
//
// An alert is a [proof.Mismatch], and is raised on every run while its cause lasts. If the record cannot be read, or a
// recorded anchor is not confirmed, the file is left exactly as it is. The report is never nil.
func (w Witness) Check(ctx context.Context, v *proof.Verifier, journal *chain.File) (*Report, error) {
	report := new(Report)
	if w.Path == "" {
		return report, proof.Malformed.Errorf("bad-witness", "the witness needs a path for its record")
	}
	// The anchors are read under the lock, so that a slower run cannot judge a newer record by an older answer.
	file, err := lockRecord(ctx, w.Path)
	if err != nil {
		return report, proof.Worst(compareCopy(ctx, v.Shop(), nil, journal), err)
	}
	defer file.unlock()
	r, err := file.load(v.Shop())
	if err != nil {
		return report, err
	}
	if err := w.owns(r); err != nil {
		return report, err
	}
	report.Anchors = r.sightings()
	onChain := w.observe(ctx, v, file, r, report)
	return report, proof.Worst(onChain, compareCopy(ctx, v.Shop(), report.Anchors, journal))
}

// owns refuses a record from elsewhere, whose anchors would all look changed.
func (w Witness) owns(r *record) error {
	if r.ChainID != nil && w.ChainID != 0 && *r.ChainID != w.ChainID {
		return proof.Malformed.Errorf("record-other-chain", "the record %s is for chain %d, not %d", w.Path, *r.ChainID, w.ChainID)
	}
	if r.Contract != nil && w.Contract != (chain.Address{}) && *r.Contract != w.Contract {
		return proof.Malformed.Errorf("record-other-contract", "the record %s is for the contract %s, not %s", w.Path, r.Contract, w.Contract)
	}
	return nil
}

// observe compares the chain with the record and, only if all of the record stands, adds to it.
func (w Witness) observe(ctx context.Context, v *proof.Verifier, file *recordFile, r *record, report *Report) error {
	anchors, tip, err := v.Anchors(ctx)
	if err != nil && proof.Classify(err).Code != "no-anchors" {
		return err
	}
	if w.ChainID == 0 || w.Contract == (chain.Address{}) {
		return proof.Malformed.Errorf("bad-witness", "the witness needs the chain id and the contract that its anchors are read from")
	}
	report.Tip = tip
	var worst error
	for i := range report.Anchors {
		s := &report.Anchors[i]
		err := s.confirm(anchors, tip)
		s.Chain, worst = proof.VerdictOf(err), proof.Worst(worst, err)
	}
	if errors.Is(worst, proof.Mismatch) && r.ChainID == nil {
		worst = fmt.Errorf("%w; the record does not name its chain, so make sure that it was made on chain %d", worst, w.ChainID)
	}
	if worst = proof.Worst(worst, err); worst != nil {
		return worst
	}

	fresh := anchors[len(r.Seen):]
	if len(fresh) == 0 && r.ChainID != nil && r.Contract != nil {
		return nil
	}
	now := newStamp(time.Now())
	r.Version, r.ChainID, r.Contract = version, &w.ChainID, &w.Contract
	for _, a := range fresh {
		r.Seen = append(r.Seen, sighting{Size: a.Size, Root: &a.Root, FirstSeen: now, Block: tip.Block, AnchoredAt: newStamp(a.Time)})
	}
	err = file.save(r)
	for _, a := range fresh {
		report.Anchors = append(report.Anchors, Sighting{Anchor: a, FirstSeen: now.time, Block: tip.Block, New: true, Chain: proof.Verified})
	}
	return err
}

func (r *record) sightings() []Sighting {
	sightings := make([]Sighting, len(r.Seen))
	for i, s := range r.Seen {
		anchor := proof.Anchor{Head: merkle.Head{Size: s.Size, Root: *s.Root}, Number: uint64(i + 1), Time: s.AnchoredAt.time.UTC()}
		sightings[i] = Sighting{Anchor: anchor, FirstSeen: s.FirstSeen.time.UTC(), Block: s.Block}
	}
	return sightings
}

// confirm looks for the sighting among the anchors that the node shows at tip.
func (s *Sighting) confirm(anchors []proof.Anchor, tip proof.Tip) error {
	var err *proof.Error
	seen := s.FirstSeen.Format(time.RFC3339)
	switch {
	case s.Number <= uint64(len(anchors)):
		now := anchors[s.Number-1]
		if now.Head != s.Head {
			err = proof.Mismatch.Errorf("anchor-changed", "anchor %d has changed: on %s it was seen with %d entries and the root %s, and now it has %d and %s",
				s.Number, seen, s.Size, s.Root, now.Size, now.Root)
		} else if !s.Time.IsZero() && !now.Time.IsZero() && s.Time.Unix() != now.Time.Unix() {
			err = proof.Mismatch.Errorf("anchor-changed", "anchor %d has changed: on %s it was seen with the time %s, and now it has %s",
				s.Number, seen, s.Time.Format(time.RFC3339), now.Time.Format(time.RFC3339))
		} else {
			s.Time = now.Time
			return nil
		}
		s.Now, err.Anchored, err.Computed = &now, now.Root, s.Root
	case s.after(tip):
		err = proof.Unverified.Errorf("node-behind", "the node does not show anchor %d, but it has not caught up with the moment when that was seen (%s): try again, or use another node", s.Number, seen)
	default:
		err = proof.Mismatch.Errorf("anchor-gone", "anchor %d is gone: it was seen on %s, and at block %d the shop has %d anchors", s.Number, seen, tip.Block, tip.Count)
	}
	err.Anchor = s.Number
	return err
}

// after reports whether the anchor may have been written after tip. Blocks share their second, so a tie counts.
func (s *Sighting) after(tip proof.Tip) bool {
	if s.Block != 0 {
		return tip.Block < s.Block
	}
	return !tip.Time.After(s.FirstSeen)
}

// compareCopy audits the journal against the record, which needs no node.
func compareCopy(ctx context.Context, shop chain.Address, sightings []Sighting, journal *chain.File) error {
	if journal == nil {
		return nil
	}
	anchors := make([]proof.Anchor, len(sightings))
	for i, s := range sightings {
		anchors[i] = s.Anchor
	}
	audit, err := proof.NewVerifier(proof.FixedSource{shop: anchors}, shop).AuditFile(ctx, journal)
	for i, result := range audit.Anchors {
		sightings[i].Copy = result.Verdict
	}
	if err != nil && (proof.Classify(err).Code == "older-copy" || proof.Classify(err).Code == "no-anchors") {
		return nil
	}
	return err
}
