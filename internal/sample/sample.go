// Package sample makes up journals for tests, examples and benchmarks. The same options always
// give the same journal.
package sample

import (
	"bytes"
	"context"
	"io"
	"iter"
	"time"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

// A Journal is a list of entries in memory, with the anchors that its agent would have written.
// It is a chain.Journal. After editing Records, call Rehash to forge a copy whose chain is intact.
type Journal struct {
	Shop    chain.Address
	Records []chain.Entry
	Anchors []proof.Anchor
	tree    merkle.Tree
}

// Start is when every made-up journal begins.
var Start = time.Date(2026, time.November, 2, 8, 0, 0, 0, time.UTC)

// Add appends an entry. It panics on a draft that has no valid form.
func (j *Journal) Add(d chain.Draft) chain.Entry {
	if d.At.IsZero() {
		d.At = Start
	}
	entry := must(d.Seal(j.hash(j.Size())))
	j.Records = append(j.Records, entry)
	j.tree.Append(merkle.LeafHash(entry.Hash[:]))
	return entry
}

// Anchor adds an anchor over the first size entries, a few seconds after the last of them.
func (j *Journal) Anchor(size uint64) {
	at, _ := time.Parse(time.RFC3339, j.Records[size-1].At)
	j.Anchors = append(j.Anchors, proof.Anchor{
		Head:   must(j.tree.Head(size)),
		Number: uint64(len(j.Anchors) + 1),
		Time:   at.Add(4 * time.Second).Truncate(time.Second).UTC(),
	})
}

// Rehash recomputes every entry's hash, and leaves the anchors as they are.
func (j *Journal) Rehash() {
	j.tree = merkle.Tree{}
	for i := range j.Records {
		entry := &j.Records[i]
		entry.Hash = must(entry.Sum(j.hash(uint64(i))))
		j.tree.Append(merkle.LeafHash(entry.Hash[:]))
	}
}

// Source returns the journal's anchors as a chain would give them.
func (j *Journal) Source() proof.FixedSource { return proof.FixedSource{j.Shop: j.Anchors} }

// Verifier returns a verifier over Source.
func (j *Journal) Verifier() *proof.Verifier { return proof.NewVerifier(j.Source(), j.Shop) }

// Save writes the journal's download. A broken chain is written as it is.
func (j *Journal) Save(w io.Writer) error {
	err := chain.Write(context.Background(), w, j.Shop, j, Start)
	if proof.VerdictOf(err) == proof.Mismatch {
		return nil
	}
	return err
}

// Download returns what Save writes.
func (j *Journal) Download() []byte {
	var file bytes.Buffer
	return must(&file, j.Save(&file)).Bytes()
}

// Size returns the number of entries.
func (j *Journal) Size() uint64 { return uint64(len(j.Records)) }

// Tree returns the entries' Merkle tree.
func (j *Journal) Tree(context.Context) merkle.Subtrees { return j.tree.Subtree }

// Entries yields the records that q selects.
func (j *Journal) Entries(_ context.Context, q chain.Query) iter.Seq2[chain.Record, error] {
	return func(yield func(chain.Record, error) bool) {
		for i, entry := range j.Records {
			record := chain.Record{Entry: entry, Number: uint64(i + 1), Previous: j.hash(uint64(i))}
			if q.Match(record) && !yield(record, nil) {
				return
			}
		}
	}
}

func (j *Journal) hash(number uint64) merkle.Hash {
	if number == 0 {
		return merkle.Hash{}
	}
	return j.Records[number-1].Hash
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
