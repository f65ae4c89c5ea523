package proof

import (
	"context"
	"iter"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
)

// An Entry is a journal's entry that an anchor was seen to cover. Only a successful check makes one.
type Entry struct {
	shop   chain.Address
	record chain.Record
	anchor Anchor
}

// Shop returns the shop whose journal holds the entry.
func (e Entry) Shop() chain.Address { return e.shop }

// Record returns the entry and its place. Its At is only the time that the writer claims.
func (e Entry) Record() chain.Record { return e.record.Clone() }

// Anchor returns the first anchor that covers the entry. The entry existed by that anchor's time.
func (e Entry) Anchor() Anchor { return e.anchor }

// MarshalJSON writes {anchor, entry, number}, for a report. That is no evidence, and cannot be read back: keep the [Proof].
func (e Entry) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Anchor Anchor      `json:"anchor"`
		Entry  chain.Entry `json:"entry"`
		Number uint64      `json:"number"`
	}{e.anchor, e.record.Entry, e.record.Number})
}

// A Journal is the part of a journal that its anchors cover and confirm. Only [Verifier.Audit],
// [Verifier.AuditFile] and [Verifier.Open] make one. It reads the entries from the file or store
// that it was made from, which must stay open.
type Journal struct {
	shop    chain.Address
	source  chain.Journal
	anchors []Anchor
	behind  bool
}

// Shop returns the journal's shop.
func (j *Journal) Shop() chain.Address { return j.shop }

// Size returns the number of entries that are covered.
func (j *Journal) Size() uint64 {
	if len(j.anchors) == 0 {
		return 0
	}
	return j.anchors[len(j.anchors)-1].Size
}

// Anchors returns the anchors that the journal matches, the oldest first.
func (j *Journal) Anchors() []Anchor { return slices.Clone(j.anchors) }

// Behind reports whether the shop has later anchors than this copy reaches. If so, what the copy
// holds is anchored, but later entries may overrule it.
func (j *Journal) Behind() bool { return j.behind }

// Unverified returns the journal that this one was made from, with the entries that no anchor covers.
func (j *Journal) Unverified() chain.Journal { return j.source }

// Entries yields the covered entries that q selects, in order. Each is read and checked again, so
// a file that was changed after its audit gives an error, which ends the sequence.
func (j *Journal) Entries(ctx context.Context, q chain.Query) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		q := q
		if q.To == 0 || q.To > j.Size() {
			q.To = j.Size()
		}
		if q.To == 0 {
			return
		}
		// A File holds each entry against the hashes that were audited. Others need a proof each.
		_, checksItself := j.source.(*chain.File)
		tree := remember(j.source.Tree(ctx))
		var last uint64
		for record, err := range j.source.Entries(ctx, q) {
			if err == nil && !checksItself {
				err = j.confirm(tree, q, last, record)
			}
			if err != nil {
				yield(Entry{}, Classify(err))
				return
			}
			last = record.Number
			if !yield(Entry{j.shop, record, j.anchors[firstCovering(j.anchors, last)]}, nil) {
				return
			}
		}
	}
}

// confirm checks a record that the source gave for q, after the one numbered last.
func (j *Journal) confirm(tree merkle.Subtrees, q chain.Query, last uint64, record chain.Record) error {
	if record.Number <= last || !q.Match(record) {
		return Unverified.Errorf("bad-journal", "the journal gave entry %d, which was not asked for", record.Number).at(record.Number)
	}
	p, err := j.prove(tree, record)
	if err != nil {
		return err
	}
	return p.holds()
}

// Prove returns the proof of the entry with that number, under the first anchor that covers it.
func (j *Journal) Prove(ctx context.Context, number uint64) (Proof, error) {
	if number == 0 || number > j.source.Size() {
		return Proof{}, Malformed.Errorf("no-such-entry", "there is no entry %d: the journal has %d, counted from 1", number, j.source.Size()).at(number)
	}
	for entry, err := range j.Entries(ctx, chain.Query{From: number, To: number}) {
		if err != nil {
			return Proof{}, err
		}
		return j.ProveEntry(ctx, entry)
	}
	if number <= j.Size() {
		return Proof{}, Unverified.Errorf("bad-journal", "the journal did not give entry %d", number).at(number)
	}
	return Proof{}, Unverified.Errorf("not-anchored", "no anchor that this copy reaches covers entry %d; they cover the first %d", number, j.Size()).at(number)
}

// ProveEntry is [Journal.Prove] for an entry that [Journal.Entries] gave, and does not read it again.
func (j *Journal) ProveEntry(ctx context.Context, entry Entry) (Proof, error) {
	n := entry.anchor.Number
	if entry.shop != j.shop || n == 0 || n > uint64(len(j.anchors)) || j.anchors[n-1].Head != entry.anchor.Head {
		return Proof{}, Malformed.Errorf("no-such-entry", "entry %d is not from this journal", entry.record.Number).at(entry.record.Number)
	}
	return j.prove(j.source.Tree(ctx), entry.Record())
}

func (j *Journal) prove(tree merkle.Subtrees, record chain.Record) (Proof, error) {
	head := j.anchors[firstCovering(j.anchors, record.Number)].Head
	path, err := tree.ProveInclusion(record.Number-1, head.Size)
	if err != nil {
		return Proof{}, Classify(err)
	}
	return Proof{j.shop, record.Number, record.Number - 1, head, record.Previous, record.Entry, path}, nil
}

// remember keeps the last few subtrees of each level. Neighbouring roots and paths share most of theirs.
func remember(tree merkle.Subtrees) merkle.Subtrees {
	type slot struct {
		number uint64 // the index plus 1, so that 0 is empty
		hash   merkle.Hash
	}
	var slots *[64][4]slot
	return func(level int, index uint64) (merkle.Hash, error) {
		if slots == nil {
			slots = new([64][4]slot)
		}
		s := &slots[level][index%4]
		if s.number != index+1 {
			hash, err := tree(level, index)
			if err != nil {
				return merkle.Hash{}, err
			}
			*s = slot{index + 1, hash}
		}
		return s.hash, nil
	}
}
