package chain

import (
	"bufio"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"time"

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
	head, err := merkle.Subtrees(func(level int, index uint64) (merkle.Hash, error) {
		return j.Subtree(ctx, level, index)
	}).Head(j.Size())
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, chunkSize)
	fmt.Fprintf(out, downloadHeader, shop, at.UTC().Format("2006-01-02T15:04:05.000Z"), head.Size, head.Root)

	h := hashers.Get().(*hasher)
	defer hashers.Put(h)
	var previous merkle.Hash
	var number uint64
	var broken error
	for record, err := range j.Entries(ctx, Query{}) {
		if err != nil {
			return err
		}
		number++
		s, err := record.spell(&h.spelling)
		if err != nil {
			return formatError(number, err)
		}
		if broken == nil && h.sum(&s, previous) != s.hash {
			broken = &LinkError{number}
		}
		previous = s.hash
		if _, err := out.Write(s.appendIndented(out.AvailableBuffer(), number > 1)); err != nil {
			return err
		}
	}
	if number != head.Size {
		return fmt.Errorf("the journal gave %d of its %d entries", number, head.Size)
	}
	end := "]\n}\n"
	if number > 0 {
		end = "\n " + end
	}
	if _, err := out.WriteString(end); err != nil {
		return err
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return broken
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
