package decision

import (
	"context"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision/internal/member"
	"github.com/anchorlog/anchorlog/proof"
)

// Get checks one decision against the whole journal and returns its content, with every payment state
// that is anchored. Beyond what [Check] requires, the journal must hold no second AGENT, SESSION or
// MANIFEST for the decision, and no earlier member that its MANIFEST omits.
//
// That last part rests on look-ups, which trust a store's database to answer in full, and know a
// SESSION by the first id in its body, if all before that is JSON. Against an operator who may hide an
// entry from them, use [List], which reads every entry.
//
// A copy that is [proof.Journal.Behind] is not the whole journal, and is unverified with the code
// "older-copy". [Prove] and [Check] still show what it holds.
func Get(ctx context.Context, j *proof.Journal, id ID) (*Decision, error) {
	members, err := gather(ctx, j, id)
	if err := proof.Worst(err, whole(j)); err != nil {
		return nil, err
	}
	return newDecision(id, members), nil
}

// whole refuses a copy that may have been cut off before a second choice or a failed payment.
func whole(j *proof.Journal) error {
	if j.Behind() {
		return proof.Unverified.Errorf("older-copy", "the shop has anchored more entries than this copy holds, and they may overrule it: get a newer copy of the journal")
	}
	return nil
}

// Prove makes the proof of one decision, and refuses one that [Get] would. The exceptions are an older
// copy, and a decision from before there were manifests, though [Check] will call that one unverified.
// Payment states that no anchor covers yet are left out.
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
		return proof.Malformed.Errorf("no-such-decision", "the journal has no decision on %.80q in session %.80q", id.Invoice, id.Session)
	}
	return err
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
