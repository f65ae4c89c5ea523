// Package every goes through a journal's verified entries, for checks whose verdict rests on none being left out.
package every

import (
	"context"
	"iter"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof"
)

// OfKind yields every anchored entry of a kind, in order, or ends with an error.
//
// A file was audited whole, so its filter can be trusted. A database could hide a row from a filter, and each row that it
// did give would still check. So there all entries are read, and counted.
func OfKind(ctx context.Context, journal *proof.Journal, kind string) iter.Seq2[proof.Entry, error] {
	if _, audited := journal.Unverified().(*chain.File); audited {
		return journal.Entries(ctx, chain.Query{Kind: kind})
	}
	return func(yield func(proof.Entry, error) bool) {
		var read uint64
		for entry, err := range journal.Entries(ctx, chain.Query{}) {
			if err != nil {
				yield(entry, err)
				return
			}
			record := entry.Record()
			if record.Number != read+1 {
				break
			}
			if read++; record.Kind == kind && !yield(entry, nil) {
				return
			}
		}
		if read != journal.Size() {
			yield(proof.Entry{}, proof.Unverified.Errorf("bad-journal", "the journal did not give entry %d", read+1))
		}
	}
}
