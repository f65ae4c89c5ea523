package chain

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"sync"

	"github.com/anchorlog/anchorlog/internal/parallel"
)

// A span is where a chunk's entries lie in the file's text.
type span struct {
	first  uint64
	count  int
	offset int64
	length int
	tags   []tag // one an entry, if the file is indexed
}

var errStream = errors.New("the journal was read from a stream, so its entries cannot be read again; pass an open file")

var chunks = sync.Pool{New: func() any { return new(chunk) }}

// Entries reads the records that q selects from the file again. If the chain was intact, each is
// hashed again, and one that differs from the first pass ends the sequence with [ErrChanged].
func (f *File) Entries(ctx context.Context, q Query) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		if f.text == nil {
			yield(Record{}, errStream)
			return
		}
		want := q.tag()
		wanted := func(yield func(span) bool) {
			for _, s := range f.spans {
				if q.spans(s.first, s.first+uint64(s.count)-1) &&
					(!f.indexed || slices.ContainsFunc(s.tags, want.admits)) && !yield(s) {
					return
				}
			}
		}
		type result struct {
			records []Record
			err     error
		}
		for r := range parallel.Map(wanted, func(s span) (r result) {
			r.records, r.err = f.reread(s, q, want)
			return r
		}) {
			if err := ctx.Err(); err != nil {
				r = result{err: err}
			}
			for _, record := range r.records {
				if !yield(record, nil) {
					return
				}
			}
			if r.err != nil {
				yield(Record{}, r.err)
				return
			}
		}
	}
}

// reread returns the records of one span that q selects.
func (f *File) reread(s span, q Query, want tag) (records []Record, err error) {
	parts := []span{s}
	if f.indexed {
		if parts = s.admitted(q, want); parts == nil {
			return nil, nil
		}
	}
	c, h := chunks.Get().(*chunk), hashers.Get().(*hasher)
	defer chunks.Put(c)
	defer hashers.Put(h)
	start, last := parts[0].offset, parts[len(parts)-1]
	length := int(last.offset-start) + last.length
	c.buffer = slices.Grow(c.buffer[:0], length)[:length]
	if n, err := f.text.ReadAt(c.buffer, start); n < length {
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			err = ErrChanged
		}
		return nil, rereadError(parts[0].first, err)
	}
	for _, part := range parts {
		if c.parse(c.buffer[part.offset-start:][:part.length]); len(c.entries) != part.count {
			return records, rereadError(part.first, ErrChanged)
		}
		for i := range c.entries {
			entry, number := &c.entries[i], part.first+uint64(i)
			if !q.spans(number, number) {
				continue
			}
			// Hashing comes before matching, or a changed entry could drop out of the result unnoticed.
			previous := f.hash(number - 1)
			if entry.hash != f.hash(number) || f.broken == 0 && h.sum(entry, previous) != entry.hash {
				return records, rereadError(number, ErrChanged)
			}
			if !f.indexed && want != (tag{}) && !want.admits(entry.tag(q.Session != nil)) {
				continue
			}
			if record := (Record{entry.entry(), number, previous}); q.Match(record) {
				records = append(records, record)
			}
		}
	}
	return records, nil
}

// admitted returns a span for each entry that the index says q may select.
func (s span) admitted(q Query, want tag) (parts []span) {
	var start uint32
	for i, t := range s.tags {
		if number := s.first + uint64(i); want.admits(t) && q.spans(number, number) {
			parts = append(parts, span{first: number, count: 1, offset: s.offset + int64(start), length: int(t.end - start)})
		}
		start = t.end
	}
	return parts
}

func rereadError(number uint64, err error) error {
	return fmt.Errorf("reading entry %d again: %w", number, err)
}
