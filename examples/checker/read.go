package main

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/anchorlog/anchorlog/chain"
)

const (
	maxProofSize = 64 << 20
	maxPath      = 64
)

// asUTF8 drops a byte-order mark, and converts UTF-16.
func asUTF8(file []byte) []byte {
	return must(io.ReadAll(transform.NewReader(bytes.NewReader(file), unicode.BOMOverride(transform.Nop))))
}

// formFault names the cause when JSON could not be read. This JSON package refuses repeated keys and broken Unicode,
// and matches keys exactly. Most do not.
func formFault(err error) *fault {
	format, isFormat := errors.AsType[*chain.FormatError](err)
	_, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	if isFormat {
		return malformed(format.Cause)
	}
	if errors.Is(err, jsontext.ErrDuplicateName) {
		return malformed("repeated-key")
	}
	if isSyntax {
		return malformed("not-json")
	}
	if err != nil {
		return malformed("wrong-type")
	}
	return nil
}

// readObject requires each of the keys, and decodes its value into the pointer that goes with it.
func readObject(text []byte, into map[string]any) *fault {
	var object map[string]jsontext.Value
	f := formFault(json.Unmarshal(text, &object))
	for key, pointer := range into {
		f = worst(f, readValue(object[key], pointer))
	}
	return f
}

func readValue(value jsontext.Value, into any) *fault {
	if value == nil {
		return malformed("missing-field")
	}
	if value.Kind() == 'n' {
		return malformed("wrong-type")
	}
	return formFault(json.Unmarshal(value, into))
}

func checkProofSize(text []byte) *fault {
	if len(text) > maxProofSize {
		return malformed("too-large")
	}
	return nil
}

func checkLink(q question, link []byte) (string, *fault) {
	_, encoded, _ := strings.Cut(string(asUTF8(link)), "#proof=")
	encoded, _, _ = strings.Cut(encoded, "&")
	encoded = strings.TrimRight(strings.Join(strings.Fields(encoded), ""), `=>)]"'.,`)
	zipped, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil {
		return "", malformed("bad-link")
	}
	text, err := unzip(zipped)
	if err != nil {
		return "", malformed("bad-link")
	}
	return checkDecisionFile(q, text)
}

// unzip stops just past the limit, however much more there is.
func unzip(zipped []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(zipped))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(r, maxProofSize+1))
}

func canonical(_ question, input []byte) (string, *fault) {
	text, err := chain.Canonical(jsontext.Value(input))
	return string(text), formFault(err)
}
