package chain

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"hash/maphash"
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/anchorlog/anchorlog/merkle"
)

// An imprint is all that Diff remembers of an entry.
type imprint struct {
	content [16]byte // equal only for entries of equal content
	hash    uint64   // of the entry's stored hash

	// These only suggest which entry was edited into which, so a collision does no harm.
	subject, at, body uint32

	partner int32 // the position of the same entry in the other copy, unless fate is alone
	fate    fate
}

type fate uint8

const (
	alone  fate = iota // the other copy lacks it
	kept               // the other copy has it, in order
	edited             // the other copy has another version of it, in order
	moved              // the other copy has it, out of order
)

// An imprinter makes imprints. Its digests are short, so they are keyed afresh for each comparison: the operator writes both
// copies, and could otherwise search for two entries that collide.
type imprinter struct {
	salt   string
	seed   maphash.Seed
	buffer []byte
}

func newImprinter() imprinter { return imprinter{salt: rand.Text(), seed: maphash.MakeSeed()} }

func (m *imprinter) take(e Entry) imprint {
	b := append(m.buffer[:0], m.salt...)
	subject := len(b)
	b = strconv.AppendQuote(b, e.Kind)
	if e.Run != nil {
		b = strconv.AppendInt(b, *e.Run, 10)
	}
	if b = append(b, ','); e.Invoice != nil {
		b = strconv.AppendQuote(b, *e.Invoice)
	}
	b = append(b, ',')
	at := len(b)
	b = strconv.AppendQuote(b, e.At)
	body := len(b)
	b = append(b, e.Body...)
	m.buffer = b

	sum := sha256.Sum256(b)
	return imprint{
		content: [16]byte(sum[:]),
		hash:    m.short(e.Hash),
		subject: crc32.ChecksumIEEE(b[subject:at]),
		at:      crc32.ChecksumIEEE(b[at:body]),
		body:    crc32.ChecksumIEEE(b[body:]),
	}
}

func (m *imprinter) short(hash merkle.Hash) uint64 { return maphash.Comparable(m.seed, hash) }

// A side is one of the two copies.
type side struct {
	journal  Journal
	imprints []imprint
}

func (s *side) len() int32 { return int32(len(s.imprints)) }

// take reads every entry but the first skip.
func (s *side) take(ctx context.Context, skip uint64, m *imprinter) error {
	count := s.journal.Size() - skip
	if count == 0 {
		return nil
	}
	if count > math.MaxInt32 {
		return fmt.Errorf("cannot compare more than %d entries", math.MaxInt32)
	}
	s.imprints = make([]imprint, 0, count)
	for record, err := range s.journal.Entries(ctx, Query{From: skip + 1}) {
		if err != nil {
			return err
		}
		s.imprints = append(s.imprints, m.take(record.Entry))
	}
	if uint64(len(s.imprints)) != count {
		return errDiffShort
	}
	return nil
}

// run counts the entries from i on that are all alone, or that moved together.
func (s *side) run(i int32) int32 {
	first, n := s.imprints[i], int32(1)
	for i+n < s.len() && s.imprints[i+n].fate == first.fate && (first.fate == alone || s.imprints[i+n].partner == first.partner+n) {
		n++
	}
	return n
}

// A likeness orders imprints so that the ones that may be partners compare equal.
type likeness func(a, b *imprint) int

func sameContent(a, b *imprint) int { return bytes.Compare(a.content[:], b.content[:]) }

// An edited entry is recognised by what the edit left as it was, the surest sign first.
var versionsOfOneEntry = []likeness{
	func(a, b *imprint) int { return cmp.Or(cmp.Compare(a.subject, b.subject), cmp.Compare(a.at, b.at)) },
	func(a, b *imprint) int { return cmp.Or(cmp.Compare(a.subject, b.subject), cmp.Compare(a.body, b.body)) },
	func(a, b *imprint) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.body, b.body)) },
}

// An aligner decides the fate of every imprint, much as patience diff does.
type aligner struct {
	old, new *side
}

// A gap is a stretch of both copies between two entries that are paired in order: old[i:iEnd] and new[j:jEnd].
type gap struct{ i, iEnd, j, jEnd int32 }

type pair struct{ i, j int32 }

func align(ctx context.Context, oldSide, newSide *side) error {
	a := aligner{oldSide, newSide}
	steps := []func(){
		func() { a.eachGap(a.keepStart) },
		// Entries that occur once in each copy are safe landmarks; repeated ones are then settled between them.
		func() { a.eachGap(func(g gap) { a.link(inOrder(a.pairs(g, sameContent, true)), kept) }) },
		func() { a.eachGap(a.keepStart) },
		func() { a.eachGap(a.keepEnd) },
		func() { a.eachGap(func(g gap) { a.link(inOrder(a.pairs(g, sameContent, false)), kept) }) },
		func() { a.link(a.pairs(gap{0, a.old.len(), 0, a.new.len()}, sameContent, false), moved) },
	}
	for _, alike := range versionsOfOneEntry {
		steps = append(steps, func() { a.eachGap(func(g gap) { a.link(inOrder(a.pairs(g, alike, false)), edited) }) })
	}
	steps = append(steps, func() { a.eachGap(a.pairReplaced) })
	for _, step := range steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		step()
	}
	return nil
}

// eachGap visits the gaps that hold entries of both copies.
func (a aligner) eachGap(visit func(gap)) {
	var g gap
	for ; g.iEnd <= a.old.len(); g.iEnd++ {
		if g.iEnd == a.old.len() {
			g.jEnd = a.new.len()
		} else if m := &a.old.imprints[g.iEnd]; m.fate == kept || m.fate == edited {
			g.jEnd = m.partner
		} else {
			continue
		}
		if g.i < g.iEnd && g.j < g.jEnd {
			visit(g)
		}
		g.i, g.j = g.iEnd+1, g.jEnd+1
	}
}

func (a aligner) keepStart(g gap) {
	for i, j := g.i, g.j; i < g.iEnd && j < g.jEnd && a.old.imprints[i].content == a.new.imprints[j].content; i, j = i+1, j+1 {
		a.link([]pair{{i, j}}, kept)
	}
}

func (a aligner) keepEnd(g gap) {
	for i, j := g.iEnd-1, g.jEnd-1; i >= g.i && j >= g.j && a.old.imprints[i].content == a.new.imprints[j].content; i, j = i-1, j-1 {
		a.link([]pair{{i, j}}, kept)
	}
}

// pairReplaced takes one entry in the place of another, with the same subject, for an edit of both time and body.
func (a aligner) pairReplaced(g gap) {
	if g.iEnd-g.i != 1 || g.jEnd-g.j != 1 {
		return
	}
	if before, after := a.old.imprints[g.i], a.new.imprints[g.j]; before.fate == alone && after.fate == alone && before.subject == after.subject {
		a.link([]pair{{g.i, g.j}}, edited)
	}
}

func (a aligner) link(pairs []pair, f fate) {
	for _, p := range pairs {
		a.old.imprints[p.i].partner, a.old.imprints[p.i].fate = p.j, f
		a.new.imprints[p.j].partner, a.new.imprints[p.j].fate = p.i, f
	}
}

// pairs matches the lone imprints of a gap that are alike, the nth in one copy with the nth in the other.
func (a aligner) pairs(g gap, alike likeness, onlyUnique bool) []pair {
	olds, news := a.old.lone(g.i, g.iEnd, alike), a.new.lone(g.j, g.jEnd, alike)
	pairs := make([]pair, 0, min(len(olds), len(news)))
	for len(olds) > 0 && len(news) > 0 {
		switch order := alike(&a.old.imprints[olds[0]], &a.new.imprints[news[0]]); {
		case order < 0:
			olds = olds[1:]
		case order > 0:
			news = news[1:]
		default:
			n, m := a.old.repeats(olds, alike), a.new.repeats(news, alike)
			for k := 0; k < min(n, m) && (!onlyUnique || n+m == 2); k++ {
				pairs = append(pairs, pair{olds[k], news[k]})
			}
			olds, news = olds[n:], news[m:]
		}
	}
	return pairs
}

// lone lists the positions from start to end that have no partner, sorted by likeness and then by position.
func (s *side) lone(start, end int32, alike likeness) []int32 {
	var positions []int32
	for i := start; i < end; i++ {
		if s.imprints[i].fate == alone {
			positions = append(positions, i)
		}
	}
	slices.SortFunc(positions, func(x, y int32) int { return cmp.Or(alike(&s.imprints[x], &s.imprints[y]), cmp.Compare(x, y)) })
	return positions
}

// repeats counts how many positions at the front are alike.
func (s *side) repeats(positions []int32, alike likeness) int {
	n := 1
	for n < len(positions) && alike(&s.imprints[positions[0]], &s.imprints[positions[n]]) == 0 {
		n++
	}
	return n
}

// inOrder returns the most pairs that do not cross: a longest increasing subsequence.
func inOrder(pairs []pair) []pair {
	if len(pairs) < 2 {
		return pairs
	}
	slices.SortFunc(pairs, func(a, b pair) int { return cmp.Compare(a.i, b.i) })
	var ends []int32                    // ends[n] is the pair that ends the best subsequence of length n+1
	before := make([]int32, len(pairs)) // the pair before each in its subsequence
	for k, p := range pairs {
		n := sort.Search(len(ends), func(n int) bool { return pairs[ends[n]].j > p.j })
		if n > 0 {
			before[k] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, 0)
		}
		ends[n] = int32(k)
	}
	for n := len(ends) - 1; n > 0; n-- {
		ends[n-1] = before[ends[n]]
	}
	for n, k := range ends {
		pairs[n] = pairs[k]
	}
	return pairs[:len(ends)]
}
