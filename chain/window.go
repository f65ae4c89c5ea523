package chain

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// maxValueSize bounds the buffer for one value. It has room for the largest entry with every
// character spelled as \uXXXX.
const maxValueSize = 100 << 20

// chunkSize is how much is read at a time: little enough to stay in a core's cache while it is
// scanned and hashed. Tests make it tiny.
var chunkSize = 256 << 10

// A window is the part of a file's text that has been read and not yet consumed.
type window struct {
	ctx    context.Context
	r      io.Reader
	text   []byte
	offset int64 // of text[0] in the file's text
	eof    bool
	least  int // to hold after a fill, if more than chunkSize
	buffer []byte
	fast   recognizer
}

// fill reads on, at least doubling the text, into *buffer. The text may already lie there.
func (w *window) fill(buffer *[]byte) error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	have := len(w.text)
	if have > maxValueSize {
		return errValueSize
	}
	size := min(max(chunkSize, 2*have, w.least), maxValueSize+chunkSize)
	*buffer = slices.Grow((*buffer)[:0], size)[:size]
	copy(*buffer, w.text)
	var err error
	for have < size && err == nil {
		var n int
		n, err = w.r.Read((*buffer)[have:])
		have += n
	}
	w.text = (*buffer)[:have]
	if w.eof = errors.Is(err, io.EOF); err != nil && !w.eof {
		return readError{err}
	}
	return nil
}

// A readError is no fault of the file's content.
type readError struct{ error }

func (e readError) Unwrap() error { return e.error }

func (w *window) consume(n int) []byte {
	taken := w.text[:n]
	w.text, w.offset = w.text[n:], w.offset+int64(n)
	return taken
}

// peek consumes white space and returns the next byte, or io.EOF.
func (w *window) peek() (byte, error) {
	for {
		w.consume(len(w.text) - len(trimSpace(w.text)))
		if len(w.text) > 0 {
			return w.text[0], nil
		}
		if w.eof {
			return 0, io.EOF
		}
		if err := w.fill(&w.buffer); err != nil {
			return 0, err
		}
	}
}

// expect consumes the next byte, which must be one of choices.
func (w *window) expect(choices string) (byte, error) {
	c, err := w.peek()
	if err != nil {
		return 0, err
	}
	if !slices.Contains([]byte(choices), c) {
		return 0, unexpected(c, choices)
	}
	w.consume(1)
	return c, nil
}

func unexpected(c byte, choices string) error {
	return fmt.Errorf("found %+q where one of %s belongs", []byte{c}, choices)
}

// list consumes an object or an array, whose two brackets are given, calling element for each part.
func (w *window) list(brackets string, element func() error) error {
	if _, err := w.expect(brackets[:1]); err != nil {
		return err
	}
	if c, err := w.peek(); err != nil {
		return err
	} else if c == brackets[1] {
		w.consume(1)
		return nil
	}
	for {
		if err := element(); err != nil {
			return err
		}
		if c, err := w.expect("," + brackets[1:]); err != nil || c != ',' {
			return err
		}
	}
}

// value consumes one JSON value and returns its text, which holds until the next call.
func (w *window) value() ([]byte, error) {
	text, err := w.valueOfAnySize()
	if len(text) > maxValueSize {
		return nil, errValueSize
	}
	return text, err
}

// valueOfAnySize is bounded only by fill, which can overshoot the limit by a chunk.
func (w *window) valueOfAnySize() ([]byte, error) {
	if _, err := w.peek(); err != nil {
		return nil, err
	}
	const plainDepth = 16
	if w.fast.rest = w.text; w.fast.object(plainDepth) {
		return w.consume(len(w.text) - len(w.fast.rest)), nil
	}
	for {
		n, err := valueLength(w.text, true)
		// A number that touches the end of the window may go on.
		if w.eof || err == nil && n < len(w.text) || err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
			return w.consume(n), err
		}
		if err := w.fill(&w.buffer); err != nil {
			return nil, err
		}
	}
}

// skip consumes a value that is not evidence. An array may be of any size.
func (w *window) skip() error {
	one := func() error {
		_, err := w.value()
		return err
	}
	if c, err := w.peek(); err != nil {
		return err
	} else if c == '[' {
		return w.list("[]", one)
	}
	return one()
}

// valueLength returns where the JSON value that text begins with ends. Repeated keys matter only
// in an entry.
func valueLength(text []byte, mayRepeatKeys bool) (int, error) {
	dec := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(dec)
	dec.Reset(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(mayRepeatKeys))
	if _, err := dec.ReadValue(); errors.Is(err, io.EOF) {
		return 0, io.ErrUnexpectedEOF
	} else if err != nil {
		return 0, err
	}
	return int(dec.InputOffset()), nil
}
