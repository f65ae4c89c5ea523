package member

import (
	"context"
	"encoding/hex"
	"iter"
	"slices"
	"strings"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision/internal/body"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

// A Summary is a decision in short. Whatever is absent is "".
type Summary struct{ Choice, Reason, Supplier, Amount, Payment, Tx string }

// summaryKeys are a MANIFEST's names for the values of [Summary.written].
var summaryKeys = [...]string{"choice", "reason_hex", "supplier_hex", "amount", "payment", "tx"}

func (s *Summary) fields() [len(summaryKeys)]*string {
	return [...]*string{&s.Choice, &s.Reason, &s.Supplier, &s.Amount, &s.Payment, &s.Tx}
}

// written returns the summary as a MANIFEST spells it.
func (s Summary) written() Summary {
	s.Reason, s.Supplier = hex.EncodeToString([]byte(s.Reason)), hex.EncodeToString([]byte(s.Supplier))
	return s
}

// Summarize returns the summary of members in journal order.
func Summarize(members []*Member) Summary {
	var s Summary
	var paid string
	for _, m := range members {
		switch m.Kind {
		case KindAgent:
			s.Choice, s.Reason = m.summary.Choice, m.summary.Reason
		case KindDecision:
			s.Supplier, s.Amount = m.summary.Supplier, m.summary.Amount
		case KindPayment:
			s.Payment, paid = m.summary.Payment, m.summary.Amount
			if m.summary.Tx != "" {
				s.Tx = m.summary.Tx
			}
		}
	}
	if s.Amount == "" {
		s.Amount = paid
	}
	return s
}

// Manifest returns the body of the MANIFEST for a decision whose SESSION and AGENT entries have been
// written. It refuses a decision that would not verify, such as one that reuses a session's id.
func Manifest(ctx context.Context, entries func(context.Context, chain.Query) iter.Seq2[chain.Record, error], session, invoice string) (map[string]any, error) {
	id := ID{session, invoice}
	members, err := Gather(ctx, SourceOf(entries, Read), id)
	if err != nil {
		return nil, err
	}
	cast, err := assign(id, members)
	if err != nil {
		return nil, err
	}
	if cast.manifest != nil {
		return nil, twice(cast.manifest, "this decision already has a MANIFEST")
	}
	hashes := make([]string, len(members))
	for i, m := range members {
		hashes[i] = m.Hash.String()
	}
	manifest := map[string]any{"entries": hashes, "session": session}
	summary := Summarize(members).written()
	for i, value := range summary.fields() {
		manifest[summaryKeys[i]] = *value
	}
	return manifest, nil
}

func (m *Member) readManifest(fields body.Object) error {
	list := fields.Get("entries")
	if !list.IsArray() {
		return at(m.Number, proof.Malformed.Errorf("bad-manifest", "the MANIFEST at entry %d has no list of entries", m.Number))
	}
	const spelledHash = 2*len(merkle.Hash{}) + len(`"",`)
	m.listed = make([]merkle.Hash, 0, len(list)/spelledHash)
	for item := range list.All() {
		var hash merkle.Hash
		if !item.IsString() || hash.UnmarshalText([]byte(item.Text())) != nil {
			return at(m.Number, proof.Malformed.Errorf("bad-manifest", "item %d in the list of the MANIFEST at entry %d is not a hash", len(m.listed)+1, m.Number))
		}
		m.listed = append(m.listed, hash)
	}
	for i, value := range m.summary.fields() {
		if key := summaryKeys[i]; fields.Get(key) != "" {
			m.stated |= 1 << i
			*value = fields.Text(key)
		}
	}
	m.summary.Reason, m.summary.Supplier = strings.ToLower(m.summary.Reason), strings.ToLower(m.summary.Supplier)
	return nil
}

// checkList requires that the MANIFEST lists exactly the members before it.
func (m *Member) checkList(before []*Member) error {
	if slices.EqualFunc(m.listed, before, func(h merkle.Hash, b *Member) bool { return h == b.Hash }) {
		return nil
	}
	unmatched := make(map[merkle.Hash]bool, len(m.listed))
	for _, hash := range m.listed {
		if unmatched[hash] {
			return at(m.Number, proof.Mismatch.Errorf("repeated-entry", "the MANIFEST at entry %d lists %v twice", m.Number, hash))
		}
		unmatched[hash] = true
	}
	for _, b := range before {
		if !unmatched[b.Hash] {
			return m.omits(b)
		}
		delete(unmatched, b.Hash)
	}
	for _, hash := range m.listed {
		if unmatched[hash] {
			return at(m.Number, proof.Mismatch.Errorf("missing-entry", "the MANIFEST at entry %d lists %v, which is not among this decision's entries", m.Number, hash))
		}
	}
	return nil
}

func (m *Member) omits(other *Member) error {
	return at(other.Number, proof.Mismatch.Errorf("unlisted-entry", "the MANIFEST at entry %d does not list the %s at entry %d", m.Number, other.Kind, other.Number))
}

// checkSummary compares each key of the summary that the MANIFEST has; early ones have none.
func (m *Member) checkSummary(before []*Member) error {
	summary := Summarize(before)
	// Many decisions can share one rule check, so its supplier is spelled only as far as can matter.
	const quoted = 80
	summary.Supplier = summary.Supplier[:min(len(summary.Supplier), len(m.summary.Supplier)+quoted)]
	summary = summary.written()
	stated := m.summary.fields()
	for i, want := range summary.fields() {
		if m.stated&(1<<i) != 0 && *stated[i] != *want {
			return at(m.Number, proof.Mismatch.Errorf("wrong-summary", "the MANIFEST at entry %d gives %s as %.80q, but its entries give %.80q", m.Number, summaryKeys[i], *stated[i], *want))
		}
	}
	return nil
}
