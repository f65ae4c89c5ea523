package chain

import (
	"context"
	"errors"
	"iter"
	"math/bits"
)

// A Change is one difference between two copies of a journal.
type Change struct {
	// Type is one of:
	//
	//	"changed"   the entry differs in Fields
	//	"removed"   the entries are only in the old copy
	//	"inserted"  they are only in the new copy, before an entry that both have
	//	"moved"     they are in both copies, in another order
	//	"rehashed"  the entry differs only in quoting the redone hashes of other entries, as a MANIFEST does
	//	"appended"  they are only in the new copy, at its end
	//
	// Only "appended" happens to an honest journal.
	Type string

	// Old and New number the first entry in each copy. One is 0 if that copy lacks the entry.
	Old, New uint64

	// Count is how many consecutive entries the change covers.
	Count uint64

	// Entry is the first of them, from the new copy if it is there.
	Entry Entry

	// Fields lists what differs in a changed entry.
	Fields []FieldChange
}

// A FieldChange is one value that differs between two versions of an entry.
type FieldChange struct {
	// Path is a JSON Pointer into the entry that goes on into its body: "/at", "/body/amount".
	Path string

	// Old and New are the value as JSON, or "" where that version lacks it.
	Old, New string
}

// Diff yields the differences between two copies of a journal, in journal order. It compares entries by content and
// not by hash, so a forger's redone hashes do not bury the edit that called for them.
//
// Diff verifies nothing. The new copy extends the old one if Diff yields only "appended", its chain is whole
// ([File.Broken]) and it is of the same shop.
//
// It takes n log n time, and about 60 bytes for each entry from the first difference on. It reads those entries
// once, and the ones that it reports again.
func Diff(ctx context.Context, oldCopy, newCopy Journal) iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) {
		d := differ{old: side{journal: oldCopy}, new: side{journal: newCopy}}
		err := d.run(ctx, func(c Change) error {
			if !yield(c, nil) {
				return errDiffStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errDiffStopped) {
			yield(Change{}, err)
		}
	}
}

var (
	errDiffStopped = errors.New("the caller stopped reading the differences")
	errDiffShort   = errors.New("a journal did not give the entries that its size promises")
)

type differ struct {
	old, new  side
	shared    uint64 // how many entries at the start are known to be equal; imprints begin after them
	imprinter imprinter
	byHash    []int32 // the old imprints in order of hash, sorted when first needed
}

func (d *differ) run(ctx context.Context, emit func(Change) error) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	if d.shared, err = sharedStart(ctx, d.old.journal, d.new.journal); err != nil {
		return err
	}
	if d.shared == d.old.journal.Size() {
		return d.onlyAppended(ctx, emit)
	}
	d.imprinter = newImprinter()
	for _, s := range []*side{&d.old, &d.new} {
		if err := s.take(ctx, d.shared, &d.imprinter); err != nil {
			return err
		}
	}
	if err := align(ctx, &d.old, &d.new); err != nil {
		return err
	}
	return d.walk(ctx, emit)
}

// sharedStart counts the entries that two journals begin with, by comparing subtrees. Hashes stand for content only
// where the chain was found whole, so for any other journal the count is 0.
func sharedStart(ctx context.Context, a, b Journal) (uint64, error) {
	for _, j := range []Journal{a, b} {
		if file, ok := j.(*File); !ok || file.Broken() != nil {
			return 0, nil
		}
	}
	var shared uint64
	size := min(a.Size(), b.Size())
	for level := bits.Len64(size) - 1; level >= 0; level-- {
		if shared+1<<level > size {
			continue
		}
		ours, err := a.Tree(ctx)(level, shared>>level)
		if err != nil {
			return 0, err
		}
		theirs, err := b.Tree(ctx)(level, shared>>level)
		if err != nil {
			return 0, err
		}
		if ours == theirs {
			shared += 1 << level
		}
	}
	return shared, nil
}

func (d *differ) onlyAppended(ctx context.Context, emit func(Change) error) error {
	count := d.new.journal.Size() - d.shared
	if count == 0 {
		return nil
	}
	news := cursor{journal: d.new.journal}
	defer news.close()
	first, err := news.at(ctx, d.shared+1)
	if err != nil {
		return err
	}
	return emit(Change{Type: "appended", New: first.Number, Count: count, Entry: first.Entry})
}

// walk goes down both aligned copies at once, and emits what it passes.
func (d *differ) walk(ctx context.Context, emit func(Change) error) error {
	olds, news := cursor{journal: d.old.journal}, cursor{journal: d.new.journal}
	defer olds.close()
	defer news.close()

	for i, j := int32(0), int32(0); i < d.old.len() || j < d.new.len(); {
		if err := ctx.Err(); err != nil {
			return err
		}
		var change Change
		switch {
		case i < d.old.len() && d.old.imprints[i].fate == moved: // told where it arrives
			i++
			continue
		case i < d.old.len() && d.old.imprints[i].fate == alone:
			count := d.old.run(i)
			change = Change{Type: "removed", Old: d.number(i), Count: uint64(count)}
			i += count
		case d.new.imprints[j].fate == alone:
			count := d.new.run(j)
			change = Change{Type: "inserted", New: d.number(j), Count: uint64(count)}
			if j += count; j == d.new.len() {
				change.Type = "appended"
			}
		case d.new.imprints[j].fate == moved:
			count := d.new.run(j)
			change = Change{Type: "moved", Old: d.number(d.new.imprints[j].partner), New: d.number(j), Count: uint64(count)}
			j += count
		default:
			differs := d.old.imprints[i].fate == edited || d.hashAloneDiffers(i, j)
			change = Change{Type: "changed", Old: d.number(i), New: d.number(j), Count: 1}
			i, j = i+1, j+1
			if !differs {
				continue
			}
		}
		if err := d.describe(ctx, &change, &olds, &news); err != nil {
			return err
		}
		if err := emit(change); err != nil {
			return err
		}
	}
	return nil
}

// hashAloneDiffers reports whether two entries with the same content, after the same hash, have different hashes.
// No edit elsewhere explains that.
func (d *differ) hashAloneDiffers(i, j int32) bool {
	olds, news := d.old.imprints, d.new.imprints
	if olds[i].hash == news[j].hash {
		return false
	}
	if i == 0 || j == 0 {
		return i == j
	}
	return olds[i-1].hash == news[j-1].hash
}

// describe reads the entries that a change is about.
func (d *differ) describe(ctx context.Context, c *Change, olds, news *cursor) error {
	if c.Type == "removed" {
		removed, err := olds.at(ctx, c.Old)
		c.Entry = removed.Entry
		return err
	}
	after, err := news.at(ctx, c.New)
	c.Entry = after.Entry
	if err != nil || c.Type != "changed" {
		return err
	}
	before, err := olds.at(ctx, c.Old)
	if err != nil {
		return err
	}
	if c.Fields = d.fields(before.Entry, after.Entry); len(c.Fields) == 0 {
		c.Type = "rehashed"
	}
	return nil
}

func (d *differ) number(i int32) uint64 { return d.shared + uint64(i) + 1 }

// A cursor reads a journal forwards, from the first entry that is asked for.
type cursor struct {
	journal Journal
	next    func() (Record, error, bool)
	stop    func()
	last    uint64
}

// farAhead is the distance at which starting a new read is cheaper than reading on.
const farAhead = 2048

func (c *cursor) at(ctx context.Context, number uint64) (Record, error) {
	if c.next == nil || number-c.last > farAhead {
		c.close()
		c.next, c.stop = iter.Pull2(c.journal.Entries(ctx, Query{From: number}))
	}
	for c.last = number; ; {
		record, err, ok := c.next()
		if !ok {
			return Record{}, errDiffShort
		}
		if err != nil || record.Number == number {
			return record, err
		}
	}
}

func (c *cursor) close() {
	if c.stop != nil {
		c.stop()
	}
}
