package chain

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/anchorlog/anchorlog/internal/jsonfile"
)

// Canonical returns v as the JSON that journals hash: no white space, keys sorted by code point,
// and in strings only the escapes that JSON requires. A number keeps its text. This is Python's
// form, not RFC 8785's.
//
// Go values are encoded by the rules of encoding/json/v2, and a time.Duration as nanoseconds.
// Pass JSON text as a json.RawMessage or a jsontext.Value: a bare []byte is refused. Invalid UTF-8, a
// lone surrogate, a repeated key and nesting over 256 deep have no form. Each is a [*FormatError].
func Canonical(v any) ([]byte, error) {
	var text []byte
	switch v := v.(type) {
	case jsontext.Value:
		text = v
	case stdjson.RawMessage:
		text = v
	case []byte:
		return nil, formatError(0, jsonfile.Errorf(jsonfile.WrongType, "a []byte would be kept as base64; pass JSON text as a json.RawMessage"))
	}
	if text == nil {
		var err error
		if text, err = json.Marshal(v, standardTypes); err != nil {
			if _, ok := errors.AsType[*jsontext.SyntacticError](err); !ok {
				err = jsonfile.Errorf(jsonfile.WrongType, "the value has no JSON form: %w", err)
			}
			return nil, formatError(0, err)
		}
	}
	c := canonicalizer{dec: decoders.Get().(*jsontext.Decoder), out: make([]byte, 0, len(text))}
	defer decoders.Put(c.dec)
	c.dec.Reset(bytes.NewBuffer(text))
	err := c.value()
	if err == nil {
		if _, end := c.dec.ReadToken(); !errors.Is(end, io.EOF) {
			err = errors.New("more text follows the value")
		}
	}
	if err != nil {
		return nil, formatError(0, err)
	}
	return c.out, nil
}

// standardTypes encodes as encoding/json does two types that its successor would quote or refuse.
var standardTypes = json.WithMarshalers(json.JoinMarshalers(
	json.MarshalFunc(func(n stdjson.Number) ([]byte, error) { return stdjson.Marshal(n) }),
	json.MarshalFunc(func(d time.Duration) ([]byte, error) { return json.Marshal(int64(d)) }),
))

type canonicalizer struct {
	dec     *jsontext.Decoder
	out     []byte
	members []member // of every object that is open
	scratch []byte
}

// A member is a key and its value, at out[start:end].
type member struct {
	key        []byte
	start, end int
}

func (c *canonicalizer) value() error {
	if kind := c.dec.PeekKind(); kind == '{' || kind == '[' {
		return c.container(kind)
	}
	_, err := c.scalar()
	return err
}

func (c *canonicalizer) scalar() ([]byte, error) {
	text, err := c.dec.ReadValue()
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(text, '\\') >= 0 {
		c.scratch = c.scratch[:0]
		text, _ = scanString(text, &c.scratch)
	}
	c.out = append(c.out, text...)
	return c.out[len(c.out)-len(text):], nil
}

func (c *canonicalizer) container(open jsontext.Kind) error {
	if _, err := c.dec.ReadToken(); err != nil {
		return err
	}
	if c.dec.StackDepth() > jsonfile.MaxDepth {
		return jsonfile.Errorf(jsonfile.TooDeep, "the value nests over %d deep", jsonfile.MaxDepth)
	}
	c.out = append(c.out, byte(open))
	start, outer, closing := len(c.out), len(c.members), open+2
	for c.dec.PeekKind() != closing {
		if len(c.out) > start {
			c.out = append(c.out, ',')
		}
		var err error
		if open == '{' {
			err = c.member()
		} else {
			err = c.value()
		}
		if err != nil {
			return err
		}
	}
	c.sort(c.members[outer:], start)
	c.out, c.members = append(c.out, byte(closing)), c.members[:outer]
	_, err := c.dec.ReadToken()
	return err
}

func (c *canonicalizer) member() error {
	start := len(c.out)
	quoted, err := c.scalar()
	if err != nil {
		return err
	}
	key := quoted[1 : len(quoted)-1]
	if bytes.IndexByte(key, '\\') >= 0 {
		key = []byte(unquote(quoted))
	}
	c.out = append(c.out, ':')
	err = c.value()
	c.members = append(c.members, member{key, start, len(c.out)})
	return err
}

// sort orders the members that fill out[start:]. jsontext's own reordering is by UTF-16 unit.
func (c *canonicalizer) sort(members []member, start int) {
	byKey := func(a, b member) int { return bytes.Compare(a.key, b.key) }
	if slices.IsSortedFunc(members, byKey) {
		return
	}
	slices.SortFunc(members, byKey)
	c.scratch = c.scratch[:0]
	for _, m := range members {
		c.scratch = append(append(c.scratch, c.out[m.start:m.end]...), ',')
	}
	copy(c.out[start:], c.scratch)
}
