package chain

import (
	"bytes"
	"io"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

const sessionKind = "SESSION"

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// sessionID reads an object as far as its id. An error means that it broke off before then.
func sessionID(body io.Reader) (id string, found bool, err error) {
	dec := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(dec)
	// A repeated key must not hide a session: it is the reader of the whole body that refuses it.
	dec.Reset(body, jsontext.AllowDuplicateNames(true))
	if open, err := dec.ReadToken(); err != nil || open.Kind() != '{' {
		return "", false, err
	}
	for {
		key, err := dec.ReadToken()
		if err != nil || key.Kind() == '}' {
			return "", false, err
		}
		if key.String() == "id" {
			value, err := dec.ReadToken()
			if err != nil || value.Kind() != '"' {
				return "", false, err
			}
			return value.String(), true, nil
		}
		if err := dec.SkipValue(); err != nil {
			return "", false, err
		}
	}
}

// sessionID is [Entry.SessionID] without unescaping a long body whose id comes early.
func (s *spelled) sessionID() (string, bool) {
	if string(s.kind) != `"`+sessionKind+`"` {
		return "", false
	}
	const early = 256
	if cut := bytes.LastIndexByte(s.body[:min(early, len(s.body))], ','); cut > 0 {
		start := unquote(append(bytes.Clone(s.body[:cut]), '"'))
		if id, found, err := sessionID(bytes.NewBufferString(start)); err == nil {
			return id, found
		}
	}
	return s.entry().SessionID()
}
