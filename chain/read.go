package chain

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/anchorlog/anchorlog/internal/jsonfile"
)

// Read streams a downloaded journal, in any key order or layout, as UTF-8 or with a byte-order
// mark as UTF-16. It keeps about 32 bytes an entry. Only the keys shop and entries are used.
//
// Content that is not a journal is a [*FormatError]. A broken hash chain is no error here: see
// [File.Broken]. [File.Entries] works if r is also an [io.ReaderAt] and an [io.Seeker], as an open
// file is.
func Read(ctx context.Context, r io.Reader) (*File, error) {
	return read(ctx, r, false)
}

// Open is [Read] for making proofs. It keeps about 110 bytes an entry: the whole Merkle tree, and
// an index that lets [File.Entries] read only what a query selects.
func Open(ctx context.Context, r io.ReaderAt) (*File, error) {
	return read(ctx, io.NewSectionReader(r, 0, math.MaxInt64), true)
}

func read(ctx context.Context, r io.Reader, indexed bool) (*File, error) {
	text, again, err := decode(r)
	if err != nil {
		return nil, fmt.Errorf("reading the journal: %w", err)
	}
	f := &File{text: again, indexed: indexed}
	if err := f.readObject(&window{ctx: ctx, r: text}); err != nil {
		return nil, err
	}
	f.buildTree()
	return f, nil
}

func (f *File) readObject(in *window) error {
	if c, err := in.peek(); err == nil && c != '{' {
		if _, err := in.expect(`["-0123456789tfn`); err == nil {
			return describe(0, jsonfile.Errorf(jsonfile.WrongType, "a journal is a JSON object, with a shop and entries"))
		}
	}
	seen := map[string]bool{}
	err := in.list("{}", func() error {
		key, err := readKey(in)
		if err != nil {
			return err
		}
		if seen[key] {
			return jsonfile.Errorf(jsonfile.RepeatedKey, "the key %.80q is repeated", key)
		}
		seen[key] = true
		switch key {
		case "shop":
			return f.readShop(in)
		case "entries":
			return f.readEntries(in)
		}
		return in.skip()
	})
	if err != nil {
		return describe(0, err)
	}
	if _, err := in.peek(); err == nil {
		return describe(0, errors.New("more text follows the journal"))
	} else if !errors.Is(err, io.EOF) {
		return describe(0, err)
	}
	for _, key := range []string{"entries", "shop"} {
		if !seen[key] {
			return describe(0, jsonfile.Errorf(jsonfile.MissingField, "this is not a journal: %q is missing", key))
		}
	}
	return nil
}

func readKey(in *window) (string, error) {
	text, err := in.value()
	if err != nil {
		return "", err
	}
	if text[0] != '"' {
		return "", unexpected(text[0], `"`)
	}
	key := unquote(text)
	_, err = in.expect(":")
	return key, err
}

func (f *File) readShop(in *window) error {
	text, err := in.value()
	if err != nil {
		return err
	}
	if text[0] != '"' || f.shop.UnmarshalText([]byte(unquote(text))) != nil {
		return jsonfile.Errorf(jsonfile.WrongType, `wrong value for "shop": %w`, errAddress)
	}
	return nil
}

func (f *File) readEntries(in *window) error {
	if c, err := in.peek(); err != nil {
		return err
	} else if c != '[' {
		if _, err := in.value(); err != nil {
			return err
		}
		return jsonfile.Errorf(jsonfile.WrongType, `"entries" is not a list`)
	}
	in.consume(1)
	if c, err := in.peek(); err != nil {
		return err
	} else if c == ']' {
		in.consume(1)
		return nil
	}
	return f.scanEntries(in)
}

// describe tells a fault of the content, at an entry or at 0, from a failure to read it.
func describe(number uint64, err error) error {
	if fault, ok := errors.AsType[*FormatError](err); ok && fault.Number != 0 {
		return err
	}
	if _, ok := errors.AsType[readError](err); ok || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return formatError(number, err)
}
