// Package view runs the audit page's checks and says what the page shows. It calls the same packages as
// the command line, and builds on any platform; package wasm hands it the browser's files and fetch.
//
// Any string in a result may hold text from a file or a node. Whoever shows it must keep it text.
package view

import (
	"context"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/internal/evidence"
	"github.com/anchorlog/anchorlog/internal/story"
	"github.com/anchorlog/anchorlog/proof"
)

// A Report is one screen of the page.
type Report struct {
	// Kind is empty for input that could not be read.
	Kind    evidence.Kind `json:"kind"`
	Verdict *Verdict      `json:"verdict"` // nil until [Check.Decisions] has given it
	// Shop is the one that the evidence names, and Expected the one that the reader gave.
	Shop     string `json:"shop"`
	Expected string `json:"expected"`
	// Asked has the hosts of the nodes that were contacted.
	Asked   []string     `json:"asked"`
	Checked string       `json:"checked"`
	Journal *Journal     `json:"journal"`
	Story   *story.Story `json:"story"`
}

// Evidence is a file or a link that has been read, and can be checked again without reading it again.
type Evidence struct {
	file  *chain.File
	proof evidence.Proof
	err   error

	mu      sync.Mutex
	listed  uint64 // how many entries results covers
	results []decision.Result
}

// ReadFile reads a journal, either kind of proof, or a saved link. Checking the result reports any fault.
func ReadFile(ctx context.Context, r *io.SectionReader) *Evidence {
	// A journal is tried first, because telling the kind would pass once more over its long list of proofs.
	file, notJournal := chain.Open(ctx, r)
	if notJournal == nil {
		return &Evidence{file: file}
	}
	if kind, err := evidence.Detect(io.NewSectionReader(r, 0, r.Size())); err != nil {
		return &Evidence{err: err}
	} else if kind == evidence.Journal {
		return &Evidence{err: notJournal}
	}
	p, err := evidence.Read(io.NewSectionReader(r, 0, r.Size()))
	return &Evidence{proof: p, err: err}
}

// ReadLink reads a link to a decision, made for this page or any other.
func ReadLink(link string) *Evidence {
	p, err := decision.ParseLink(link)
	return &Evidence{proof: evidence.Proof{Decision: &p}, err: err}
}

// A Check is evidence held against one choice of nodes and shop.
type Check struct {
	Report Report

	evidence *Evidence
	nodes    *nodes
	journal  *proof.Journal // only if the audit is verified
}

// Check holds the evidence against the anchors. If trust names no shop, the one in the evidence is used.
func (e *Evidence) Check(ctx context.Context, trust Trust, post Post) *Check {
	c := &Check{Report: Report{Checked: story.Time(time.Now())}, evidence: e}
	if e.err != nil {
		c.Report.Verdict = judge(e.err, "")
		return c
	}
	var shop chain.Address
	if e.file != nil {
		c.Report.Kind, shop = evidence.Journal, e.file.Shop()
	} else {
		c.Report.Kind, shop = e.proof.Kind(), e.proof.Shop()
	}
	c.Report.Shop = shop.String()

	var err error
	if typed := strings.TrimSpace(trust.Shop); typed != "" {
		if shop, err = chain.ParseAddress(typed); err != nil {
			c.Report.Verdict = judge(proof.Malformed.Errorf("bad-address", "the shop to compare with cannot be used: %w", err), "")
			return c
		}
		c.Report.Expected = shop.String()
	}
	if c.nodes, err = dial(trust, post); err != nil {
		c.Report.Verdict = judge(err, "")
		return c
	}
	if verifier := proof.NewVerifier(c.nodes.reader, shop); e.file != nil {
		c.audit(ctx, verifier)
	} else {
		c.checkProof(ctx, verifier)
	}
	c.Report.Asked = c.nodes.asked()
	return c
}

func (c *Check) checkProof(ctx context.Context, v *proof.Verifier) {
	p := c.evidence.proof
	checked, err := p.Check(ctx, v)
	if checked.Entries != nil {
		c.Report.Story = &checked.Story
	}
	if p.Decision == nil {
		c.Report.Verdict = judge(err, "this entry was anchored on the chain, and is unchanged")
		return
	}
	c.Report.Verdict = judge(err, "this decision was anchored on the chain and is unchanged, and no entry that it lists is missing")
}
