package main

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"strings"
)

// zipped returns text as gzip, in one block of fixed Huffman codes. The standard library's output may change with any
// release of Go, and the cases may not.
func zipped(text string) string {
	w := bitWriter{out: []byte{0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff}}
	w.code(0b110, 3) // the last block, with fixed codes
	const longestMatch = 258
	spaces := strings.Repeat(" ", 1+longestMatch)
	for i := 0; i < len(text); i++ {
		switch c := uint16(text[i]); {
		case i > 0 && strings.HasPrefix(text[i-1:], spaces):
			w.code(0xc5, 8) // repeat 258 bytes
			w.code(0, 5)    // from one byte back
			i += longestMatch - 1
		case c < 144:
			w.code(0x30+c, 8)
		default:
			w.code(0x190+c-144, 9)
		}
	}
	w.code(0, 7) // the end of the block
	w.code(0, (8-w.count)%8)
	w.out = binary.LittleEndian.AppendUint32(w.out, crc32.ChecksumIEEE([]byte(text)))
	return string(binary.LittleEndian.AppendUint32(w.out, uint32(len(text))))
}

type bitWriter struct {
	out     []byte
	pending uint32
	count   int
}

// code writes a Huffman code, whose highest bit goes first.
func (w *bitWriter) code(value uint16, length int) {
	w.pending |= uint32(bits.Reverse16(value)>>(16-length)) << w.count
	for w.count += length; w.count >= 8; w.count -= 8 {
		w.out = append(w.out, byte(w.pending))
		w.pending >>= 8
	}
}

func linkTo(data string) string {
	return "https://audit.example/audit/#proof=" + base64.RawURLEncoding.EncodeToString([]byte(data))
}
