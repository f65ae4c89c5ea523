package member

import (
	"slices"

	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

// Check returns nil if members, in journal order, are the whole of one decision and nothing else.
// That they are anchored is the caller's to check.
func Check(id ID, members []*Member) error {
	cast, err := assign(id, members)
	if err != nil {
		return err
	}
	manifest := cast.manifest
	if manifest == nil {
		return at(cast.agent.Number, proof.Unverified.Errorf("no-manifest", "the decision has no MANIFEST, so nothing shows that none of its entries was left out"))
	}
	place := slices.Index(members, manifest)
	for _, later := range members[place+1:] {
		if later.Kind != KindPayment {
			return manifest.omits(later)
		}
	}
	if err := manifest.checkList(members[:place]); err != nil {
		return err
	}
	return manifest.checkSummary(members[:place])
}

// A cast is the entries of which a decision has one at most.
type cast struct{ agent, session, manifest, check, run, policy *Member }

// assign gives each member its part in the decision, and refuses one that has none.
func assign(id ID, members []*Member) (cast, error) {
	var c cast
	for _, m := range members {
		if m.fault != nil {
			return c, m.fault
		}
	}
	seen := make(map[merkle.Hash]bool, len(members))
	for i, m := range members {
		if seen[m.Hash] || i > 0 && members[i-1].Number == m.Number {
			return c, at(m.Number, proof.Mismatch.Errorf("repeated-entry", "entry %d appears twice", m.Number))
		}
		seen[m.Hash] = true
	}

	// The other members are tied to the decision through these, so these are placed first.
	for _, m := range members {
		var err error
		switch m.Kind {
		case KindAgent:
			err = fill(&c.agent, m, m.of(id.Invoice, id.Session) && id.Session != "")
		case KindSession:
			err = fill(&c.session, m, m.Link == id.Session)
		case KindManifest:
			err = fill(&c.manifest, m, m.of(id.Invoice, id.Session))
		}
		if err != nil {
			return c, err
		}
	}
	if c.agent == nil {
		return c, proof.Mismatch.Errorf("no-agent", "the decision has no AGENT entry, which would hold its choice")
	}
	if c.session == nil {
		return c, proof.Mismatch.Errorf("no-session", "the decision has no SESSION entry with the id %.80q", id.Session)
	}

	// Each kind here depends on the one before, whatever their order in the journal.
	for _, kind := range [...]string{KindDecision, KindRun, KindPolicy} {
		for _, m := range members {
			var err error
			switch {
			case m.Kind != kind:
			case kind == KindDecision:
				err = fill(&c.check, m, c.marked(id, m))
			case kind == KindRun:
				err = fill(&c.run, m, c.check != nil && c.check.Run != nil && m.Run != nil && *m.Run == *c.check.Run)
			default:
				err = fill(&c.policy, m, c.run != nil && m.Link == c.run.Link && m.Number < c.run.Number)
			}
			if err != nil {
				return c, err
			}
		}
	}
	for _, m := range members {
		if linkKey(m.Kind) == "" ||
			m.Kind == KindAnswer && !c.marked(id, m) ||
			m.Kind == KindPayment && !m.of(id.Invoice, id.Session) {
			return c, foreign(m)
		}
	}
	return c, nil
}

func (m *Member) of(invoice, link string) bool {
	return m.Invoice != nil && *m.Invoice == invoice && m.Link == link
}

// marked reports whether m is about the rule check that the agent chose on.
func (c *cast) marked(id ID, m *Member) bool {
	return m.of(id.Invoice, c.agent.mark) && m.Number < c.agent.Number
}

func fill(part **Member, m *Member, belongs bool) error {
	if !belongs {
		return foreign(m)
	}
	if *part != nil {
		return twice(m, "the decision has a second "+m.Kind)
	}
	*part = m
	return nil
}

func foreign(m *Member) error {
	return at(m.Number, proof.Mismatch.Errorf("foreign-entry", "entry %d (%.40q) is no part of this decision: it is of another session, invoice or rule check", m.Number, m.Kind))
}

func twice(m *Member, what string) error {
	return at(m.Number, proof.Mismatch.Errorf("second-entry", "%s, at entry %d", what, m.Number))
}
