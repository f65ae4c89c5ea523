package jsonfile

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns r as UTF-8: a byte-order mark is dropped, and UTF-16 is converted.
func Text(r io.Reader) io.Reader { return transform.NewReader(r, Decoder()) }

// Decoder returns the conversion that Text applies.
func Decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }
