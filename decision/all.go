package decision

import (
	"context"
	"iter"
	"slices"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision/internal/every"
	"github.com/anchorlog/anchorlog/decision/internal/member"
	"github.com/anchorlog/anchorlog/internal/parallel"
	"github.com/anchorlog/anchorlog/proof"
)

// ProveAll gives what [Prove] would for each decision of an [Index], from one reading of the journal. It
// keeps the text of the decisions' entries in memory while it runs.
//
// A decision that cannot be proved comes as a Proof with only Session and Invoice set, beside its
// error, and the others follow. If the journal cannot be read, that error comes last, with a zero Proof.
func ProveAll(ctx context.Context, j *proof.Journal) iter.Seq2[Proof, error] {
	return func(yield func(Proof, error) bool) {
		x, err := readCandidates(ctx, j, withEntry)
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

// candidates holds a journal's possible members, apart from those that no anchor covers.
type candidates struct {
	covered, tail member.Index
	ids           []ID
}

// batchDecisions is how many go to one core at a time.
const batchDecisions = 64

func readCandidates(ctx context.Context, j *proof.Journal, read func(proof.Entry) *member.Member) (*candidates, error) {
	x := new(candidates)
	var count uint64
	for m, err := range every.Read(j.Entries(ctx, chain.Query{}), func(e proof.Entry) (*member.Member, error) { return read(e), nil }) {
		if err != nil {
			return nil, err
		}
		x.covered.Add(m)
		count++
	}
	if count != j.Size() {
		return nil, proof.Unverified.Errorf("bad-journal", "the journal gave %d of the %d entries that its anchors cover", count, j.Size())
	}
	if err := x.tail.Load(ctx, unverified(j), chain.Query{From: j.Size() + 1}); err != nil {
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
