package view

import (
	"context"
	"fmt"
	"io"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/evidence"
	"github.com/anchorlog/anchorlog/proof"
)

// A Comparison is what changed since an older copy. It does not involve the chain.
type Comparison struct {
	Verdict *Verdict `json:"verdict"`
	// OldBroken says so if the older copy's own hash chain is broken.
	OldBroken string   `json:"old_broken"`
	Changes   []Change `json:"changes"`
	// Omitted counts the changes past maxChanges, and Rehashed the entries that only quote redone hashes.
	Omitted  uint64 `json:"omitted"`
	Rehashed uint64 `json:"rehashed"`
}

// A Change is a [chain.Change] in words.
type Change struct {
	Type   string  `json:"type"`
	Place  string  `json:"place"`
	Fields []Field `json:"fields"`
	// Omitted counts the fields past maxFields.
	Omitted int `json:"omitted"`
}

// A Field is one value in both copies, cut down to where they differ.
type Field struct {
	Path string `json:"path"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

// The command line lists every change; a page that did could not be read.
const (
	maxChanges = 1000
	maxFields  = 20
)

// Compare holds the journal against an older copy.
func (c *Check) Compare(ctx context.Context, older io.ReaderAt) (result Comparison) {
	if c.evidence.file == nil {
		return Comparison{Verdict: judge(proof.Malformed.Errorf("not-a-journal", "only a journal can be compared with an older copy"), "")}
	}
	old, err := chain.Open(ctx, older)
	if err != nil {
		return Comparison{Verdict: judge(fmt.Errorf("the older copy: %w", err), "")}
	}
	if err := old.Broken(); err != nil {
		result.OldBroken = fmt.Sprintf("In the older copy, %v.", err)
	}
	success, err := evidence.Compare(ctx, old, c.evidence.file, func(change chain.Change) {
		switch {
		case change.Type == "rehashed":
			result.Rehashed += change.Count
		case len(result.Changes) == maxChanges:
			result.Omitted++
		default:
			result.Changes = append(result.Changes, describe(change))
		}
	})
	if result.Verdict = judge(err, success); result.Verdict.Name == proof.Mismatch {
		result.Verdict.Next = "Keep both files. Check that they are the right way round, and open the older one by itself to see whether the anchors bear it out."
	}
	return result
}

func describe(c chain.Change) Change {
	shown := c.Fields[:min(len(c.Fields), maxFields)]
	change := Change{Type: c.Type, Place: evidence.Describe(c), Omitted: len(c.Fields) - len(shown)}
	for _, field := range shown {
		before, after := evidence.WhereTheyDiffer(field.Old, field.New)
		change.Fields = append(change.Fields, Field{field.Path, before, after})
	}
	return change
}
