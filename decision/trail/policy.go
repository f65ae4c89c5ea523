package trail

import (
	"cmp"
	"context"
	"crypto/sha256"
	"slices"
	"strings"
	"unique"

	"github.com/anchorlog/anchorlog/proof"
)

// A policy is a policy's hash, without 0x and in lower case. The zero value is none.
type policy = unique.Handle[string]

func policyOf(hash string) (p policy) {
	if hash != "" {
		p = unique.Make(strings.TrimPrefix(strings.ToLower(hash), "0x"))
	}
	return p
}

// A link is the little that the chain of policies needs of a record.
type link struct {
	number, anchor uint64
	seconds        int64
	nanos          int32
	update, tick   bool
	under, sets    policy // the policy that it ran under or replaces, and the one that an update sets
	fault          error  // found before its turn in the chain
}

// CheckPolicies follows the policy hashes of one account, or of all if account is "". In the order of their own times,
// each thought must have run under the policy that the last update set, and each update must replace that policy.
// Before the first update, the first hash seen stands. It also finds an id that is used twice, and a transaction that was
// sent although the evaluator did not propose it, or the policy did not approve it.
//
// It keeps a few numbers for each record, and none of its text. The Report is never nil.
func CheckPolicies(ctx context.Context, journal *proof.Journal, account string) (*Report, error) {
	var results tally
	accounts := map[string][]link{}
	firstUse := map[[16]byte]uint64{}
	for entry, err := range Entries(ctx, journal, Query{Account: account}) {
		if err != nil {
			return results.finish(journal, err)
		}
		r := entry.record
		l := link{number: entry.number, anchor: entry.Anchor().Number, seconds: r.Time.Unix(), nanos: int32(r.Time.Nanosecond())}
		sum := sha256.Sum256([]byte(r.key()))
		if first, used := firstUse[[16]byte(sum[:])]; used {
			l.fault = proof.Mismatch.Errorf("record-repeated", "%s has the account and id of entry %d", entry.name(), first)
		} else {
			firstUse[[16]byte(sum[:])] = entry.number
		}
		l.fault = proof.Worst(checkSent(entry), l.fault)
		if r.event { // these carry no hashes
			results.add(l.number, cmp.Or(l.fault, errSkip))
			continue
		}
		if l.update, l.tick = r.Category == PolicyUpdate, r.tick || r.sent; l.update {
			l.under, l.sets = policyOf(r.oldPolicy), policyOf(r.newPolicy)
		} else {
			l.under = policyOf(r.policy)
		}
		name := strings.Clone(strings.ToLower(r.Account))
		accounts[name] = append(accounts[name], l)
	}
	for _, links := range accounts {
		followPolicies(links, &results)
	}
	return results.finish(journal, ctx.Err())
}

// checkSent holds a transaction against what its record decided. A replay compares only the decision, so a true
// decision to do nothing would pass with any transaction beside it.
func checkSent(entry Entry) error {
	switch r := entry.record; {
	case !r.sent:
	case r.Rejected:
		return proof.Mismatch.Errorf("rejected-but-sent", "%s sent a transaction that its policy refused", entry.name())
	case r.tick && r.propose == "null":
		return proof.Mismatch.Errorf("unproposed-but-sent", "%s sent a transaction, though its evaluator proposed nothing", entry.name())
	case r.tick && r.Category == PolicyUpdate && !r.event && r.policy != "" &&
		policyOf(r.policy) != policyOf(r.oldPolicy) && policyOf(r.policy) != policyOf(r.newPolicy):
		return proof.Mismatch.Errorf("wrong-policy", "%s ran under policy %.80q, which it neither replaces nor sets", entry.name(), r.policy)
	case !r.approved && (r.tick || r.Category == ChatPlan):
		return proof.Unverified.Errorf("unapproved-but-sent", `%s sent a transaction, though its policy's outcome is not "approved"`, entry.name())
	}
	return nil
}

func followPolicies(links []link, results *tally) {
	// An older export may have been imported after a newer one, so the journal's order is not the order of events.
	slices.SortStableFunc(links, func(a, b link) int {
		return cmp.Or(cmp.Compare(a.seconds, b.seconds), cmp.Compare(a.nanos, b.nanos))
	})
	hashed := slices.ContainsFunc(links, func(l link) bool { return l.update || l.under != policy{} })
	// A record's time is the operator's word, and its anchor is not. Where the two put a record on different sides of an
	// update, it may have been imported late, or backdated to fit.
	overtaken := make([]*link, len(links)) // by the later update that was anchored first
	for i := len(links) - 2; i >= 0; i-- {
		next := &links[i+1]
		if overtaken[i] = overtaken[i+1]; next.update && (overtaken[i] == nil || next.anchor <= overtaken[i].anchor) {
			overtaken[i] = next
		}
	}
	var current policy
	var setter link
	for i, l := range links {
		var err error
		switch none := (policy{}); {
		case l.under != none && current != none && l.under != current && l.update:
			err = proof.Mismatch.Errorf("policy-chain-broken", "entry %d replaces policy %.80q, but entry %d had left %.80q in force",
				l.number, l.under.Value(), setter.number, current.Value())
		case l.under != none && current != none && l.under != current:
			err = proof.Mismatch.Errorf("wrong-policy", "entry %d ran under policy %.80q, but entry %d had left %.80q in force",
				l.number, l.under.Value(), setter.number, current.Value())
		case l.update && l.sets == none:
			err = proof.Unverified.Errorf("no-policy-hash", "entry %d updates the policy, but gives no new hash", l.number)
		case l.under == none && !l.update && l.tick && hashed:
			err = proof.Unverified.Errorf("no-policy-hash", "entry %d does not say which policy it ran under", l.number)
		case l.under == none && !l.update:
			err = cmp.Or(l.fault, errSkip)
		case setter.update && setter.anchor > l.anchor:
			err = proof.Unverified.Errorf("policy-out-of-order", "entry %d is dated after the update in entry %d, but was anchored before it",
				l.number, setter.number)
		case overtaken[i] != nil && overtaken[i].anchor < l.anchor:
			err = proof.Unverified.Errorf("policy-out-of-order", "entry %d is dated before the update in entry %d, but was anchored after it",
				l.number, overtaken[i].number)
		}
		if l.update {
			current, setter = l.sets, l
		} else if current == (policy{}) && l.under != current {
			current, setter = l.under, l
		}
		if l.fault != nil {
			err = proof.Worst(l.fault, err)
		}
		results.add(l.number, err)
	}
}
