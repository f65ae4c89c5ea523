package main

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
)

// A journal is a copy whose hash chain is whole.
type journal struct {
	records []chain.Record
	tree    merkle.Tree
}

func readJournal(q question, input []byte) (*journal, *fault) {
	file, err := chain.Open(context.Background(), bytes.NewReader(input))
	if err != nil {
		return nil, formFault(err)
	}
	if file.Shop() != q.Shop {
		return nil, mismatch("wrong-shop")
	}
	if file.Broken() != nil {
		return nil, mismatch("broken-chain")
	}
	j := new(journal)
	for record, err := range file.Entries(context.Background(), chain.Query{}) {
		j.records = append(j.records, must(record, err))
		j.tree.Append(merkle.LeafHash(record.Hash[:]))
	}
	return j, nil
}

func (q question) needAnchors() *fault {
	if q.Anchors == nil {
		return unverified("source-failed")
	}
	if len(q.Anchors) == 0 {
		return unverified("no-anchors")
	}
	return nil
}

// compare holds the journal against every anchor that it reaches, and returns the size of the last of them.
func (j *journal) compare(anchors []anchor) (covered uint64, f *fault) {
	for _, anchor := range anchors {
		if anchor.Size > j.tree.Size() {
			break
		}
		if must(j.tree.Head(anchor.Size)) != anchor.Head {
			return 0, mismatch("anchor-mismatch")
		}
		covered = anchor.Size
	}
	return covered, nil
}

// openJournal makes every check of an audit but the last.
func openJournal(q question, input []byte) (j *journal, covered uint64, f *fault) {
	if j, f = readJournal(q, input); f != nil {
		return nil, 0, f
	}
	covered, f = j.compare(q.Anchors)
	return j, covered, worst(q.needAnchors(), f)
}

func audit(q question, input []byte) (string, *fault) {
	_, covered, f := openJournal(q, input)
	if f != nil {
		return "", f
	}
	if q.firstCovering(covered+1) >= 0 {
		return "", unverified("older-copy")
	}
	return "", nil
}

// firstCovering returns the position of the first anchor that covers the entry with that number, or -1.
func (q question) firstCovering(number uint64) int {
	return slices.IndexFunc(q.Anchors, func(a anchor) bool { return a.Size >= number })
}

func proveEntry(q question, input []byte) (string, *fault) {
	j, covered, f := openJournal(q, input)
	if f != nil {
		return "", f
	}
	if q.Number-1 >= j.tree.Size() { // 0 wraps round
		return "", malformed("no-such-entry")
	}
	if q.Number > covered {
		return "", unverified("not-anchored")
	}
	size := q.Anchors[q.firstCovering(q.Number)].Size
	output := fmt.Sprint(size)
	for _, hash := range must(j.tree.ProveInclusion(q.Number-1, size)) {
		output += " " + hash.String()
	}
	return output, nil
}
