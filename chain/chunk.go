package chain

import (
	"bytes"
	"errors"
	"io"
)

// A chunk is a stretch of the list of entries, read and checked as one piece of work.
type chunk struct {
	buffer  []byte
	fast    recognizer
	entries []spelled
	used    int   // bytes that the entries take, each with the comma or bracket after it
	closed  bool  // the list ends here
	err     error // what is wrong with the entry after them
}

// parse reads whole entries from text, which must begin where an entry does. It is no error if
// text ends within one.
func (c *chunk) parse(text []byte) {
	c.entries, c.fast.scratch, c.used, c.closed, c.err = c.entries[:0], c.fast.scratch[:0], 0, false, nil
	for !c.closed && c.used < len(text) {
		var s spelled
		if c.fast.rest = text[c.used:]; !c.fast.entry(&s) {
			if s, c.fast.rest, c.err = decodeEntry(text[c.used:]); c.err != nil {
				if errors.Is(c.err, io.ErrUnexpectedEOF) {
					c.err = nil
				}
				return
			}
		}
		if len(trimSpace(text[c.used:]))-len(c.fast.rest) > maxValueSize {
			c.err = errValueSize
			return
		}
		if c.closed = c.fast.take(']'); !c.closed && !c.fast.take(',') {
			if len(c.fast.rest) > 0 {
				c.err = unexpected(c.fast.rest[0], ",]")
			}
			return
		}
		s.end = len(text) - len(c.fast.rest)
		c.entries, c.used = append(c.entries, s), s.end
	}
}

// decodeEntry is the general path, for any entry that the recognizer declines.
func decodeEntry(text []byte) (s spelled, rest []byte, err error) {
	n, err := valueLength(text, true) // decoding refuses them, and names the key
	if err != nil {
		return s, nil, err
	}
	var e Entry
	if err := e.UnmarshalJSON(text[:n]); err != nil {
		return s, nil, err
	}
	s, err = e.spell(nil)
	return s, text[n:], err
}

// lastBoundary guesses where the last entry that begins in text does: after the comma in }, {"k.
// No string holds that, but another list of objects may. It returns 0 if there is none.
func lastBoundary(text []byte) int {
	const space = " \n\r\t"
	for end := len(text); ; {
		if end = bytes.LastIndexByte(text[:end], '{'); end < 0 {
			return 0
		}
		key := trimSpace(text[end+1:])
		if len(key) < 2 || key[0] != '"' || key[1] < 'A' || key[1] == ']' || key[1] == '}' {
			continue
		}
		before, ok := bytes.CutSuffix(bytes.TrimRight(text[:end], space), []byte(","))
		if ok && bytes.HasSuffix(bytes.TrimRight(before, space), []byte("}")) {
			return len(before) + 1
		}
	}
}
