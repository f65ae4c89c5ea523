package every

import (
	"iter"

	"github.com/anchorlog/anchorlog/internal/parallel"
	"github.com/anchorlog/anchorlog/proof"
)

// How much work goes to one core at a time.
const (
	batchEntries = 256
	batchBytes   = 256 << 10
)

// Read yields what read makes of each entry, in order, and calls it on all cores. It ends at the first error.
func Read[T any](entries iter.Seq2[proof.Entry, error], read func(proof.Entry) (T, error)) iter.Seq2[T, error] {
	type batch struct {
		entries []proof.Entry
		results []T
		err     error // what follows them
	}
	batches := func(yield func(batch) bool) {
		var b batch
		size := 0
		for entry, err := range entries {
			if b.err = err; err != nil {
				break
			}
			b.entries, size = append(b.entries, entry), size+len(entry.Record().Body)
			if len(b.entries) == batchEntries || size >= batchBytes {
				if !yield(b) {
					return
				}
				b, size = batch{entries: make([]proof.Entry, 0, len(b.entries))}, 0
			}
		}
		yield(b)
	}
	readBatch := func(b batch) batch {
		results := make([]T, 0, len(b.entries))
		for _, entry := range b.entries {
			result, err := read(entry)
			if err != nil {
				return batch{results: results, err: err}
			}
			results = append(results, result)
		}
		return batch{results: results, err: b.err}
	}
	return func(yield func(T, error) bool) {
		for b := range parallel.Map(batches, readBatch) {
			for _, result := range b.results {
				if !yield(result, nil) {
					return
				}
			}
			if b.err != nil {
				var none T
				yield(none, b.err)
				return
			}
		}
	}
}
