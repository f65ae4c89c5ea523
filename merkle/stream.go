package merkle

import (
	"encoding/binary"
	"errors"
	"math/bits"
)

// A Stream gives the head of the leaves appended so far, and keeps one hash for each bit of their
// number. The zero value is empty, and a copy is independent of its original.
type Stream struct {
	size  uint64
	peaks [64]Hash // peaks[level] is in use where that bit of size is set
}

// Append adds a leaf hash, as [LeafHash] makes it.
func (s *Stream) Append(leaf Hash) {
	level := 0
	for ; s.size>>level&1 == 1; level++ {
		leaf = NodeHash(s.peaks[level], leaf)
	}
	s.peaks[level] = leaf
	s.size++
}

// Head returns the size and root of the leaves so far.
func (s *Stream) Head() Head {
	head, _ := Subtrees(func(level int, _ uint64) (Hash, error) { return s.peaks[level], nil }).Head(s.size)
	return head
}

// MarshalBinary saves the stream: its size in 8 bytes, big-endian, then the root of each complete
// subtree, the smallest first.
func (s *Stream) MarshalBinary() ([]byte, error) {
	data := binary.BigEndian.AppendUint64(nil, s.size)
	for rest := s.size; rest != 0; rest &= rest - 1 {
		data = append(data, s.peaks[bits.TrailingZeros64(rest)][:]...)
	}
	return data, nil
}

// UnmarshalBinary resumes a saved stream.
func (s *Stream) UnmarshalBinary(data []byte) error {
	if len(data) < 8 {
		return errSavedStream
	}
	size, data := binary.BigEndian.Uint64(data), data[8:]
	if size>>63 != 0 || len(data) != bits.OnesCount64(size)*len(Hash{}) {
		return errSavedStream
	}
	*s = Stream{size: size}
	for rest := size; rest != 0; rest &= rest - 1 {
		data = data[copy(s.peaks[bits.TrailingZeros64(rest)][:], data):]
	}
	return nil
}

var errSavedStream = errors.New("not a saved Merkle stream: its length does not fit its size")
