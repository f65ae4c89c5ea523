package evidence

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof"
)

// Compare visits each difference between two copies. The verdict is nil, and success says so in words, if the new copy
// is intact, is of the same shop and only adds to the old one.
func Compare(ctx context.Context, oldCopy, newCopy *chain.File, visit func(chain.Change)) (success string, verdict error) {
	var otherShop, broken, rewritten, failed error
	var first chain.Change
	counts := map[string]uint64{}
	for c, err := range chain.Diff(ctx, oldCopy, newCopy) {
		if failed = err; err != nil {
			break
		}
		if counts[c.Type] += c.Count; first.Type == "" {
			first = c
		}
		visit(c)
	}
	if oldCopy.Shop() != newCopy.Shop() {
		otherShop = proof.Mismatch.Errorf("wrong-shop", "the copies are of different shops")
	}
	if err := newCopy.Broken(); err != nil {
		broken = fmt.Errorf("in the new copy, %w", err)
	}
	if failed == nil && first.Type != "" && first.Type != "appended" {
		rewritten = notAnExtension(counts, first.Type == "removed" && first.Old > newCopy.Size())
	}
	if err := proof.Worst(otherShop, broken, rewritten, failed); err != nil {
		return "", err
	}
	if first.Type == "" {
		return "the new copy has the same entries as the old one", nil
	}
	return "the new copy only adds " + entryCount(first.Count) + " to the old one", nil
}

func notAnExtension(counts map[string]uint64, onlyShorter bool) error {
	if onlyShorter {
		return proof.Mismatch.Errorf("not-an-extension", "the new copy is the old one without its last %s: it was cut short, or the two are given in the wrong order",
			entryCount(counts["removed"]))
	}
	var parts []string
	for _, what := range []string{"changed", "removed", "inserted", "moved", "rehashed"} {
		if counts[what] > 0 {
			parts = append(parts, fmt.Sprint(counts[what], " ", what))
		}
	}
	return proof.Mismatch.Errorf("not-an-extension", "the new copy does not only add entries to the old one: %s", strings.Join(parts, ", "))
}

func entryCount(n uint64) string {
	if n == 1 {
		return "1 entry"
	}
	return fmt.Sprint(n, " entries")
}

// Describe says where a change is and what entry it is about. It holds text from the journal.
func Describe(c chain.Change) string {
	span := func(first uint64) string {
		if c.Count == 1 {
			return fmt.Sprint("entry ", first)
		}
		return fmt.Sprintf("entries %d to %d", first, first+c.Count-1)
	}
	place := span(c.Old)
	switch {
	case c.Type == "appended":
		place = span(c.New)
	case c.Old == 0:
		place = span(c.New) + " of the new copy"
	case c.New != 0 && c.New != c.Old:
		place += ", now " + span(c.New)
	}
	subject := fmt.Sprintf("%.40s", c.Entry.Kind)
	if c.Entry.Invoice != nil {
		subject += fmt.Sprintf(" %.60s", *c.Entry.Invoice)
	}
	if c.Count > 1 {
		subject = "the first is " + subject
	}
	return fmt.Sprintf("%s: %s at %.60s", place, subject, c.Entry.At)
}

// WhereTheyDiffer cuts two long values down to the place where they part.
func WhereTheyDiffer(a, b string) (string, string) {
	const before, width = 24, 72
	from := 0
	if max(len(a), len(b)) > width {
		for from < min(len(a), len(b)) && a[from] == b[from] {
			from++
		}
		for from = max(from-before, 0); from > 0 && !utf8.RuneStart(a[from]); {
			from--
		}
	}
	excerpt := func(text string) string {
		if text == "" {
			return "(absent)"
		}
		part := fmt.Sprintf("%.*s", width, text[from:])
		if from+len(part) < len(text) {
			part += "…"
		}
		if from > 0 {
			part = "…" + part
		}
		return part
	}
	return excerpt(a), excerpt(b)
}
