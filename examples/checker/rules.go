package main

import (
	"cmp"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/anchorlog/anchorlog/merkle"
)

// A decision is the entries that are claimed for one session's choice on one invoice.
type decision struct {
	session, invoice string
	members          members
}

// check requires that the members are the whole of the decision, and nothing else.
func (d decision) check() (f *fault) {
	for _, m := range d.members {
		f = worst(f, m.unreadable)
	}
	hashes, numbers := map[merkle.Hash]bool{}, map[uint64]bool{}
	for _, m := range d.members {
		if f == nil && (hashes[m.Hash] || numbers[m.Number]) {
			return mismatch("repeated-entry")
		}
		hashes[m.Hash], numbers[m.Number] = true, true
	}
	if f = worst(f, d.checkKinds("AGENT", "SESSION", "MANIFEST")); f != nil {
		return f
	}
	if d.members.first("AGENT") == nil {
		return mismatch("no-agent")
	}
	if d.members.first("SESSION") == nil {
		return mismatch("no-session")
	}
	if f = worst(d.checkKinds("DECISION"), d.checkKinds("RUN"), d.checkKinds("POLICY"), d.checkKinds("ANSWER", "PAYMENT")); f != nil {
		return f
	}
	if slices.ContainsFunc(d.members, func(m *member) bool { return !slices.Contains(memberKinds, m.Kind) }) {
		return mismatch("foreign-entry")
	}
	return d.checkManifest()
}

func (d decision) checkKinds(kinds ...string) *fault {
	for _, m := range d.members.where(func(m *member) bool { return slices.Contains(kinds, m.Kind) }) {
		if f := d.checkBelongs(m); f != nil {
			return f
		}
		if m.Kind != "ANSWER" && m.Kind != "PAYMENT" && m != d.members.first(m.Kind) {
			return mismatch("second-entry")
		}
	}
	return nil
}

func (d decision) checkBelongs(m *member) *fault {
	switch m.Kind {
	case "AGENT", "MANIFEST", "PAYMENT":
		if !m.about(d.invoice) || m.name("session") != d.session || m.Kind == "AGENT" && d.session == "" {
			return mismatch("foreign-entry")
		}
	case "SESSION":
		if m.name("id") != d.session {
			return mismatch("foreign-entry")
		}
	case "DECISION", "ANSWER":
		if agent := d.members.first("AGENT"); !m.about(d.invoice) || m.text("fingerprint") != agent.text("fingerprint") || m.Number > agent.Number {
			return mismatch("foreign-entry")
		}
	case "RUN":
		if check := d.members.first("DECISION"); check == nil || !sameRun(m, check) {
			return mismatch("foreign-entry")
		}
	case "POLICY":
		if run := d.members.first("RUN"); run == nil || m.text("policy") != run.text("policy") || m.Number > run.Number {
			return mismatch("foreign-entry")
		}
	}
	return nil
}

func (d decision) checkManifest() *fault {
	manifest := d.members.first("MANIFEST")
	if manifest == nil {
		return unverified("no-manifest")
	}
	place := slices.Index(d.members, manifest)
	before, after := d.members[:place], d.members[place+1:]
	if len(after.ofKind("PAYMENT")) != len(after) {
		return mismatch("unlisted-entry")
	}
	unmatched := map[merkle.Hash]bool{}
	for _, hash := range manifest.listed {
		if unmatched[hash] {
			return mismatch("repeated-entry")
		}
		unmatched[hash] = true
	}
	for _, m := range before {
		if !unmatched[m.Hash] {
			return mismatch("unlisted-entry")
		}
		delete(unmatched, m.Hash)
	}
	if len(unmatched) > 0 {
		return mismatch("missing-entry")
	}
	return checkSummary(manifest, before)
}

func checkSummary(manifest *member, listed members) *fault {
	var choice, reason, supplier, amount, paid, payment, tx string
	for _, m := range listed {
		switch m.Kind {
		case "AGENT":
			choice, reason = m.text("choice"), hex.EncodeToString([]byte(m.text("reason")))
		case "DECISION":
			amount, supplier = m.text("amount"), hex.EncodeToString([]byte(m.text("supplier")))
		case "PAYMENT":
			paid, payment, tx = m.text("amount"), m.text("status"), cmp.Or(m.text("tx_hash"), tx)
		}
	}
	differs := func(key, want string) bool {
		stated := manifest.text(key)
		if strings.HasSuffix(key, "_hex") {
			stated = strings.ToLower(stated)
		}
		return manifest.body[key] != nil && stated != want
	}
	if differs("choice", choice) || differs("reason_hex", reason) || differs("supplier_hex", supplier) ||
		differs("amount", cmp.Or(amount, paid)) || differs("payment", payment) || differs("tx", tx) {
		return mismatch("wrong-summary")
	}
	return nil
}
