package trail

import (
	"bytes"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/anchorlog/anchorlog/decision/internal/body"
	"github.com/anchorlog/anchorlog/internal/jsonfile"
)

var errTooDeep = fmt.Errorf("it is nested over %d deep", jsonfile.MaxDepth)

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// decode lends read a strict decoder of text, and requires that it reads all of it.
func decode(text string, read func(*jsontext.Decoder) error) error {
	dec := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(dec)
	dec.Reset(bytes.NewBufferString(text))
	if err := read(dec); err != nil {
		return err
	}
	if strings.TrimLeft(text[dec.InputOffset():], " \t\r\n") != "" {
		return fmt.Errorf("more follows the JSON value, at byte %d", dec.InputOffset())
	}
	return nil
}

// checkDepth refuses text that nests over jsonfile.MaxDepth.
func checkDepth(text string) error {
	if body.TooDeep(text) {
		return errTooDeep
	}
	return nil
}

// A number is a JSON number as it was written.
type number string

// parseValue reads JSON into nil, bool, string, number, []any and map[string]any. No text at all is null.
func parseValue(text string) (value any, err error) {
	if text == "" {
		return nil, nil
	}
	err = decode(text, func(dec *jsontext.Decoder) error {
		value, err = readValue(dec)
		return err
	})
	return value, err
}

func readValue(dec *jsontext.Decoder) (any, error) {
	token, err := dec.ReadToken()
	if err != nil {
		return nil, err
	}
	if dec.StackDepth() > jsonfile.MaxDepth {
		return nil, errTooDeep
	}
	switch token.Kind() {
	case '"':
		return token.String(), nil
	case '0':
		return number(token.String()), nil
	case 't', 'f':
		return token.Bool(), nil
	case '[':
		list := []any{}
		for dec.PeekKind() != ']' {
			item, err := readValue(dec)
			if err != nil {
				return nil, err
			}
			list = append(list, item)
		}
		_, err = dec.ReadToken()
		return list, err
	case '{':
		object := map[string]any{}
		for dec.PeekKind() != '}' {
			if token, err = dec.ReadToken(); err != nil {
				return nil, err
			}
			key := token.String()
			if object[key], err = readValue(dec); err != nil {
				return nil, err
			}
		}
		_, err = dec.ReadToken()
		return object, err
	}
	return nil, nil
}

// normal spells equal numbers alike: 1.50, 15e-1 and 1.5 are all "15e-1". It never expands an exponent.
func (n number) normal() string {
	mantissa, exponentText, _ := strings.Cut(strings.ToLower(string(n)), "e")
	mantissa, negative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	padded := strings.TrimLeft(whole+fraction, "0")
	digits := strings.TrimRight(padded, "0")
	if digits == "" {
		return "0"
	}
	if len(exponentText) > 100 { // no one's arithmetic, and slow to parse
		return string(n)
	}
	exponent := new(big.Int)
	if exponentText != "" {
		exponent.SetString(exponentText, 10)
	}
	exponent.Add(exponent, big.NewInt(int64(len(padded)-len(digits)-len(fraction))))
	if negative {
		digits = "-" + digits
	}
	return digits + "e" + exponent.String()
}

// A difference is the first place where two values differ.
type difference struct {
	path        string // such as .candidate.legs[0].to
	left, right string
}

// absent stands for a key or an item that one side lacks.
type absent struct{}

// compareJSON compares by value: the order of keys, white space, escapes and the spelling of numbers do not count.
func compareJSON(left, right string) (*difference, error) {
	if left == right {
		return nil, nil
	}
	a, err := parseValue(left)
	if err != nil {
		return nil, err
	}
	b, err := parseValue(right)
	if err != nil {
		return nil, err
	}
	return compareValues(a, b), nil
}

func compareValues(left, right any) *difference {
	switch a := left.(type) {
	case map[string]any:
		if b, ok := right.(map[string]any); ok {
			return compareObjects(a, b)
		}
	case []any:
		if b, ok := right.([]any); ok {
			return compareLists(a, b)
		}
	case number:
		if b, ok := right.(number); ok && (a == b || a.normal() == b.normal()) {
			return nil
		}
	default:
		if left == right {
			return nil
		}
	}
	return &difference{left: describe(left), right: describe(right)}
}

func compareObjects(a, b map[string]any) *difference {
	member := func(object map[string]any, key string) any {
		if value, ok := object[key]; ok {
			return value
		}
		return absent{}
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if d := compareValues(member(a, key), member(b, key)); d != nil {
			d.path = pathStep(key) + d.path
			return d
		}
	}
	return nil
}

func compareLists(a, b []any) *difference {
	item := func(list []any, i int) any {
		if i < len(list) {
			return list[i]
		}
		return absent{}
	}
	for i := range max(len(a), len(b)) {
		if d := compareValues(item(a, i), item(b, i)); d != nil {
			d.path = "[" + strconv.Itoa(i) + "]" + d.path
			return d
		}
	}
	return nil
}

func pathStep(key string) string {
	unusual := func(r rune) bool { return r != '_' && (r|0x20 < 'a' || r|0x20 > 'z') && (r < '0' || r > '9') }
	if key == "" || key[0] <= '9' || len(key) > 100 || strings.ContainsFunc(key, unusual) {
		return fmt.Sprintf("[%.100q]", key)
	}
	return "." + key
}

func describe(value any) string {
	switch v := value.(type) {
	case nil:
		return "null"
	case absent:
		return "nothing"
	case map[string]any:
		return "an object"
	case []any:
		return "a list"
	case string:
		return fmt.Sprintf("%.100q", v)
	}
	return fmt.Sprintf("%.100s", fmt.Sprint(value))
}
