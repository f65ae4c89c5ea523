package record

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

func isContainer(text string) bool {
	start := strings.TrimLeft(text, " \t\r\n")
	return start != "" && (start[0] == '{' || start[0] == '[') && jsontext.Value(text).IsValid(lenient...)
}

// isQuoted reports whether text is a JSON string, as a *string or a named string type is spelt.
func isQuoted(text string) bool {
	return strings.HasPrefix(text, `"`) && jsontext.Value(text).IsValid(lenient...)
}

// jsonWithin cleans the objects and lists that stand in other text, as in an HTTP response, a log or JSON Lines.
func (r redactor) jsonWithin(text string) string {
	if !strings.ContainsAny(text, "{[") {
		return text
	}
	var out strings.Builder
	var dec jsontext.Decoder
	for {
		start := strings.IndexAny(text, "{[")
		if start < 0 {
			return out.String() + text
		}
		out.WriteString(text[:start])
		text = text[start:]
		size, clean := 1, text[:1]
		if next := strings.TrimLeft(text[1:], " \t\r\n"); next != "" && strings.Contains(`"{[`, next[:1]) {
			dec.Reset(strings.NewReader(text), lenient...)
			if raw, err := dec.ReadValue(); err == nil {
				size = len(raw)
				if clean, err = r.json("", text[:size]); err != nil {
					clean = text[:size]
				}
			} else if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
				size = max(int(fault.ByteOffset), 1) // go on from the fault, or each bracket would read it all again
				clean = text[:size]
			}
		}
		out.WriteString(clean)
		text = text[size:]
	}
}

// json replaces values where they stand.
func (r redactor) json(field, text string) (string, error) {
	w := jsonWalk{redactor: r, source: text, dec: jsontext.NewDecoder(bytes.NewBufferString(text), lenient...)}
	if _, err := w.value(field, ""); err != nil {
		return "", err
	}
	if w.edits == nil {
		return text, nil
	}
	slices.SortStableFunc(w.edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	var out []byte
	copied := 0
	for i, e := range w.edits {
		// A value that was named a secret afterwards goes whole, with whatever was edited in it.
		if e.start < copied || i+1 < len(w.edits) && w.edits[i+1].start == e.start {
			continue
		}
		out, _ = jsontext.AppendQuote(append(out, text[copied:e.start]...), e.text) // which is valid UTF-8
		copied = e.end
	}
	return string(out) + text[copied:], nil
}

// An edit puts a string in the place of the value at source[start:end].
type edit struct {
	start, end int
	text       string
}

type jsonWalk struct {
	redactor
	source string
	dec    *jsontext.Decoder
	edits  []edit
}

// value cleans the next value, which label may mark as a secret. It returns the value's place and, for a
// string or a number, its text, which may be the label of another.
func (w *jsonWalk) value(field, label string) (value edit, err error) {
	rest := strings.TrimLeft(w.source[w.dec.InputOffset():], " \t\r\n,:")
	value.start = len(w.source) - len(rest)
	clean := ""
	switch kind := w.dec.PeekKind(); {
	case kind == 't' || kind == 'f' || kind == 'n':
		return edit{}, w.dec.SkipValue()
	case isSecretName(label) || isSecretName(field):
		clean, err = redacted, w.dec.SkipValue()
	case kind == '{':
		err = w.container(w.members)
	case kind == '[':
		err = w.container(func() error { return w.items(field) })
	default:
		var token jsontext.Token
		if token, err = w.dec.ReadToken(); err != nil {
			return edit{}, err
		}
		if value.text, clean = token.String(), redacted; !holdsCredential(label, value.text) {
			clean = w.text(field, value.text)
		}
	}
	value.end = int(w.dec.InputOffset())
	if clean != value.text {
		w.edits = append(w.edits, edit{value.start, value.end, clean})
	}
	return value, err
}

func (w *jsonWalk) container(content func() error) error {
	_, err := w.dec.ReadToken()
	if err == nil {
		err = content()
	}
	if err == nil {
		_, err = w.dec.ReadToken()
	}
	return err
}

// items knows a secret by the item before it, as in ["--password", …].
func (w *jsonWalk) items(field string) (err error) {
	for previous := (edit{}); err == nil && w.dec.PeekKind() != ']'; {
		label := ""
		if secretFlag.MatchString(previous.text) || strings.EqualFold(previous.text, "authorization") {
			label = previous.text
		}
		previous, err = w.value(field, label)
	}
	return err
}

// members knows the secret in {"name": "DB_PASSWORD", "value": …}, whichever of the two comes first.
func (w *jsonWalk) members() error {
	var name string
	var previous edit
	var values []edit
	for w.dec.PeekKind() != '}' {
		key, err := w.value("", "")
		if err != nil {
			return err
		}
		field, label := strings.ToLower(key.text), ""
		if field == "value" {
			label = previous.text
		}
		if previous, err = w.value(key.text, label); err != nil {
			return err
		}
		if field == "value" && previous != (edit{}) {
			values = append(values, previous)
		} else if (field == "name" || field == "key") && !isSecretName(name) {
			name = previous.text
		}
	}
	for _, value := range values {
		if isSecretName(name) || holdsCredential(name, value.text) {
			w.edits = append(w.edits, edit{value.start, value.end, redacted})
		}
	}
	return nil
}
