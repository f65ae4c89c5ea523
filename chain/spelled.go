package chain

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"strconv"
	"sync"

	"github.com/anchorlog/anchorlog/merkle"
)

// spelled is an entry whose fields are canonical JSON values. Most files already spell them so,
// and then they are hashed where they lie in the file's buffer.
type spelled struct {
	kind, run, invoice, at, body []byte
	hash                         merkle.Hash
	end                          int // in its chunk, after the comma or bracket that follows it
}

const (
	domain = "embco-journal-v1"
	null   = "null"
)

// spell writes the fields into *scratch, if there is one, and keeps the grown buffer there.
func (e Entry) spell(scratch *[]byte) (s spelled, err error) {
	if len(e.Body) > MaxEntrySize {
		return s, errEntrySize
	}
	if scratch == nil {
		scratch = new(make([]byte, 0, len(e.Body)+len(e.Body)/4+128))
	}
	buf := (*scratch)[:0]
	quote := func(text string) []byte {
		if err != nil {
			return nil
		}
		start := len(buf)
		if buf, err = appendQuote(buf, text); err != nil {
			return nil
		}
		return buf[start:]
	}
	s = spelled{kind: quote(e.Kind), run: nullValue, invoice: nullValue, at: quote(e.At), body: quote(e.Body), hash: e.Hash}
	if e.Invoice != nil {
		s.invoice = quote(*e.Invoice)
	}
	if e.Run != nil {
		s.run = strconv.AppendInt(nil, *e.Run, 10)
	}
	*scratch = buf
	if err == nil && s.size() > MaxEntrySize {
		err = errEntrySize
	}
	return s, err
}

var nullValue = []byte(null)

func (s *spelled) entry() Entry {
	e := Entry{Kind: unquote(s.kind), At: unquote(s.at), Body: unquote(s.body), Hash: s.hash}
	if string(s.invoice) != null {
		e.Invoice = new(unquote(s.invoice))
	}
	if run, err := strconv.ParseInt(string(s.run), 10, 64); err == nil {
		e.Run = &run
	}
	return e
}

func (s *spelled) appendBeforeBody(text []byte, previous merkle.Hash) []byte {
	text = append(text, domain+"\n"...)
	text = hex.AppendEncode(text, previous[:])
	text = append(append(text, "\n"+`{"at":`...), s.at...)
	return append(text, `,"body":`...)
}

func (s *spelled) appendAfterBody(text []byte) []byte {
	text = append(append(text, `,"invoice":`...), s.invoice...)
	text = append(append(text, `,"kind":`...), s.kind...)
	text = append(append(text, `,"run":`...), s.run...)
	return append(text, '}')
}

var frameSize = len(new(spelled).appendAfterBody(new(spelled).appendBeforeBody(nil, merkle.Hash{})))

// size returns the length of the hashed text.
func (s *spelled) size() int {
	return frameSize + len(s.kind) + len(s.run) + len(s.invoice) + len(s.at) + len(s.body)
}

// A hasher hashes entries without allocating.
type hasher struct {
	digest         hash.Hash
	text, spelling []byte
}

var hashers = sync.Pool{New: func() any { return &hasher{digest: sha256.New()} }}

func (h *hasher) sum(s *spelled, previous merkle.Hash) merkle.Hash {
	h.digest.Reset()
	h.text = s.appendBeforeBody(h.text[:0], previous)
	h.digest.Write(h.text)
	h.digest.Write(s.body)
	h.text = s.appendAfterBody(h.text[:0])
	h.digest.Write(h.text)
	return merkle.Hash(h.digest.Sum(h.text[:0]))
}
