// Package jsonfile reads and writes the JSON files that users keep: strictly, within limits, and
// in whatever encoding an editor saved them.
package jsonfile

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is how deep the body of an entry may nest.
const MaxDepth = 256

// MaxProofSize is the most bytes that a proof, or an unzipped link, may have.
const MaxProofSize = 64 << 20

// The ways in which a file can be malformed. Each is also a verdict code.
const (
	NotJSON      = "not-json"
	RepeatedKey  = "repeated-key"
	MissingField = "missing-field"
	WrongType    = "wrong-type"
	TooLarge     = "too-large"
	TooDeep      = "too-deep"
)

// An Error says that a file's content is at fault, not the reading of it.
type Error struct {
	Code string
	Err  error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an Error with one of this package's codes.
func Errorf(code, format string, args ...any) *Error {
	return &Error{code, fmt.Errorf(format, args...)}
}

// Fault turns an error from decoding JSON in memory into an Error. The JSON library's own messages
// name Go types and vary on purpose, so they are reworded.
func Fault(err error) *Error {
	if fault, ok := errors.AsType[*Error](err); ok {
		return fault
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return Errorf(RepeatedKey, "the key %.80q is repeated", syntax.JSONPointer.LastToken())
		}
		err = syntax.Err
	} else if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		if semantic.Err != nil {
			return Errorf(WrongType, "wrong value%s: %w", place(semantic.JSONPointer), semantic.Err)
		}
		return Errorf(WrongType, "wrong type%s: found %s", place(semantic.JSONPointer), kindName(semantic.JSONKind))
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return Errorf(NotJSON, "the JSON is cut short: %w", io.ErrUnexpectedEOF)
	}
	return Errorf(NotJSON, "not valid JSON: %w", err)
}

func place(pointer jsontext.Pointer) string {
	if pointer == "" {
		return ""
	}
	return fmt.Sprintf(" at %.80q", pointer)
}

func kindName(kind jsontext.Kind) string {
	switch kind {
	case '{':
		return "an object"
	case '[':
		return "a list"
	case '"':
		return "a string"
	case '0':
		return "a number"
	}
	return kind.String()
}

// Read decodes all of r, at most limit bytes once it is UTF-8, into v.
func Read(r io.Reader, limit int64, v any) error {
	data, err := ReadAll(r, limit)
	if err != nil {
		return err
	}
	return Unmarshal(data, v)
}

// ReadAll returns all of r as UTF-8, and refuses more than limit bytes.
func ReadAll(r io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(Text(r), limit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(data)) > limit {
		return nil, Errorf(TooLarge, "it is over the limit of %d MiB", limit>>20)
	}
	return data, nil
}

// Unmarshal decodes data into v. Any error is an *Error.
func Unmarshal(data []byte, v any) error {
	if err := json.Unmarshal(data, v); err != nil {
		return Fault(err)
	}
	return nil
}

// A Field is a key that an object must have, and the pointer that its value is decoded into.
// The value may be null only if Into points to a pointer.
type Field struct {
	Name string
	Into any
}

// Object decodes an object that has all of fields, and skips its other keys. Any error is an *Error.
func Object(data []byte, fields ...Field) error {
	return Unmarshal(data, (*object)(&fields))
}

type object []Field

func (o *object) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	open, err := dec.ReadToken()
	if err != nil {
		return err
	}
	if open.Kind() != '{' {
		return Errorf(WrongType, "found %s where an object belongs", kindName(open.Kind()))
	}
	missing := slices.Clone(*o)
	for {
		key, err := dec.ReadToken()
		if err != nil {
			return err
		}
		if key.Kind() == '}' {
			break
		}
		name := key.String()
		i := slices.IndexFunc(missing, func(f Field) bool { return f.Name == name })
		switch {
		case i < 0:
			err = dec.SkipValue()
		case dec.PeekKind() == 'n' && reflect.TypeOf(missing[i].Into).Elem().Kind() != reflect.Pointer:
			err = Errorf(WrongType, "%q may not be null", name)
		default:
			err = json.UnmarshalDecode(dec, missing[i].Into)
			missing = slices.Delete(missing, i, i+1)
		}
		if err != nil {
			return err
		}
	}
	if len(missing) > 0 {
		return Errorf(MissingField, "%q is missing", missing[0].Name)
	}
	return nil
}

// List returns a target for a Field that decodes an array of at most limit values, none of them null.
func List[T any](into *[]T, limit int) any { return &list[T]{into, limit} }

type list[T any] struct {
	into  *[]T
	limit int
}

func (l *list[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	open, err := dec.ReadToken()
	if err != nil {
		return err
	}
	if open.Kind() != '[' {
		return Errorf(WrongType, "found %s where a list belongs", kindName(open.Kind()))
	}
	for *l.into = []T{}; dec.PeekKind() != ']'; {
		var value T
		if dec.PeekKind() == 'n' {
			return Errorf(WrongType, "a list holds null")
		}
		if err := json.UnmarshalDecode(dec, &value); err != nil {
			return err
		}
		if *l.into = append(*l.into, value); len(*l.into) > l.limit {
			return Errorf(TooLarge, "a list is over its limit of %d values", l.limit)
		}
	}
	_, err = dec.ReadToken()
	return err
}

// Write writes v as embco writes its files: one-space indent, raw UTF-8 and a final newline.
func Write(w io.Writer, v any) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.WithIndent(" ")), v, json.Deterministic(true))
}
