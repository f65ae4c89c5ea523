// Package abi encodes and decodes the few ABI shapes that reading needs. It exists because go-ethereum's package would
// weigh on the browser page and on every importer of arc. Its tests hold it against go-ethereum's.
package abi

import (
	"encoding/binary"
	"slices"

	"github.com/anchorlog/anchorlog/chain"
)

const wordSize = 32

// Value is one encoded value.
type Value struct {
	data    []byte
	dynamic bool // stored behind an offset
}

// Uint encodes an unsigned integer of any width, or a bool.
func Uint(n uint64) Value {
	return Value{data: binary.BigEndian.AppendUint64(make([]byte, wordSize-8, wordSize), n)}
}

// Word encodes a bytes32.
func Word(w [32]byte) Value { return Value{data: w[:]} }

// Address encodes an address.
func Address(a chain.Address) Value {
	return Value{data: append(make([]byte, wordSize-len(a), wordSize), a[:]...)}
}

// Bytes encodes a bytes or a string.
func Bytes(b []byte) Value {
	return Value{slices.Concat(Uint(uint64(len(b))).data, b, make([]byte, -len(b)&(wordSize-1))), true}
}

// Array encodes an array whose length is not part of its type.
func Array(items []Value) Value {
	return Value{append(Uint(uint64(len(items))).data, Encode(items...)...), true}
}

// Tuple encodes a struct.
func Tuple(fields ...Value) Value {
	return Value{Encode(fields...), slices.ContainsFunc(fields, func(v Value) bool { return v.dynamic })}
}

// Encode is Solidity's abi.encode.
func Encode(values ...Value) []byte {
	offset, tails := 0, 0
	for _, v := range values {
		if v.dynamic {
			offset, tails = offset+wordSize, tails+len(v.data)
		} else {
			offset += len(v.data)
		}
	}
	out := make([]byte, 0, offset+tails)
	for _, v := range values {
		if v.dynamic {
			out = append(out, Uint(uint64(offset)).data...)
			offset += len(v.data)
		} else {
			out = append(out, v.data...)
		}
	}
	for _, v := range values {
		if v.dynamic {
			out = append(out, v.data...)
		}
	}
	return out
}

// Call returns the input of a call to the function with that selector.
func Call(selector uint32, arguments ...Value) []byte {
	return append(binary.BigEndian.AppendUint32(nil, selector), Encode(arguments...)...)
}

// Decoder reads the fields of a tuple by position, from 0. A field that is absent or out of its type's range reads as zero
// and makes OK false, on the decoders that it came from too. A decoder copies nothing, so a hostile answer cannot make it allocate.
type Decoder struct {
	data []byte
	ok   *bool
}

// Decode starts on the result of a call.
func Decode(data []byte) Decoder {
	ok := true
	return Decoder{data, &ok}
}

// OK reports whether every read so far succeeded.
func (d Decoder) OK() bool { return *d.ok }

// Word reads a bytes32.
func (d Decoder) Word(i int) (w [32]byte) {
	if i >= len(d.data)/wordSize {
		*d.ok = false
		return w
	}
	return [32]byte(d.data[i*wordSize:])
}

func (d Decoder) low(i, size int) []byte {
	w := d.Word(i)
	if slices.Max(w[:wordSize-size]) != 0 {
		*d.ok = false
		return make([]byte, size)
	}
	return w[wordSize-size:]
}

// Uint reads an unsigned integer of any width, which must fit in 64 bits.
func (d Decoder) Uint(i int) uint64 { return binary.BigEndian.Uint64(d.low(i, 8)) }

// Address reads an address.
func (d Decoder) Address(i int) chain.Address { return chain.Address(d.low(i, len(chain.Address{}))) }

// Bool reads a bool.
func (d Decoder) Bool(i int) bool { return d.atMost(i, 1) == 1 }

func (d Decoder) atMost(i, limit int) int {
	n := d.Uint(i)
	if n > uint64(limit) {
		*d.ok = false
		return 0
	}
	return int(n)
}

// Tuple steps into a struct that has a dynamic field.
func (d Decoder) Tuple(i int) Decoder { return Decoder{d.data[d.atMost(i, len(d.data)):], d.ok} }

// Array steps into an array, whose items are then read by position.
func (d Decoder) Array(i int) (items Decoder, length int) { return d.counted(i, wordSize) }

// Bytes reads a bytes or a string.
func (d Decoder) Bytes(i int) []byte {
	content, length := d.counted(i, 1)
	return content.data[:length:length]
}

func (d Decoder) counted(i, unit int) (Decoder, int) {
	inner := d.Tuple(i)
	content := Decoder{inner.data[min(wordSize, len(inner.data)):], d.ok}
	return content, inner.atMost(0, len(content.data)/unit)
}
