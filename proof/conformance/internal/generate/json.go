package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf16"
)

// A dict is a JSON object with sorted keys.
type dict map[string]any

// An object keeps the order of its keys, and can repeat one.
type object []member

type member struct {
	key   string
	value any
}

// raw is JSON text that is written as it stands.
type raw string

func (o object) get(key string) any { return o[o.index(key)].value }

func (o object) index(key string) int {
	return slices.IndexFunc(o, func(m member) bool { return m.key == key })
}

func (o object) with(key string, value any) object {
	o = slices.Clone(o)
	o[o.index(key)].value = value
	return o
}

func (o object) without(key string) object {
	return slices.Delete(slices.Clone(o), o.index(key), o.index(key)+1)
}

func (o object) plus(key string, value any) object {
	return append(slices.Clone(o), member{key, value})
}

// encode writes compact JSON with the escapes of the canonical form.
func encode(v any) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case raw:
		return string(v)
	case string:
		return `"` + escapes.Replace(v) + `"`
	case int, bool:
		return fmt.Sprint(v)
	case []string:
		return list(v)
	case []object:
		return list(v)
	case []any:
		return list(v)
	case dict:
		var o object
		for _, key := range slices.Sorted(maps.Keys(v)) {
			o = append(o, member{key, v[key]})
		}
		return encode(o)
	case object:
		members := make([]string, len(v))
		for i, m := range v {
			members[i] = encode(m.key) + ":" + encode(m.value)
		}
		return "{" + strings.Join(members, ",") + "}"
	}
	panic(fmt.Sprintf("cannot encode a %T", v))
}

func list[T any](values []T) string {
	items := make([]string, len(values))
	for i, v := range values {
		items[i] = encode(v)
	}
	return "[" + strings.Join(items, ",") + "]"
}

var escapes = func() *strings.Replacer {
	pairs := []string{`"`, `\"`, `\`, `\\`, "\b", `\b`, "\f", `\f`, "\n", `\n`, "\r", `\r`, "\t", `\t`}
	for c := range rune(0x20) {
		pairs = append(pairs, string(c), fmt.Sprintf(`\u%04x`, c))
	}
	return strings.NewReplacer(pairs...)
}()

// asASCII spells JSON text as Python and PHP do by default.
func asASCII(text string) string {
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		switch {
		case unit == '/':
			out.WriteString(`\/`)
		case unit < 0x7f:
			out.WriteByte(byte(unit))
		default:
			fmt.Fprintf(&out, `\u%04X`, unit)
		}
	}
	return out.String()
}

// asNotepad adds a byte-order mark, and CRLF between the members of objects.
func asNotepad(text string) string {
	return "\ufeff" + strings.ReplaceAll(text, `,"`, ",\r\n\t\"") + "\r\n"
}

func asUTF16(text string, bigEndian bool) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		if bigEndian {
			out = append(out, byte(unit>>8), byte(unit))
		} else {
			out = append(out, byte(unit), byte(unit>>8))
		}
	}
	return string(out)
}

// swap replaces the first occurrence, and insists that there is one.
func swap(text, old, replacement string) string {
	if !strings.Contains(text, old) {
		panic("nothing to replace: " + old)
	}
	return strings.Replace(text, old, replacement, 1)
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

// padded adds spaces after the opening brace until the text has the given size.
func padded(text string, size int) string {
	return "{" + strings.Repeat(" ", size-len(text)) + text[1:]
}
