// Package conformance_test runs the library over the conformance kit.
package conformance_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/internal/evidence"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
	"github.com/anchorlog/anchorlog/proof/conformance"
	"github.com/anchorlog/anchorlog/proof/witness"
)

func TestLibrary(t *testing.T) {
	for _, c := range conformance.Cases() {
		t.Run(c.Name, func(t *testing.T) {
			input := c.Bytes()
			for _, way := range ways[c.Task] {
				output, err := way(trial{t, c.Question, input, proof.NewVerifier(source{c.Question}, c.Question.Shop)})
				answer := conformance.Answer{Verdict: proof.VerdictOf(err).String(), Output: output}
				if err != nil {
					answer.Code, answer.Output = proof.Classify(err).Code, ""
				}
				if wrong := c.Judge(answer); wrong != nil {
					t.Errorf("%s\n%v (%v)", c.Scenario, wrong, err)
				}
			}
			if len(ways[c.Task]) == 0 {
				t.Error("no way to run this task")
			}
		})
	}
}

// ways lists, for each task, the calls that a user could make for it.
var ways = map[string][]func(trial) (string, error){
	"canonical":      {trial.canonical},
	"root":           {trial.root},
	"inclusion":      {trial.inclusion},
	"journal":        {trial.audit, trial.auditFile},
	"entry":          {trial.entry, trial.anyProof},
	"decision":       {trial.decision, trial.anyProof},
	"link":           {trial.link},
	"prove-entry":    {trial.proveEntry},
	"prove-decision": {trial.proveDecision, trial.proveAll},
	"arc-proof":      {trial.arcProof},
	"witness":        {trial.witness},
}

type source struct{ q conformance.Question }

func (s source) Tip(context.Context, chain.Address) (proof.Tip, error) {
	if s.q.Anchors == nil {
		return proof.Tip{}, errors.New("the node is down")
	}
	return proof.Tip{Count: uint64(len(s.q.Anchors)), Block: s.q.Block, Time: time.Unix(s.q.BlockTime, 0)}, nil
}

func (s source) Anchors(_ context.Context, _ chain.Address, indexes []uint64) (anchors []proof.Anchor, _ error) {
	for _, i := range indexes {
		anchors = append(anchors, proof.Anchor{Head: s.q.Anchors[i].Head, Time: time.Unix(s.q.Anchors[i].AnchoredAt, 0)})
	}
	return anchors, nil
}

type trial struct {
	*testing.T
	q     conformance.Question
	input []byte
	v     *proof.Verifier
}

func (t trial) file() *bytes.Reader { return bytes.NewReader(t.input) }

func (t trial) canonical() (string, error) {
	text, err := chain.Canonical(jsontext.Value(t.input))
	return string(text), err
}

func (t trial) root() (string, error) {
	var leaves []merkle.Hash
	err := json.Unmarshal(t.input, &leaves)
	var tree merkle.Stream
	for _, leaf := range leaves {
		tree.Append(merkle.LeafHash(leaf[:]))
	}
	return tree.Head().Root.String(), err
}

func (t trial) inclusion() (string, error) {
	var claim struct {
		merkle.Head
		Leaf  merkle.Hash   `json:"leaf"`
		Index uint64        `json:"index"`
		Path  []merkle.Hash `json:"proof"`
	}
	if err := json.Unmarshal(t.input, &claim); err != nil {
		t.Fatal(err)
	}
	return "", merkle.CheckInclusion(claim.Head, claim.Index, merkle.LeafHash(claim.Leaf[:]), claim.Path)
}

func (t trial) audit() (string, error) {
	_, err := t.v.Audit(t.Context(), t.file())
	return "", err
}

func (t trial) auditFile() (string, error) {
	file, err := chain.Open(t.Context(), t.file())
	if err == nil {
		_, err = t.v.AuditFile(t.Context(), file)
	}
	return "", err
}

func (t trial) entry() (string, error) {
	p, err := proof.Read(t.file())
	if err == nil {
		_, err = t.v.Check(t.Context(), p)
	}
	return "", err
}

func (t trial) decision() (string, error) {
	p, err := decision.Read(t.file())
	if err == nil {
		_, err = decision.Check(t.Context(), t.v, p)
	}
	return "", err
}

func (t trial) link() (string, error) {
	p, err := decision.ParseLink(string(t.input))
	if err == nil {
		_, err = decision.Check(t.Context(), t.v, p)
	}
	return "", err
}

// anyProof is the way of the command line and the page.
func (t trial) anyProof() (string, error) {
	p, err := evidence.Read(t.file())
	if err == nil {
		_, err = p.Check(t.Context(), t.v)
	}
	return "", err
}

func (t trial) open() (*proof.Journal, error) {
	file, err := chain.Open(t.Context(), t.file())
	if err != nil {
		return nil, err
	}
	return t.v.Open(t.Context(), file)
}

func (t trial) proveEntry() (string, error) {
	j, err := t.open()
	if err != nil {
		return "", err
	}
	p, err := j.Prove(t.Context(), t.q.Number)
	return fmt.Sprint(p.Head.Size, " ", strings.Trim(fmt.Sprint(p.Path), "[]")), err
}

func (t trial) find() (*proof.Journal, decision.ID, error) {
	id := decision.ID{Session: t.q.Session, Invoice: t.q.Invoice}
	j, err := t.open()
	if err != nil || id.Session != "" {
		return j, id, err
	}
	ids, err := decision.Find(t.Context(), j, id.Invoice)
	if err != nil {
		return nil, id, err
	}
	if len(ids) > 1 { // the library lists them, and the command refuses to choose
		return nil, id, proof.Malformed.Errorf("several-decisions", "%d fit", len(ids))
	}
	return j, ids[0], nil
}

func numbers(p decision.Proof) string {
	var list []uint64
	for _, inner := range p.Proofs {
		list = append(list, inner.Number)
	}
	return strings.Trim(fmt.Sprint(list), "[]")
}

func (t trial) proveDecision() (string, error) {
	j, id, err := t.find()
	if err != nil {
		return "", err
	}
	p, err := decision.Prove(t.Context(), j, id)
	return numbers(p), err
}

// proveAll takes the verdict from the index of all decisions, where that lists the one asked for.
func (t trial) proveAll() (string, error) {
	j, id, err := t.find()
	if err != nil {
		return "", err
	}
	index, err := decision.ReadIndex(t.Context(), j)
	if err != nil {
		return "", err
	}
	for _, result := range index.Results() {
		if result.ID == id && result.Err != nil && proof.Classify(result.Err).Code != "no-manifest" {
			return "", result.Err
		}
	}
	for p, err := range decision.ProveAll(t.Context(), j) {
		if err == nil && p.Session == id.Session && p.Invoice == id.Invoice {
			return numbers(p), nil
		}
	}
	return "", proof.Malformed.Errorf("no-such-decision", "it is not listed")
}

func (t trial) arcProof() (string, error) {
	p, err := decision.Read(t.file())
	if err != nil {
		return "", err
	}
	d, err := decision.Check(t.Context(), t.v, p)
	if err != nil {
		return "", err
	}
	value, err := arc.VerifierInput(p.Proofs[len(p.Proofs)-1], d.Manifest().Anchor())
	return fmt.Sprintf("0x%x", value), err
}

func (t trial) witness() (string, error) {
	w := witness.Witness{Path: filepath.Join(t.TempDir(), "record.json"), ChainID: t.q.ChainID, Contract: t.q.Contract}
	var journal *chain.File
	var err error
	if t.q.Record != nil {
		err = os.WriteFile(w.Path, []byte(*t.q.Record), 0o600)
	}
	if len(t.input) > 0 && err == nil {
		journal, err = chain.Read(t.Context(), t.file())
	}
	if err == nil {
		_, err = w.Check(t.Context(), t.v, journal)
	}
	return "", err
}
