package sample

import (
	"bytes"
	"fmt"
	"regexp"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
)

// Resaves are the ways in which people's tools save a JSON file again. None may change a verdict.
var Resaves = map[string]func(file []byte) []byte{
	"untouched": bytes.Clone,
	"minified":  func(file []byte) []byte { return format(file) },
	"sorted": func(file []byte) []byte {
		return format(file, jsontext.ReorderRawObjects(true), jsontext.WithIndent("  "))
	},
	"tabs": func(file []byte) []byte { return format(file, jsontext.WithIndent("\t")) },
	"one line": func(file []byte) []byte {
		return format(file, jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true))
	},
	"ASCII": escapeNonASCII,
	"minified, sorted and ASCII": func(file []byte) []byte {
		return escapeNonASCII(format(file, jsontext.ReorderRawObjects(true)))
	},
	"HTML escapes": func(file []byte) []byte {
		return format(file, jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true))
	},
	"escaped slashes": func(file []byte) []byte { return bytes.ReplaceAll(file, []byte("/"), []byte(`\/`)) },
	"Notepad": func(file []byte) []byte {
		return append([]byte("\uFEFF"), bytes.ReplaceAll(file, []byte("\n"), []byte("\r\n"))...)
	},
	"PowerShell": func(file []byte) []byte { return toUTF16(file, unicode.LittleEndian) },
	"UTF-16 BE":  func(file []byte) []byte { return toUTF16(file, unicode.BigEndian) },
	"upper-case hex": func(file []byte) []byte {
		return hexString.ReplaceAllFunc(file, func(text []byte) []byte {
			return bytes.Replace(bytes.ToUpper(text), []byte("0X"), []byte("0x"), 1)
		})
	},
	"unknown keys": func(file []byte) []byte {
		return hashKey.ReplaceAll(file, []byte(`"seen_by": [{"at": 1.5}, {"kind": null}], $0`))
	},
	"an added key":       func(file []byte) []byte { return hashKey.ReplaceAll(file, []byte(`"row": 17, $0`)) },
	"blank lines around": func(file []byte) []byte { return fmt.Appendf(nil, "\n\n%s\n\n", file) },
}

var (
	hexString = regexp.MustCompile(`"([0-9a-f]{64}|0x[0-9a-f]{40})"`)
	hashKey   = regexp.MustCompile(`"(hash|shop)":`)
)

func format(file []byte, options ...jsontext.Options) []byte {
	return must(jsontext.AppendFormat(nil, file, options...))
}

func escapeNonASCII(file []byte) []byte {
	escaped := make([]byte, 0, len(file)+len(file)/4)
	for _, r := range string(file) {
		if r < utf8.RuneSelf {
			escaped = append(escaped, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return escaped
}

func toUTF16(file []byte, order unicode.Endianness) []byte {
	return must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().Bytes(file))
}
