package chain

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

var unquoted = sync.Pool{New: func() any { return new([]byte) }}

// unquote takes a string that is known to be valid. A body has an escape every few bytes, nearly
// all of them \" or \\, so it copies a word at a time, each up to its first backslash.
func unquote(quoted []byte) string {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	src := quoted[1 : len(quoted)-1]
	if bytes.IndexByte(src, '\\') < 0 {
		return string(src)
	}
	buffer := unquoted.Get().(*[]byte)
	defer unquoted.Put(buffer)
	*buffer = slices.Grow((*buffer)[:0], len(src))
	dst := (*buffer)[:len(src)]
	i, n := 0, 0
	for i < len(src) {
		if len(src)-i > 8 {
			word := binary.LittleEndian.Uint64(src[i:])
			binary.LittleEndian.PutUint64(dst[n:], word)
			x := word ^ ones*'\\'
			found := (x - ones) &^ x & highs
			if found == 0 {
				i, n = i+8, n+8
				continue
			}
			plain := bits.TrailingZeros64(found) / 8
			i, n = i+plain, n+plain
		}
		if src[i] == '\\' {
			if i++; src[i] != '"' && src[i] != '\\' {
				text, _ := jsontext.AppendUnquote(dst[:0], quoted)
				return string(text)
			}
		}
		dst[n] = src[i]
		i, n = i+1, n+1
	}
	return string(dst[:n])
}
