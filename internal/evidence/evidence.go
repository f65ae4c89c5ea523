// Package evidence tells apart the things that a user may hand over, and checks either kind of proof.
package evidence

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/internal/jsonfile"
	"github.com/anchorlog/anchorlog/internal/story"
	"github.com/anchorlog/anchorlog/proof"
)

// A Kind is a kind of file.
type Kind string

// The kinds that Detect knows.
const (
	Journal       Kind = "journal"
	EntryProof    Kind = "entry"
	DecisionProof Kind = "decision"
	Link          Kind = "link"
)

// Detect reads as little of r as it takes to tell its kind. It does not say that r is well formed.
func Detect(r io.Reader) (Kind, error) {
	// The page's address, and whatever text was saved along with it, come before the proof in a link.
	text := jsonfile.Text(r)
	start, err := io.ReadAll(io.LimitReader(text, 8<<10))
	if err != nil {
		return "", proof.Classify(err)
	}
	if len(start) == 0 {
		return "", proof.Malformed.Errorf(jsonfile.NotJSON, "the file is empty")
	}
	if !bytes.HasPrefix(bytes.TrimSpace(start), []byte("{")) && bytes.Contains(start, []byte("#proof=")) {
		return Link, nil
	}
	kind, err := firstKnownKey(jsontext.NewDecoder(io.MultiReader(bytes.NewReader(start), text), jsontext.AllowDuplicateNames(true)))
	if _, ok := errors.AsType[*jsontext.SyntacticError](err); ok || errors.Is(err, io.EOF) {
		err = jsonfile.Fault(err)
	}
	if err != nil {
		return "", proof.Classify(err)
	}
	if kind == "" {
		return "", proof.Malformed.Errorf("not-a-proof", `this is no proof and no journal: it has none of the keys "proofs", "entry" and "entries"`)
	}
	return kind, nil
}

var kinds = map[string]Kind{"entries": Journal, "entry": EntryProof, "proofs": DecisionProof}

func firstKnownKey(d *jsontext.Decoder) (Kind, error) {
	if open, err := d.ReadToken(); err != nil || open.Kind() != '{' {
		return "", err
	}
	return nextKnownKey(d)
}

func nextKnownKey(d *jsontext.Decoder) (Kind, error) {
	for {
		key, err := d.ReadToken()
		if err != nil || key.Kind() == '}' {
			return "", err
		}
		if kind, ok := kinds[key.String()]; ok {
			return kind, nil
		}
		if err := d.SkipValue(); err != nil {
			return "", err
		}
	}
}

// A Proof is the proof of an entry or of a decision: exactly one field is set.
type Proof struct {
	Entry    *proof.Proof
	Decision *decision.Proof
}

// Read reads either kind of proof, or a link.
func Read(r io.Reader) (Proof, error) {
	data, err := jsonfile.ReadAll(r, jsonfile.MaxProofSize)
	if fault, ok := errors.AsType[*jsonfile.Error](err); ok && fault.Code == jsonfile.TooLarge {
		err = fmt.Errorf("%w for a proof; if it is a whole journal, audit it", err)
	}
	if err != nil {
		return Proof{}, proof.Classify(err)
	}
	kind, err := Detect(bytes.NewReader(data))
	if err != nil {
		return Proof{}, err
	}
	if kind != Link && hasTwoKinds(data) {
		return Proof{}, proof.Malformed.Errorf("not-a-proof", `this file can be read in two ways: it has more than one of the keys "proofs", "entry" and "entries"`)
	}
	switch kind {
	case EntryProof:
		p, err := proof.Read(bytes.NewReader(data))
		return Proof{Entry: &p}, err
	case DecisionProof:
		p, err := decision.Read(bytes.NewReader(data))
		return Proof{Decision: &p}, err
	case Link:
		p, err := decision.ParseLink(string(data))
		return Proof{Decision: &p}, err
	}
	return Proof{}, proof.Malformed.Errorf("not-a-proof", "this is a whole journal, not a proof: audit it, or make a proof from it")
}

// hasTwoKinds leaves any fault of syntax to the proof's own reader.
func hasTwoKinds(data []byte) bool {
	d := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true))
	first, _ := firstKnownKey(d)
	if d.SkipValue() != nil {
		return false
	}
	second, _ := nextKnownKey(d)
	return second != "" && second != first
}

// Kind returns EntryProof or DecisionProof.
func (p Proof) Kind() Kind {
	if p.Decision != nil {
		return DecisionProof
	}
	return EntryProof
}

// Shop returns the shop that the proof names, which is only its own claim.
func (p Proof) Shop() chain.Address {
	if p.Decision != nil {
		return p.Decision.Shop
	}
	return p.Entry.Shop
}

// Checked is what a check found to be anchored. It is empty if nothing was.
type Checked struct {
	// Entries is in journal order.
	Entries []proof.Entry
	// Decision is set only for a verified decision.
	Decision *decision.Decision
	Story    story.Story
}

// Check checks the proof. Beside the error "no-manifest", it still returns the anchored entries.
func (p Proof) Check(ctx context.Context, v *proof.Verifier) (Checked, error) {
	if p.Decision == nil {
		e, err := v.Check(ctx, *p.Entry)
		if err != nil {
			return Checked{}, err
		}
		return Checked{Entries: []proof.Entry{e}, Story: story.OfEntry(e)}, nil
	}
	d, verdict := decision.Check(ctx, v, *p.Decision)
	if verdict == nil {
		return Checked{d.Entries(), d, story.OfDecision(d)}, nil
	}
	if proof.Classify(verdict).Code != "no-manifest" {
		return Checked{}, verdict
	}
	entries, err := v.CheckAll(ctx, p.Decision.Proofs)
	if err != nil {
		return Checked{}, err
	}
	slices.SortFunc(entries, func(a, b proof.Entry) int { return cmp.Compare(a.Record().Number, b.Record().Number) })
	return Checked{Entries: entries, Story: story.OfEntries(entries)}, verdict
}
