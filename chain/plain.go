package chain

import "bytes"

// A recognizer is the fast path through a journal. It accepts only what is plainly valid, and
// never decides that something is not: whatever it declines goes to jsontext.
type recognizer struct {
	rest    []byte
	scratch []byte // strings that had to be respelled
}

func trimSpace(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0] == '\n' || text[0] == '\r' || text[0] == '\t') {
		text = text[1:]
	}
	return text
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
	r.rest = trimSpace(r.rest)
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

// integer returns the next natural number if it surely fits an int64, or nil. The caller's next
// take declines a fraction or an exponent.
func (r *recognizer) integer() []byte {
	r.rest = trimSpace(r.rest)
	n := 0
	for n < len(r.rest) && '0' <= r.rest[n] && r.rest[n] <= '9' {
		n++
	}
	if n == 0 || n > 18 || n > 1 && r.rest[0] == '0' {
		return nil
	}
	return r.advance(n)
}

// entry recognises an object that has an entry's six keys, in any order, and no others.
func (r *recognizer) entry(s *spelled) bool {
	*s = spelled{}
	var hash []byte
	for _, before := range []byte("{,,,,,") {
		if !r.take(before) || !r.take('"') {
			return false
		}
		key := r.advance(bytes.IndexByte(r.rest, '"') + 1)
		if !r.take(':') {
			return false
		}
		var value []byte
		switch string(key) {
		case `kind"`:
			s.kind = r.string()
			value = s.kind
		case `at"`:
			s.at = r.string()
			value = s.at
		case `body"`:
			s.body = r.string()
			value = s.body
		case `hash"`:
			hash = r.string()
			value = hash
		case `run"`:
			if s.run = r.literal(null); s.run == nil {
				s.run = r.integer()
			}
			value = s.run
		case `invoice"`:
			if s.invoice = r.literal(null); s.invoice == nil {
				s.invoice = r.string()
			}
			value = s.invoice
		}
		if value == nil {
			return false
		}
	}
	// Six members that set six fields repeat no key.
	return r.take('}') && s.kind != nil && s.at != nil && s.body != nil && s.run != nil && s.invoice != nil &&
		hash != nil && s.hash.UnmarshalText(hash[1:len(hash)-1]) == nil && s.size() <= MaxEntrySize
}

// object recognises an object that is only to be skipped, nested at most depth deep.
func (r *recognizer) object(depth int) bool {
	return r.take('{') && r.list('}', func() bool { return r.string() != nil && r.take(':') && r.value(depth-1) })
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
	case '"':
		return r.string() != nil
	}
	return r.integer() != nil || r.literal(null) != nil || r.literal("true") != nil || r.literal("false") != nil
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
