package record

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"
)

const redacted = "[redacted]"

// maxEmbedding bounds JSON or base64 inside a string inside JSON, where each level is read again.
const maxEmbedding = 8

// A redactor makes text fit to be written for good.
type redactor struct {
	hook     func(field, text string) string
	embedded int
}

// note is text for a field that has no room of its own.
func (r redactor) note(field, text string) string { return cut(r.text(field, text), noteRoom) }

// text returns valid UTF-8 without secrets. JSON is searched value by value, so that escapes hide nothing, and
// stays as it was spelt unless something is removed.
func (r redactor) text(field, text string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	if r.embedded < maxEmbedding {
		r.embedded++
		if isContainer(text) || isQuoted(text) {
			if clean, err := r.json(field, text); err == nil {
				return clean
			}
		}
		text = r.base64(field, text)
		text = redactor{embedded: r.embedded}.jsonWithin(text) // the hook sees each text once, below
	}
	if holdsCredential(field, text) {
		return redacted
	}
	return r.custom(field, withoutSecrets(text))
}

// base64 cleans a text that is all base64 of other text, as a []byte in a struct is spelt.
func (r redactor) base64(field, text string) string {
	const shortest = 12 // below that, many a plain word is base64 too
	if len(text) < shortest || strings.Contains(text, " ") {
		return text
	}
	decoded, err := base64.StdEncoding.DecodeString(text)
	if err != nil || !utf8.Valid(decoded) {
		return text
	}
	if clean := r.text(field, string(decoded)); clean != string(decoded) {
		return base64.StdEncoding.EncodeToString([]byte(clean))
	}
	return text
}

// custom applies the caller's hook. If that panics, neither is the text known to be safe nor may the session be lost.
func (r redactor) custom(field, text string) (clean string) {
	if r.hook == nil {
		return text
	}
	clean = "[redacted: the hook panicked]"
	defer func() { _ = recover() }()
	return strings.ToValidUTF8(r.hook(field, text), "\uFFFD")
}
