package chain

import (
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/anchorlog/anchorlog/internal/jsonfile"
	"github.com/anchorlog/anchorlog/internal/pointer"
	"github.com/anchorlog/anchorlog/merkle"
)

// MaxEntrySize is the most bytes that an entry's hashed text may have.
const MaxEntrySize = 16 << 20

// An Entry is one line of a journal. At and Body are hashed as they stand, so never re-encode them.
type Entry struct {
	Kind    string  `json:"kind"`
	Run     *int64  `json:"run"`
	Invoice *string `json:"invoice"`
	// At is the time that the writer claims, in ISO 8601. It need not grow from entry to entry.
	At string `json:"at"`
	// Body holds canonical JSON.
	Body string      `json:"body"`
	Hash merkle.Hash `json:"hash"`
}

// Text returns the bytes that are hashed when the entry follows previous. The first entry follows
// the zero hash. Invalid UTF-8 and a text over [MaxEntrySize] are a [*FormatError].
func (e Entry) Text(previous merkle.Hash) ([]byte, error) {
	s, err := e.spell(nil)
	if err != nil {
		return nil, formatError(0, err)
	}
	text := s.appendBeforeBody(make([]byte, 0, s.size()), previous)
	return s.appendAfterBody(append(text, s.body...)), nil
}

// Sum returns the hash of [Entry.Text], which e.Hash should equal.
func (e Entry) Sum(previous merkle.Hash) (merkle.Hash, error) {
	h := hashers.Get().(*hasher)
	defer hashers.Put(h)
	s, err := e.spell(&h.spelling)
	if err != nil {
		return merkle.Hash{}, formatError(0, err)
	}
	return h.sum(&s, previous), nil
}

// SessionID returns the id in the body of a SESSION entry, if it has one. It reads the body only
// as far as the id.
func (e Entry) SessionID() (string, bool) {
	if e.Kind != sessionKind {
		return "", false
	}
	id, found, _ := sessionID(strings.NewReader(e.Body))
	return id, found
}

// MarshalJSON writes the entry as a journal holds it.
func (e Entry) MarshalJSON() ([]byte, error) {
	type fields Entry
	return json.Marshal(fields(e))
}

// UnmarshalJSON requires each of the six keys once, with its right type, and skips other keys.
func (e *Entry) UnmarshalJSON(data []byte) error {
	var read Entry
	err := jsonfile.Object(data,
		jsonfile.Field{Name: "kind", Into: &read.Kind},
		jsonfile.Field{Name: "run", Into: &read.Run},
		jsonfile.Field{Name: "invoice", Into: &read.Invoice},
		jsonfile.Field{Name: "at", Into: &read.At},
		jsonfile.Field{Name: "body", Into: &read.Body},
		jsonfile.Field{Name: "hash", Into: &read.Hash})
	if err != nil {
		return formatError(0, err)
	}
	*e = read
	return nil
}

// A Draft is an entry that has no place in a journal yet.
type Draft struct {
	Kind    string
	Run     *int64
	Invoice *string
	// At is written to the microsecond. The zero time means now, in UTC.
	At time.Time
	// Body is any value that [Canonical] takes; decisions need an object. JSON text goes in a
	// json.RawMessage: a string becomes a JSON string, and a []byte is refused.
	Body any
}

// Seal returns the entry that the draft becomes after previous. Whatever a checker would refuse
// is a [*FormatError] here.
func (d Draft) Seal(previous merkle.Hash) (Entry, error) {
	if d.Kind == "" {
		return Entry{}, formatError(0, jsonfile.Errorf(jsonfile.MissingField, "an entry needs a kind"))
	}
	body, err := Canonical(d.Body)
	if err != nil {
		return Entry{}, err
	}
	e := Entry{Kind: d.Kind, Run: pointer.Clone(d.Run), Invoice: pointer.Clone(d.Invoice), At: formatTime(d.At), Body: string(body)}
	if e.Hash, err = e.Sum(previous); err != nil {
		return Entry{}, err
	}
	return e, nil
}

// formatTime writes six digits of fraction or none, and UTC as +00:00, as Python does.
func formatTime(t time.Time) string {
	if t.IsZero() {
		t = time.Now().UTC()
	}
	if t.Nanosecond() < int(time.Microsecond) {
		return t.Format("2006-01-02T15:04:05-07:00")
	}
	return t.Format("2006-01-02T15:04:05.000000-07:00")
}

func appendQuote(dst []byte, text string) ([]byte, error) {
	dst, err := jsontext.AppendQuote(dst, text)
	if err != nil {
		return nil, errUTF8
	}
	return dst, nil
}
