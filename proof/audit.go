package proof

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
)

// A Report is what an audit found. The verdict is the error that comes with it.
type Report struct {
	// Shop is the one that the file names.
	Shop chain.Address
	// Head is that of the whole file, by the hashes that it states.
	Head merkle.Head
	// Broken is the number of the first entry that breaks the hash chain, or 0.
	Broken uint64
	// Tip is zero, and Anchors is empty, if the anchors could not be read.
	Tip     Tip
	Anchors []AnchorResult
	// Covered is the size of the last anchor that holds, with all before it. Head.Size − Covered
	// entries are covered by no such anchor.
	Covered uint64
	// Journal gives the covered entries. It is nil unless the audit is verified.
	Journal *Journal
}

// An AnchorResult holds one anchor against a journal.
type AnchorResult struct {
	Anchor
	// Computed is the journal's root at the anchor's size. It is zero if the journal is shorter,
	// or if its chain breaks before then.
	Computed merkle.Hash `json:"computed,omitzero"`
	// Verdict is Unverified if the journal is shorter.
	Verdict Verdict `json:"verdict"`
}

// Audit streams a downloaded journal and holds it against every anchor of the shop, which it reads
// meanwhile. Entries after the last anchor are no fault, and are not verified.
//
// The report is never nil: after an error it has what was found. To read the verified entries
// afterwards, pass an open file, as [chain.Read] describes.
func (v *Verifier) Audit(ctx context.Context, journal io.Reader) (*Report, error) {
	ctx, cancel := context.WithCancel(ctx)
	var wg sync.WaitGroup
	defer wg.Wait()
	defer cancel()
	var list anchorList
	wg.Go(func() { list = v.list(ctx) })

	file, err := chain.Read(ctx, journal)
	if err != nil {
		return &Report{}, Classify(err)
	}
	return v.audit(ctx, file, func() anchorList {
		wg.Wait()
		return list
	})
}

// AuditFile is [Verifier.Audit] for a journal that has been read already.
func (v *Verifier) AuditFile(ctx context.Context, file *chain.File) (*Report, error) {
	return v.audit(ctx, file, func() anchorList { return v.list(ctx) })
}

// Open holds a journal against the anchors that it reaches, for making proofs and reading entries.
// Unlike an audit it accepts an older copy: see [Journal.Behind].
//
// A journal that is not a [*chain.File], such as a store's snapshot, is not read through. Each
// entry is checked against its anchor as it is read, but nothing shows that a query misses none.
func (v *Verifier) Open(ctx context.Context, journal chain.Journal) (*Journal, error) {
	if file, ok := journal.(*chain.File); ok {
		if err := Worst(v.expect(file.Shop()), file.Broken()); err != nil {
			return nil, err
		}
	}
	anchors, _, err := v.Anchors(ctx)
	if err != nil {
		return nil, err
	}
	results, err := compare(ctx, journal, anchors, 0)
	if err != nil {
		return nil, err
	}
	held, err := holding(results)
	if err != nil {
		return nil, err
	}
	return &Journal{v.shop, journal, anchors[:held], held < len(anchors)}, nil
}

type anchorList struct {
	anchors []Anchor
	tip     Tip
	err     error
}

func (v *Verifier) list(ctx context.Context) (l anchorList) {
	l.anchors, l.tip, l.err = v.Anchors(ctx)
	return l
}

func (v *Verifier) audit(ctx context.Context, file *chain.File, anchors func() anchorList) (*Report, error) {
	report := &Report{Shop: file.Shop()}
	var err error
	if report.Head, err = file.Tree(ctx).Head(file.Size()); err != nil {
		return report, Classify(err)
	}
	if link, ok := errors.AsType[*chain.LinkError](file.Broken()); ok {
		report.Broken = link.Number
	}
	if err := v.expect(file.Shop()); err != nil {
		return report, err
	}
	list := anchors()
	report.Tip = list.tip
	if list.err != nil {
		return report, Worst(file.Broken(), list.err)
	}
	if report.Anchors, err = compare(ctx, file, list.anchors, report.Broken); err != nil {
		return report, Worst(file.Broken(), err)
	}
	held, err := holding(report.Anchors)
	if held > 0 {
		report.Covered = list.anchors[held-1].Size
	}
	if err := Worst(file.Broken(), err); err != nil {
		return report, err
	}
	if held < len(list.anchors) {
		err := Unverified.Errorf("older-copy", "this is an older copy, or one cut short: it has %d entries, and the newest anchor covers %d",
			file.Size(), list.anchors[len(list.anchors)-1].Size)
		err.Anchor = list.anchors[held].Number
		return report, err
	}
	report.Journal = &Journal{shop: v.shop, source: file, anchors: list.anchors}
	return report, nil
}

// compare holds each anchor against the journal, whose chain breaks at the entry broken, if not 0.
func compare(ctx context.Context, journal chain.Journal, anchors []Anchor, broken uint64) ([]AnchorResult, error) {
	tree := remember(journal.Tree(ctx))
	results := make([]AnchorResult, len(anchors))
	for i, anchor := range anchors {
		if err := ctx.Err(); err != nil {
			return nil, Classify(err)
		}
		result := AnchorResult{Anchor: anchor, Verdict: Mismatch}
		switch {
		case anchor.Size > journal.Size():
			result.Verdict = Unverified
		case broken == 0 || anchor.Size < broken:
			head, err := tree.Head(anchor.Size)
			if err != nil {
				return nil, Classify(err)
			}
			if result.Computed = head.Root; head == anchor.Head {
				result.Verdict = Verified
			}
		}
		results[i] = result
	}
	return results, nil
}

// holding counts the anchors that hold, up to the first that does not. If that one is
// contradicted, it also names the entries that can be at fault.
func holding(results []AnchorResult) (held int, err error) {
	var covered uint64
	for ; held < len(results) && results[held].Verdict == Verified; held++ {
		covered = results[held].Size
	}
	if held == len(results) || results[held].Verdict != Mismatch {
		return held, nil
	}
	failed := results[held]
	e := Mismatch.Errorf("anchor-mismatch", "the journal contradicts anchor %d: among entries %d to %d, one was changed, removed, added or moved",
		failed.Number, covered+1, failed.Size)
	e.Entry, e.LastEntry, e.Anchor, e.Anchored, e.Computed = covered+1, failed.Size, failed.Number, failed.Root, failed.Computed
	return held, e
}
