package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/anchorlog/anchorlog/chain"
)

// checkDecision returns the inner proofs in journal order.
func checkDecision(q question, input []byte) (proofs []entryProof, f *fault) {
	var (
		shop  chain.Address
		d     decision
		inner []jsontext.Value
	)
	text := asUTF8(input)
	f = worst(checkProofSize(text), readObject(text, map[string]any{"shop": &shop, "session": &d.session, "invoice": &d.invoice, "proofs": &inner}))
	for _, value := range inner {
		p, unreadable := readEntryProof(value)
		proofs, f = append(proofs, p), worst(f, unreadable)
	}
	if f != nil {
		return nil, f
	}
	slices.SortStableFunc(proofs, func(a, b entryProof) int { return cmp.Compare(a.index, b.index) })
	for _, p := range proofs {
		d.members = append(d.members, readMember(chain.Record{Entry: p.Entry, Number: p.index + 1}))
	}

	anchoring, belonging := worst(checkShop(q, shop), checkAnchored(q, proofs...)), d.check()
	if anchoring != nil && anchoring.verdict == "mismatch" && belonging != nil && (belonging.code == "bad-body" || belonging.code == "bad-manifest") {
		return nil, anchoring // the body was spoiled by the change
	}
	return proofs, worst(anchoring, checkNeighbours(proofs), belonging)
}

func checkShop(q question, shop chain.Address) *fault {
	if shop != q.Shop {
		return mismatch("wrong-shop")
	}
	return nil
}

func checkNeighbours(proofs []entryProof) *fault {
	for i := 1; i < len(proofs); i++ {
		if proofs[i].index == proofs[i-1].index+1 && proofs[i].Previous != proofs[i-1].Hash {
			return mismatch("forked-entries")
		}
	}
	return nil
}

func checkDecisionFile(q question, input []byte) (string, *fault) {
	_, f := checkDecision(q, input)
	return "", f
}

// arcProof returns the argument of DecisionVerifier.verify.
func arcProof(q question, input []byte) (string, *fault) {
	proofs, f := checkDecision(q, input)
	if f != nil {
		return "", f
	}
	p := proofs[slices.IndexFunc(proofs, func(p entryProof) bool { return p.Kind == "MANIFEST" })]
	text := must(p.Text(p.Previous))
	value := fmt.Sprintf("0x%064x%064x%064x%064x%064x%064x%064x", 32, p.shop[:], q.firstCovering(p.Number), p.index, 160, 192+32*len(p.path), len(p.path))
	for _, hash := range p.path {
		value += hash.String()
	}
	return value + fmt.Sprintf("%064x%x%s", len(text), text, strings.Repeat("00", -len(text)&31)), nil
}

// proveDecision finds a decision's members in a whole journal, checks them, and returns their numbers.
func proveDecision(q question, input []byte) (string, *fault) {
	j, covered, f := openJournal(q, input)
	if f != nil {
		return "", f
	}
	var all members
	var sessions []string
	for _, record := range j.records {
		m := readMember(record)
		all = append(all, m)
		for _, session := range m.claims("session", nameOf) {
			if (decision{session: session, invoice: q.Invoice}).standsFor(m) && session != "" &&
				(q.Session == "" || q.Session == session) && !slices.Contains(sessions, session) {
				sessions = append(sessions, session)
			}
		}
	}
	if len(sessions) == 0 {
		return "", malformed("no-such-decision")
	}
	if len(sessions) > 1 {
		return "", malformed("several-decisions")
	}
	d := decision{session: sessions[0], invoice: q.Invoice}
	d.members = d.gather(all[:covered])
	f = d.check()
	incomplete := f != nil && slices.Contains([]string{"no-agent", "no-session", "no-manifest"}, f.code)
	if incomplete && d.members.first("MANIFEST") == nil && slices.ContainsFunc(all[covered:], d.standsFor) {
		return "", unverified("not-anchored")
	}
	if f != nil && f.code != "no-manifest" {
		return "", f
	}
	var numbers []string
	for _, m := range d.members {
		numbers = append(numbers, fmt.Sprint(m.Number))
	}
	return strings.Join(numbers, " "), nil
}

func (d decision) standsFor(m *member) bool {
	return (m.Kind == "AGENT" || m.Kind == "MANIFEST") && m.about(d.invoice) && m.names("session", d.session)
}

// gather takes every entry that has a claim to belong, so that check sees a second AGENT or an unlisted ANSWER.
func (d decision) gather(all members) members {
	found := all.where(func(m *member) bool {
		return d.standsFor(m) || m.Kind == "SESSION" && m.names("id", d.session) ||
			m.Kind == "PAYMENT" && m.about(d.invoice) && m.names("session", d.session)
	})
	if agent := found.first("AGENT"); agent != nil {
		marked := all[:agent.Number-1].where(func(m *member) bool { return m.about(d.invoice) && m.gives("fingerprint", agent.text("fingerprint")) })
		found = slices.Concat(found, marked.ofKind("ANSWER"), marked.ofKind("DECISION").last())
	}
	if check, manifest := found.first("DECISION"), found.first("MANIFEST"); check != nil {
		run := all.where(func(m *member) bool { return sameRun(m, check) && (manifest == nil || m.Number < manifest.Number) }).first("RUN")
		if run != nil {
			policies := all[:run.Number-1].ofKind("POLICY").where(func(m *member) bool { return m.gives("policy", run.text("policy")) })
			found = slices.Concat(found, members{run}, policies.last())
		}
	}
	slices.SortFunc(found, func(a, b *member) int { return cmp.Compare(a.Number, b.Number) })
	return found
}
