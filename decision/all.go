package decision

import (
	"context"
	"iter"
	"slices"
	"sort"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision/internal/member"
	"github.com/anchorlog/anchorlog/internal/parallel"
	"github.com/anchorlog/anchorlog/proof"
)

// A Result is the verdict on one decision of a journal.
type Result struct {
	// Summary holds only the ID, unless the decision is verified.
	Summary
	// Verdict is that of Err, and stands for it in JSON.
	Verdict proof.Verdict `json:"verdict"`
	// Err is as [Get] describes: nil only for verified. The code "not-anchored" marks a decision
	// that is newer than the last anchor.
	Err error `json:"-"`
}

// List checks every decision of a journal, in the order in which they were made. It reads the journal
// once, and does not keep the entries' text. Its own error says only that the journal could not be
// read, or is an older copy: each decision's verdict is in its Result.
func List(ctx context.Context, j *proof.Journal) ([]Result, error) {
	if err := whole(j); err != nil {
		return nil, err
	}
	x, err := readIndex(ctx, j, func(e proof.Entry) *member.Member { return member.Read(e.Record()) })
	if err != nil {
		return nil, err
	}
	x.covered.VerdictsOnly = true
	anchors := j.Anchors()
	results := make([]Result, len(x.ids))
	parallel.Ranges(len(results), batchDecisions, func(start, end int) {
		for i := start; i < end && ctx.Err() == nil; i++ {
			id := x.ids[i]
			members := x.covered.Members(member.ID(id))
			if err := judge(j, id, members, &x.tail); err != nil {
				results[i] = Result{Summary{ID: id}, proof.VerdictOf(err), err}
				continue
			}
			manifest := member.First(members, member.KindManifest)
			first := sort.Search(len(anchors), func(a int) bool { return anchors[a].Size >= manifest.Number })
			results[i] = Result{summarize(id, members, anchors[first].Time), proof.Verified, nil}
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, proof.Classify(err)
	}
	return results, nil
}

// ProveAll gives what [Prove] would for each decision of [List], from one reading of the journal. It
// keeps the text of the decisions' entries in memory while it runs.
//
// A decision that cannot be proved comes as a Proof with only Session and Invoice set, beside its
// error, and the others follow. If the journal cannot be read, that error comes last, with a zero Proof.
func ProveAll(ctx context.Context, j *proof.Journal) iter.Seq2[Proof, error] {
	return func(yield func(Proof, error) bool) {
		x, err := readIndex(ctx, j, withEntry)
		if err != nil {
			yield(Proof{}, err)
			return
		}
		type proved struct {
			Proof
			err error
		}
		for batch := range parallel.Map(slices.Chunk(x.ids, batchDecisions), func(ids []ID) []proved {
			batch := make([]proved, len(ids))
			for i, id := range ids {
				members := x.covered.Members(member.ID(id))
				p, err := prove(ctx, j, id, members, judge(j, id, members, &x.tail))
				p.Session, p.Invoice = id.Session, id.Invoice
				batch[i] = proved{p, err}
			}
			return batch
		}) {
			for _, p := range batch {
				if ctx.Err() != nil {
					yield(Proof{}, proof.Classify(ctx.Err()))
					return
				}
				if !yield(p.Proof, p.err) {
					return
				}
			}
		}
	}
}

// An index holds a journal's possible members, apart from those that no anchor covers.
type index struct {
	covered, tail member.Index
	ids           []ID
}

// How much work goes to one core at a time.
const (
	batchEntries   = 256
	batchBytes     = 1 << 20
	batchDecisions = 64
)

func readIndex(ctx context.Context, j *proof.Journal, read func(proof.Entry) *member.Member) (*index, error) {
	x := new(index)
	var err error
	var count uint64
	batches := func(yield func([]proof.Entry) bool) {
		var batch []proof.Entry
		var size int
		for e, failed := range j.Entries(ctx, chain.Query{}) {
			if err = failed; err != nil {
				return
			}
			count++
			batch = append(batch, e)
			if size += len(e.Record().Body); size >= batchBytes || len(batch) == batchEntries {
				if !yield(batch) {
					return
				}
				batch, size = make([]proof.Entry, 0, batchEntries), 0
			}
		}
		yield(batch)
	}
	for members := range parallel.Map(batches, func(batch []proof.Entry) []*member.Member {
		members := make([]*member.Member, len(batch))
		for i, e := range batch {
			members[i] = read(e)
		}
		return members
	}) {
		for _, m := range members {
			x.covered.Add(m)
		}
	}
	if err == nil && count != j.Size() {
		err = proof.Unverified.Errorf("bad-journal", "the journal gave %d of the %d entries that its anchors cover", count, j.Size())
	}
	if err == nil {
		err = x.tail.Load(ctx, unverified(j), chain.Query{From: j.Size() + 1})
	}
	if err != nil {
		return nil, proof.Classify(err)
	}
	for _, id := range x.covered.IDs() {
		x.ids = append(x.ids, ID(id))
	}
	for _, id := range x.tail.IDs() {
		if !x.covered.Has(id) {
			x.ids = append(x.ids, ID(id))
		}
	}
	return x, nil
}
