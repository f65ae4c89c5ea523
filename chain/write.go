package chain

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/anchorlog/anchorlog/internal/parallel"
	"github.com/anchorlog/anchorlog/merkle"
)

const downloadHeader = `{
 "shop": "%s",
 "downloaded_at": "%s",
 "merkle": {
  "size": %d,
  "root": "%s",
  "algorithm": "RFC 9162"
 },
 "chain_intact": true,
 "anchors_on_arc": [],
 "how_to_check": "anchorlog audit <this file> --rpc-url <Arc node>",
 "decisions": [],
 "decisions_not_anchored_yet": 0,
 "entries": [`

// Write streams j as a downloaded journal of shop, made at the given time. It asks no node, so the
// lists of anchors and decisions, which no checker believes, are empty.
//
// If the chain is broken, Write still writes every entry, as evidence, and then returns a [*LinkError].
func Write(ctx context.Context, w io.Writer, shop Address, j Journal, at time.Time) error {
	head, err := j.Tree(ctx).Head(j.Size())
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(w, downloadHeader, shop, at.UTC().Format("2006-01-02T15:04:05.000Z"), head.Size, head.Root); err != nil {
		return err
	}
	var broken error
	for p := range parallel.Map(pages(ctx, j), (*page).render) {
		if p.err != nil {
			return p.err
		}
		if _, err := w.Write(p.text); err != nil {
			return err
		}
		broken = cmp.Or(broken, p.broken)
	}
	end := "]\n}\n"
	if head.Size > 0 {
		end = "\n " + end
	}
	if _, err := io.WriteString(w, end); err != nil {
		return err
	}
	return broken
}

// A page is a run of entries, which is rendered on another core while the next is read.
type page struct {
	before      uint64 // how many entries precede it
	previous    merkle.Hash
	entries     []Entry
	size        int // roughly, of its text
	text        []byte
	broken, err error
}

func pages(ctx context.Context, j Journal) iter.Seq[*page] {
	const besideBody = 256
	return func(yield func(*page) bool) {
		p := new(page)
		for record, err := range j.Entries(ctx, Query{}) {
			if p.err = err; err != nil {
				break
			}
			p.entries, p.size = append(p.entries, record.Entry), p.size+len(record.Body)*5/4+besideBody
			if p.size >= chunkSize {
				next := &page{before: p.before + uint64(len(p.entries)), previous: record.Hash}
				if !yield(p) {
					return
				}
				p = next
			}
		}
		if read := p.before + uint64(len(p.entries)); p.err == nil && read != j.Size() {
			p.err = fmt.Errorf("the journal gave %d of its %d entries", read, j.Size())
		}
		yield(p)
	}
}

func (p *page) render() *page {
	h := hashers.Get().(*hasher)
	defer hashers.Put(h)
	p.text = make([]byte, 0, p.size)
	number, previous := p.before, p.previous
	for _, entry := range p.entries {
		number++
		s, err := entry.spell(&h.spelling)
		if err != nil {
			p.err = formatError(number, err)
			break
		}
		if p.broken == nil && h.sum(&s, previous) != s.hash {
			p.broken = &LinkError{number}
		}
		p.text, previous = s.appendIndented(p.text, number > 1), s.hash
	}
	return p
}

func (s *spelled) appendIndented(text []byte, comma bool) []byte {
	if comma {
		text = append(text, ',')
	}
	text = append(append(text, "\n  {\n   \"kind\": "...), s.kind...)
	text = append(append(text, ",\n   \"run\": "...), s.run...)
	text = append(append(text, ",\n   \"invoice\": "...), s.invoice...)
	text = append(append(text, ",\n   \"at\": "...), s.at...)
	text = append(append(text, ",\n   \"body\": "...), s.body...)
	text = hex.AppendEncode(append(text, ",\n   \"hash\": \""...), s.hash[:])
	return append(text, "\"\n  }"...)
}
