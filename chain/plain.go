package chain

import (
	"bytes"
	"slices"

	"github.com/anchorlog/anchorlog/merkle"
)

// A recognizer is the fast path through a journal. It accepts only what is plainly valid, and
// never decides that something is not: whatever it declines goes to jsontext.
type recognizer struct {
	rest    []byte
	scratch []byte // strings that had to be respelled
}

func trimSpace(text []byte) []byte {
	for i, c := range text {
		if c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return text[i:]
		}
	}
	return text[len(text):]
}

// take consumes white space, and then c if it is next.
func (r *recognizer) take(c byte) bool {
	r.rest = trimSpace(r.rest)
	if len(r.rest) == 0 || r.rest[0] != c {
		return false
	}
	r.rest = r.rest[1:]
	return true
}

func (r *recognizer) literal(word string) []byte {
	if len(r.rest) < len(word) || string(r.rest[:len(word)]) != word {
		return nil
	}
	return r.advance(len(word))
}

func (r *recognizer) advance(n int) []byte {
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

// string returns the canonical spelling of the next string, or nil.
func (r *recognizer) string() []byte {
	r.rest = trimSpace(r.rest)
	canonical, length := scanString(r.rest, &r.scratch)
	r.advance(length)
	return canonical
}

// key is string for the short words that keys are, which would not repay the automaton's stride.
func (r *recognizer) key() []byte {
	text := trimSpace(r.rest)
	n := 1
	for n < len(text) && 'a' <= text[n] && text[n] <= 'z' {
		n++
	}
	if n >= len(text) || text[0] != '"' || text[n] != '"' {
		return r.string()
	}
	r.rest = text[n+1:]
	return text[:n+1]
}

// integer returns the next natural number if it surely fits an int64, or nil. The caller's next
// take declines a fraction or an exponent.
func (r *recognizer) integer() []byte {
	n := 0
	for n < len(r.rest) && '0' <= r.rest[n] && r.rest[n] <= '9' {
		n++
	}
	if n == 0 || n > 18 || n > 1 && r.rest[0] == '0' {
		return nil
	}
	return r.advance(n)
}

// scalar returns the next string, natural number, true, false or null, or nil.
func (r *recognizer) scalar() []byte {
	if r.rest = trimSpace(r.rest); len(r.rest) == 0 {
		return nil
	}
	switch r.rest[0] {
	case '"':
		return r.string()
	case 'n':
		return r.literal(null)
	case 't':
		return r.literal("true")
	case 'f':
		return r.literal("false")
	}
	return r.integer()
}

// hash reads a string of 64 hex digits, which needs no other check.
func (r *recognizer) hash(into *merkle.Hash) bool {
	const digits = 2 * len(into)
	return r.take('"') && len(r.rest) > digits && into.UnmarshalText(r.advance(digits)) == nil && r.literal(`"`) != nil
}

// other skips the value of an entry's unknown key. What is no scalar goes to jsontext alone, without the body.
func (r *recognizer) other() bool {
	text := r.rest
	if r.scalar() != nil && (len(r.rest) == 0 || r.rest[0] != '.') {
		return true
	}
	n, err := valueLength(text, false)
	// Inside its entry the value lies deeper, so one that may be near jsontext's limit is declined.
	const surelyShallow = 5000
	r.rest = text[n:]
	return err == nil && bytes.Count(text[:n], []byte("["))+bytes.Count(text[:n], []byte("{")) < surelyShallow
}

// entry recognises an object that has an entry's six keys, in any order, and a few others at most.
func (r *recognizer) entry(s *spelled) bool {
	*s = spelled{}
	var hashed bool
	others := make([][]byte, 0, 8)
	for more := r.take('{'); more; more = r.take(',') {
		key := r.key()
		if key == nil || !r.take(':') {
			return false
		}
		var field *[]byte
		switch string(key) {
		case `"kind"`:
			field = &s.kind
		case `"run"`:
			field = &s.run
		case `"invoice"`:
			field = &s.invoice
		case `"at"`:
			field = &s.at
		case `"body"`:
			field = &s.body
		case `"hash"`:
			if hashed || !r.hash(&s.hash) {
				return false
			}
			hashed = true
			continue
		default:
			if len(others) == cap(others) || slices.ContainsFunc(others, func(other []byte) bool { return bytes.Equal(other, key) }) {
				return false
			}
			if others = append(others, key); !r.other() {
				return false
			}
			continue
		}
		if *field != nil {
			return false
		}
		if *field = r.scalar(); *field == nil {
			return false
		}
	}
	return r.take('}') && isString(s.kind) && isString(s.at) && isString(s.body) &&
		(isString(s.invoice) || string(s.invoice) == null) && (isInteger(s.run) || string(s.run) == null) &&
		hashed && s.size() <= MaxEntrySize
}

func isString(scalar []byte) bool  { return len(scalar) > 0 && scalar[0] == '"' }
func isInteger(scalar []byte) bool { return len(scalar) > 0 && '0' <= scalar[0] && scalar[0] <= '9' }

// object recognises an object that is only to be skipped, nested at most depth deep.
func (r *recognizer) object(depth int) bool {
	return r.take('{') && r.list('}', func() bool { return r.key() != nil && r.take(':') && r.value(depth-1) })
}

func (r *recognizer) value(depth int) bool {
	r.rest, r.scratch = trimSpace(r.rest), r.scratch[:0]
	if len(r.rest) == 0 || depth == 0 {
		return false
	}
	switch r.rest[0] {
	case '{':
		return r.object(depth)
	case '[':
		return r.take('[') && r.list(']', func() bool { return r.value(depth - 1) })
	}
	return r.scalar() != nil
}

func (r *recognizer) list(closing byte, element func() bool) bool {
	if r.take(closing) {
		return true
	}
	for element() {
		if !r.take(',') {
			return r.take(closing)
		}
	}
	return false
}
