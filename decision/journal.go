package decision

import (
	"context"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision/internal/member"
	"github.com/anchorlog/anchorlog/proof"
)

// Prove makes the proof of one decision, and refuses one that [Check] would, or for which it finds a second
// choice or an unlisted member. It proves a decision from before there were manifests, though Check will call
// that one unverified. Payment states that no anchor covers yet are left out.
//
// It finds the entries by look-ups, and accepts an older copy. So that it succeeds is no verdict on what
// else the journal holds: [ReadIndex] gives that.
func Prove(ctx context.Context, j *proof.Journal, id ID) (Proof, error) {
	members, err := gather(ctx, j, id)
	return prove(ctx, j, id, members, err)
}

// prove makes the proof of members whose check gave the error checked.
func prove(ctx context.Context, j *proof.Journal, id ID, members []*member.Member, checked error) (Proof, error) {
	if checked != nil && !hasCode(checked, "no-manifest") {
		return Proof{}, checked
	}
	p := Proof{Shop: j.Shop(), Session: id.Session, Invoice: id.Invoice, Proofs: make([]proof.Proof, len(members))}
	for i, m := range members {
		var err error
		if p.Proofs[i], err = j.ProveEntry(ctx, *m.Entry); err != nil {
			return Proof{}, err
		}
	}
	return p, nil
}

// gather looks up a decision's anchored members and checks them.
func gather(ctx context.Context, j *proof.Journal, id ID) ([]*member.Member, error) {
	members, err := member.Gather(ctx, member.SourceOf(j.Entries, withEntry), member.ID(id))
	if err != nil {
		return nil, proof.Classify(err)
	}
	var tail member.Index
	if member.First(members, member.KindManifest) == nil {
		if err := tail.Load(ctx, unverified(j), chain.Query{From: j.Size() + 1, Invoice: &id.Invoice}); err != nil {
			return nil, proof.Classify(err)
		}
	}
	return members, judge(j, id, members, &tail)
}

// judge checks a decision's anchored members. The entries after the last anchor, in tail, can only
// show that it is too early to tell.
func judge(j *proof.Journal, id ID, members []*member.Member, tail *member.Index) error {
	sealed := member.First(members, member.KindManifest) != nil
	err := member.Check(member.ID(id), members)
	switch {
	case !sealed && tail.Has(member.ID(id)):
		// Anyone can add to the tail, so it excuses only the lack of an entry.
		if hasCode(err, "no-agent", "no-session", "no-manifest") {
			return notAnchored(j, "the decision")
		}
	case id.Session == "" || !sealed && member.First(members, member.KindAgent) == nil:
		return noSuchDecision(id)
	}
	return err
}

func noSuchDecision(id ID) error {
	return proof.Malformed.Errorf("no-such-decision", "the journal has no decision on %.80q in session %.80q", id.Invoice, id.Session)
}

func notAnchored(j *proof.Journal, what string) error {
	advice := "try again after the next anchor"
	if j.Behind() {
		advice = "get a newer copy of the journal"
	}
	return proof.Unverified.Errorf("not-anchored", "%s comes after the first %d entries, which are all that the anchors cover in this copy: %s", what, j.Size(), advice)
}

func withEntry(e proof.Entry) *member.Member {
	m := member.Read(e.Record())
	m.Entry = &e
	return m
}

func unverified(j *proof.Journal) member.Source {
	return member.SourceOf(j.Unverified().Entries, member.Read)
}
