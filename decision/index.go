package decision

import (
	"context"
	"slices"
	"sort"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision/internal/member"
	"github.com/anchorlog/anchorlog/internal/parallel"
	"github.com/anchorlog/anchorlog/proof"
)

// An Index holds the verdict on each decision of a journal, and where its entries are. Only [ReadIndex]
// makes one. It is safe for concurrent use, and the journal's file or store must stay open.
type Index struct {
	journal *proof.Journal
	results []Result
	entries [][]uint64 // for each result that is verified, the numbers of its entries
	places  map[ID]int
}

// A Result is the verdict on one decision of a journal.
type Result struct {
	// Summary holds only the ID, unless the decision is verified.
	Summary
	// Verdict is that of Err, and stands for it in JSON.
	Verdict proof.Verdict `json:"verdict"`
	// Err is nil only for verified. The code "not-anchored" marks a decision that is newer than the last anchor.
	Err error `json:"-"`
}

// ReadIndex checks every decision against the whole journal. Beyond what [Check] requires, the journal must
// hold no second AGENT, SESSION or MANIFEST for a decision, and no earlier member that its MANIFEST omits.
// It reads every entry once, so none can hide from it, and does not keep their text.
//
// Its own error says only that the journal could not be read, or is [proof.Journal.Behind] and so not whole.
// Each decision's verdict is in its [Result].
func ReadIndex(ctx context.Context, j *proof.Journal) (*Index, error) {
	if j.Behind() {
		return nil, proof.Unverified.Errorf("older-copy", "the shop has anchored more entries than this copy holds, and they may overrule it: get a newer copy of the journal")
	}
	c, err := readCandidates(ctx, j, func(e proof.Entry) *member.Member { return member.Read(e.Record()) })
	if err != nil {
		return nil, err
	}
	c.covered.VerdictsOnly = true
	anchors, count := j.Anchors(), len(c.ids)
	x := &Index{j, make([]Result, count), make([][]uint64, count), make(map[ID]int, count)}
	parallel.Ranges(count, batchDecisions, func(start, end int) {
		for i := start; i < end && ctx.Err() == nil; i++ {
			id := c.ids[i]
			members := c.covered.Members(member.ID(id))
			if err := judge(j, id, members, &c.tail); err != nil {
				x.results[i] = Result{Summary{ID: id}, proof.VerdictOf(err), err}
				continue
			}
			manifest := member.First(members, member.KindManifest)
			first := sort.Search(len(anchors), func(a int) bool { return anchors[a].Size >= manifest.Number })
			x.results[i] = Result{summarize(id, members, anchors[first].Time), proof.Verified, nil}
			x.entries[i] = make([]uint64, len(members))
			for n, m := range members {
				x.entries[i][n] = m.Number
			}
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, proof.Classify(err)
	}
	for i, id := range c.ids {
		x.places[id] = i
	}
	return x, nil
}

// Results returns the verdict on each decision, in the order in which they were made.
func (x *Index) Results() []Result { return slices.Clone(x.results) }

// Get returns the content of a verified decision, with every payment state that is anchored. For any
// other it returns the error of its [Result]. It reads only that decision's entries, and checks them again.
func (x *Index) Get(ctx context.Context, id ID) (*Decision, error) {
	place, found := x.places[id]
	if !found {
		return nil, noSuchDecision(id)
	}
	if err := x.results[place].Err; err != nil {
		return nil, err
	}
	d := &Decision{summary: x.results[place].Summary}
	for i, number := range x.entries[place] {
		for e, err := range x.journal.Entries(ctx, chain.Query{From: number, To: number}) {
			if err != nil {
				return nil, err
			}
			d.entries = append(d.entries, e)
		}
		if len(d.entries) == i {
			return nil, proof.Unverified.Errorf("bad-journal", "the journal did not give entry %d", number)
		}
	}
	return d, nil
}
