// Package member holds the rules for which entries make up a decision and for what its MANIFEST says.
// The recorder writes by them, and the prover and the checker read by them.
package member

import (
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision/internal/body"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

// The kinds of entry that a decision can hold.
const (
	KindPolicy   = "POLICY"
	KindRun      = "RUN"
	KindDecision = "DECISION"
	KindAnswer   = "ANSWER"
	KindPayment  = "PAYMENT"
	KindSession  = "SESSION"
	KindAgent    = "AGENT"
	KindManifest = "MANIFEST"
)

// linkKey returns the key of the body that ties an entry of this kind to a decision, or "" if none can.
func linkKey(kind string) string {
	switch kind {
	case KindPolicy, KindRun:
		return "policy"
	case KindDecision, KindAnswer:
		return "fingerprint"
	case KindSession:
		return "id"
	case KindPayment, KindAgent, KindManifest:
		return "session"
	}
	return ""
}

// An ID names a decision.
type ID struct{ Session, Invoice string }

// A Member is what the rules need to know of an entry. It does not hold on to the entry's text.
type Member struct {
	Number  uint64
	Hash    merkle.Hash
	Kind    string
	Run     *int64
	Invoice *string
	At      string // set for an AGENT
	// Link is the value of the kind's linkKey: a session, a fingerprint or a policy.
	Link string
	// Entry is the caller's to set, if it wants the verified entry back.
	Entry *proof.Entry

	mark    string        // an AGENT's fingerprint
	summary Summary       // its share of the summary, or what a MANIFEST states
	stated  uint8         // which of summaryKeys a MANIFEST has, one bit each
	listed  []merkle.Hash // a MANIFEST's entries
	fault   error         // why the body cannot be read
	claims  []string      // stands in for Link when the body cannot be parsed
}

// Read takes from a record what the rules need. A body that cannot be read is reported by [Check],
// and only for the decisions that it could belong to.
func Read(r chain.Record) *Member {
	m := &Member{Number: r.Number, Hash: r.Hash, Kind: r.Kind, Run: r.Run, Invoice: r.Invoice}
	key := linkKey(r.Kind)
	if key == "" {
		return m
	}
	fields, err := Body(r)
	if err != nil {
		m.fault, m.claims = err, claims(r.Body, key)
		return m
	}
	m.Link = link(key, fields.Get(key))
	switch r.Kind {
	case KindAgent:
		m.At, m.mark = strings.Clone(r.At), fields.Text("fingerprint")
		m.summary = Summary{Choice: fields.Text("choice"), Reason: fields.Text("reason")}
	case KindDecision:
		m.summary = Summary{Supplier: fields.Text("supplier"), Amount: fields.Text("amount")}
	case KindPayment:
		m.summary = Summary{Amount: fields.Text("amount"), Payment: fields.Text("status"), Tx: fields.Text("tx_hash")}
	case KindManifest:
		m.fault = m.readManifest(fields)
	}
	return m
}

// claims returns each link that some reader could take from a body that we refuse.
func claims(text, key string) []string {
	var links []string
	for _, value := range body.Salvage(text, key) {
		links = append(links, link(key, value))
	}
	slices.Sort(links)
	return slices.Compact(links)
}

func link(key string, v body.Value) string {
	if (key == "session" || key == "id") && !v.IsString() {
		return ""
	}
	return strings.Clone(v.Text())
}

// Links returns the Link, or for a body that cannot be read, each one that it might be taken to have.
func (m *Member) Links() []string {
	if m.claims != nil {
		return m.claims
	}
	if m.fault != nil && m.Link == "" {
		return nil
	}
	return []string{m.Link}
}

// maxDecisions bounds how often one entry's invoice is repeated. The entry is still a member of each
// decision that it names.
const maxDecisions = 8

// Decisions returns the decision that an AGENT or a MANIFEST stands for. Other entries stand for
// none, and only one that cannot be read stands for several.
func (m *Member) Decisions() []ID {
	if m.Invoice == nil || m.Kind != KindAgent && m.Kind != KindManifest {
		return nil
	}
	var ids []ID
	for _, session := range m.Links() {
		if session != "" && len(ids) < maxDecisions {
			ids = append(ids, ID{session, *m.Invoice})
		}
	}
	return ids
}

// Body parses a record's body. Its error is a verdict.
func Body(r chain.Record) (body.Object, error) {
	fields, err := body.Parse(r.Body)
	var fault *proof.Error
	switch {
	case err == nil:
		return fields, nil
	case errors.Is(err, jsontext.ErrDuplicateName):
		fault = proof.Malformed.Errorf("body-repeats-key", "the body of entry %d has a repeated key, so it can be read in two ways: %.200w", r.Number, err)
	case errors.Is(err, body.ErrTooDeep):
		fault = proof.Malformed.Errorf("body-too-deep", "the body of entry %d cannot be read: %w", r.Number, err)
	default:
		fault = proof.Malformed.Errorf("bad-body", "the body of entry %d cannot be read: %w", r.Number, err)
	}
	return nil, at(r.Number, fault)
}

// at names the entry that a verdict is about.
func at(number uint64, err *proof.Error) error {
	err.Entry = number
	return err
}
