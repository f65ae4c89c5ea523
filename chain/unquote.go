package chain

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// A body has an escape every few bytes, nearly all of them \" or \\. A branch on each would be
// mispredicted, so a table says how to drop the backslashes from eight bytes at once.
type squeeze struct {
	kept    [5]uint64 // kept[n] masks the bytes that end up n places lower
	escaped uint64    // the high bit of each byte that a dropped backslash precedes
	length  uint32
	open    uint32 // 256 if the word ends with a dropped backslash
}

// squeezes is indexed by a bit for each backslash in the word, plus the open of the word before.
var squeezes = func() (rows [512]squeeze) {
	for index := range rows {
		row, escaped := &rows[index], index >= 256
		for i := range uint32(8) {
			if !escaped && index>>i&1 == 1 {
				escaped = true
				continue
			}
			if escaped {
				row.escaped |= 0x80 << (8 * i)
			}
			row.kept[i-row.length] |= 0xFF << (8 * row.length)
			row.length, escaped = row.length+1, false
		}
		if escaped {
			row.open = 256
		}
	}
	return rows
}()

// bytesEqual sets the high bit of each byte of the word that is c.
func bytesEqual(word uint64, c byte) uint64 {
	const ones, lows = 0x0101010101010101, 0x7F7F7F7F7F7F7F7F
	x := word ^ ones*uint64(c)
	return ^(x&lows + lows | x | lows)
}

var unquoted = sync.Pool{New: func() any { return new([]byte) }}

// unquote takes a string that is known to be valid.
func unquote(quoted []byte) string {
	src := quoted[1 : len(quoted)-1]
	if bytes.IndexByte(src, '\\') < 0 {
		return string(src)
	}
	buffer := unquoted.Get().(*[]byte)
	defer unquoted.Put(buffer)
	padding := -len(src) & 7
	*buffer = append(append(slices.Grow((*buffer)[:0], len(src)+8), src...), make([]byte, padding)...)
	if n, ok := dropBackslashes(*buffer); ok {
		return string((*buffer)[:n-padding])
	}
	text, _ := jsontext.AppendUnquote((*buffer)[:0], quoted)
	return string(text)
}

// dropBackslashes unescapes whole words in place, unless they have an escape other than \" and \\.
func dropBackslashes(text []byte) (length int, ok bool) {
	const gatherHighBits = 0x0002040810204081
	var open uint32
	var others uint64
	for rest := text; len(rest) >= 8; rest = rest[8:] {
		word := binary.LittleEndian.Uint64(rest)
		backslashes := bytesEqual(word, '\\')
		row := &squeezes[(uint32(backslashes*gatherHighBits>>56)|open)%512]
		others |= row.escaped &^ (backslashes | bytesEqual(word, '"'))
		binary.LittleEndian.PutUint64(text[length:],
			word&row.kept[0]|word>>8&row.kept[1]|word>>16&row.kept[2]|word>>24&row.kept[3]|word>>32&row.kept[4])
		length, open = length+int(row.length), row.open
	}
	return length, others == 0
}
