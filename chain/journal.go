package chain

import (
	"context"
	"iter"

	"github.com/anchorlog/anchorlog/internal/pointer"
	"github.com/anchorlog/anchorlog/merkle"
)

// A Record is an entry in its place in a journal. Its JSON is that of the entry alone.
type Record struct {
	Entry
	// Number is the entry's position, from 1.
	Number uint64
	// Previous is the hash of the entry before it, and zero for the first.
	Previous merkle.Hash
}

// Clone returns a record that shares no pointer with r.
func (r Record) Clone() Record {
	r.Run, r.Invoice = pointer.Clone(r.Run), pointer.Clone(r.Invoice)
	return r
}

// A Query selects the records that meet every field that is set. The zero value selects all.
type Query struct {
	// From and To are the first and last numbers. 0 leaves that end open.
	From, To uint64
	Kind     string
	Invoice  *string
	Run      *int64
	// Session selects SESSION entries by [Entry.SessionID].
	Session *string
}

// Match reports whether the query selects r.
func (q Query) Match(r Record) bool {
	if !q.spans(r.Number, r.Number) ||
		q.Kind != "" && q.Kind != r.Kind ||
		q.Invoice != nil && (r.Invoice == nil || *q.Invoice != *r.Invoice) ||
		q.Run != nil && (r.Run == nil || *q.Run != *r.Run) {
		return false
	}
	if q.Session == nil {
		return true
	}
	id, ok := r.SessionID()
	return ok && id == *q.Session
}

// spans reports whether any number from first to last is in the query's range.
func (q Query) spans(first, last uint64) bool {
	return last >= q.From && (q.To == 0 || first <= q.To)
}

// A Journal is a fixed list of entries that can be read at any place, such as a [*File] or a
// store's snapshot. Nothing that it returns is verified.
type Journal interface {
	// Size returns the number of entries.
	Size() uint64
	// Tree returns the entries' Merkle tree, which gives heads and paths. Whatever it reads, it reads under ctx.
	Tree(ctx context.Context) merkle.Subtrees
	// Entries yields the records that q selects, in order. An error ends the sequence.
	Entries(ctx context.Context, q Query) iter.Seq2[Record, error]
}

// An Appender adds entries to the end of a journal.
type Appender interface {
	// Write calls build while no other writer can append, then stores all that build added, or
	// nothing if it fails. If key is not empty and was used before, Write returns the records of
	// that first use and does not call build.
	Write(ctx context.Context, key string, build func(Batch) error) ([]Record, error)
}

// A Batch is the end of a journal during [Appender.Write].
type Batch interface {
	// Add seals the draft as the next entry, so a later draft can name its hash.
	Add(Draft) (Record, error)
	// Entries reads the journal as it stands, with what this batch has added.
	Entries(ctx context.Context, q Query) iter.Seq2[Record, error]
}
