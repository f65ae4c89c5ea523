// Package body reads the JSON inside an entry.
//
// Parsing is strict, so that no two readers can see different values in one body. Reading a parsed
// body never fails: other writers may give a key any type, and that is no fault in the evidence.
package body

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/anchorlog/anchorlog/internal/jsonfile"
)

// Why Parse refuses a body, besides jsontext's errors.
var (
	ErrNotObject = errors.New("it is not one JSON object")
	ErrTooDeep   = errors.New("it is nested more than 256 deep")
)

// A Value is the text of a valid JSON value, or empty for one that is absent.
type Value string

// A Field is one key of an object, with its value.
type Field struct {
	Name  string
	Value Value
}

// An Object is the fields of a JSON object, as written. Its values share the memory of the body.
type Object []Field

// Parse reads a body, which must be one JSON object with no repeated key at any depth.
func Parse(text string) (Object, error) {
	if TooDeep(text) {
		return nil, ErrTooDeep
	}
	return object(text, false)
}

// Salvage returns each value that a careless reader could find for a key, in a body that Parse refuses.
// It goes by quotes and brackets alone, since other parsers read on past NaN or a lone surrogate.
func Salvage(text, key string) (values []Value) {
	var d jsontext.Decoder
	data := []byte(text) // read in place, or each value would fill the decoder's buffer again
	for part, depth := range outline(text) {
		if depth != 1 || text[part.start] != '"' {
			continue
		}
		var space [32]byte
		name, err := jsontext.AppendUnquote(space[:0], text[part.start:part.end])
		rest, isKey := strings.CutPrefix(strings.TrimLeft(text[part.end:], " \t\r\n"), ":")
		if err != nil || !isKey || string(name) != key {
			continue
		}
		d.Reset(bytes.NewBuffer(data[len(data)-len(rest):]), jsontext.AllowDuplicateNames(true))
		if value, err := d.ReadValue(); err == nil {
			values = append(values, Value(value))
		}
	}
	return values
}

// Get returns the value of a key.
func (o Object) Get(name string) Value {
	for _, field := range o {
		if field.Name == name {
			return field.Value
		}
	}
	return ""
}

// Text returns the text of a key's value, in memory of its own.
func (o Object) Text(name string) string { return strings.Clone(o.Get(name).Text()) }

// IsString reports whether v is a JSON string.
func (v Value) IsString() bool { return strings.HasPrefix(string(v), `"`) }

// IsArray reports whether v is a JSON array.
func (v Value) IsArray() bool { return strings.HasPrefix(string(v), "[") }

// Text returns a string's content, "" for null, and any other value as it was written.
func (v Value) Text() string {
	switch {
	case v == "null":
		return ""
	case !v.IsString():
		return string(v)
	case !strings.Contains(string(v), `\`):
		return string(v[1 : len(v)-1])
	}
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(v)), v) // v is valid
	return string(text)
}

// Object returns the fields of an object, and nothing for any other value.
func (v Value) Object() Object {
	fields, _ := object(string(v), true) // v is valid
	return fields
}

// All yields the elements of an array. Null has none, and any other value stands for a list of one.
func (v Value) All() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.IsArray() {
			_ = split(string(v), '[', true, func(item Field) bool { return yield(item.Value) }) // v is valid
		} else if v != "" && v != "null" {
			yield(v)
		}
	}
}

// MaxItems bounds what is built from a list. An item of two bytes can become a struct of a hundred.
const MaxItems = 100_000

// Items returns what All yields. Those past MaxItems come as one last item, an array.
func (v Value) Items() (items []Value) {
	var rest strings.Builder
	for item := range v.All() {
		if len(items) < MaxItems {
			items = append(items, item)
		} else {
			rest.WriteByte(',')
			rest.WriteString(string(item))
		}
	}
	if rest.Len() > 0 {
		items = append(items, Value("["+rest.String()[1:]+"]"))
	}
	return items
}

// Texts returns the text of each item.
func (v Value) Texts() []string {
	var texts []string
	for _, item := range v.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

type scanner struct {
	input   bytes.Buffer // jsontext reads a bytes.Buffer in place
	decoder jsontext.Decoder
}

var scanners = sync.Pool{New: func() any { return new(scanner) }}

func object(text string, repeats bool) (Object, error) {
	fields := make(Object, 0, 12)
	if err := split(text, '{', repeats, func(field Field) bool { fields = append(fields, field); return true }); err != nil {
		return nil, err
	}
	return fields, nil
}

// split cuts an object or an array into its parts.
func split(text string, opening jsontext.Kind, repeats bool, yield func(Field) bool) error {
	s := scanners.Get().(*scanner)
	defer scanners.Put(s)
	s.input.Reset()
	s.input.WriteString(text)
	d := &s.decoder
	d.Reset(&s.input, jsontext.AllowDuplicateNames(repeats))
	next := func() (Value, error) {
		raw, err := d.ReadValue()
		if err != nil {
			return "", err
		}
		end := int(d.InputOffset())
		return Value(text[end-len(raw) : end]), nil
	}

	if token, err := d.ReadToken(); err != nil || token.Kind() != opening {
		return ErrNotObject
	}
	for kind := d.PeekKind(); kind != '}' && kind != ']'; kind = d.PeekKind() {
		var name Value
		var err error
		if opening == '{' {
			if name, err = next(); err != nil {
				return err
			}
		}
		value, err := next()
		if err != nil || !yield(Field{name.Text(), value}) {
			return err
		}
	}
	if _, err := d.ReadToken(); err != nil {
		return err
	}
	if _, err := d.ReadToken(); !errors.Is(err, io.EOF) {
		return ErrNotObject
	}
	return nil
}

// TooDeep reports whether text nests over jsonfile.MaxDepth.
func TooDeep(text string) bool {
	if len(text) <= jsonfile.MaxDepth || strings.Count(text, "{")+strings.Count(text, "[") <= jsonfile.MaxDepth {
		return false
	}
	for _, depth := range outline(text) {
		if depth > jsonfile.MaxDepth {
			return true
		}
	}
	return false
}

type span struct{ start, end int }

// outline yields each string and each opening bracket of any text, with the number of brackets that are then open.
func outline(text string) iter.Seq2[span, int] {
	return func(yield func(span, int) bool) {
		depth := 0
		for i := 0; i < len(text); i++ {
			start := i
			switch text[i] {
			case '"':
				for i++; i < len(text) && text[i] != '"'; i++ {
					if text[i] == '\\' {
						i++
					}
				}
			case '{', '[':
				depth++
			case '}', ']':
				depth--
				continue
			default:
				continue
			}
			if !yield(span{start, min(i+1, len(text))}, depth) {
				return
			}
		}
	}
}
