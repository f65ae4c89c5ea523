package rpc

import (
	"bytes"
	"encoding/hex"
	"errors"
	"strconv"
)

// Quantity is a number as JSON-RPC writes it.
type Quantity uint64

// Bytes is data as JSON-RPC writes it.
type Bytes []byte

// Hash is 32 bytes as JSON-RPC writes them.
type Hash [32]byte

var errNotHex = errors.New("not 0x and hex digits of the right length")

// MarshalText implements encoding.TextMarshaler.
func (q Quantity) MarshalText() ([]byte, error) {
	return strconv.AppendUint([]byte("0x"), uint64(q), 16), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (q *Quantity) UnmarshalText(text []byte) error {
	digits, ok := bytes.CutPrefix(text, []byte("0x"))
	n, err := strconv.ParseUint(string(digits), 16, 64)
	if !ok || err != nil {
		return errNotHex
	}
	*q = Quantity(n)
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (b Bytes) MarshalText() ([]byte, error) { return hex.AppendEncode([]byte("0x"), b), nil }

// UnmarshalText implements encoding.TextUnmarshaler. The result is never nil, which tells "0x" from null.
func (b *Bytes) UnmarshalText(text []byte) error {
	digits, ok := bytes.CutPrefix(text, []byte("0x"))
	data, err := hex.AppendDecode(Bytes{}, digits)
	if !ok || err != nil {
		return errNotHex
	}
	*b = data
	return nil
}

func (h Hash) String() string { return "0x" + hex.EncodeToString(h[:]) }

// MarshalText implements encoding.TextMarshaler.
func (h Hash) MarshalText() ([]byte, error) { return Bytes(h[:]).MarshalText() }

// UnmarshalText implements encoding.TextUnmarshaler.
func (h *Hash) UnmarshalText(text []byte) error {
	var data Bytes
	if data.UnmarshalText(text) != nil || len(data) != len(h) {
		return errNotHex
	}
	*h = Hash(data)
	return nil
}
