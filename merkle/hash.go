// Package merkle implements the Merkle tree of RFC 9162, section 2.1, with SHA-256.
//
// A leaf's hash is SHA-256(0x00 ‖ data) and a node's is SHA-256(0x01 ‖ left ‖ right). The left
// side of a tree holds the largest power of two of leaves that is less than its size. The root of
// no leaves is the hash of no bytes. Leaves are indexed from 0.
//
// To check proofs, call [CheckInclusion] and [CheckConsistency]. To make them, use a [Tree], or
// [Subtrees] if the hashes are stored elsewhere. A [Stream] gives roots in logarithmic memory.
package merkle

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"sync"

	"github.com/anchorlog/anchorlog/internal/parallel"
)

// A Hash is a SHA-256 digest. Its text is 64 hex digits, with no 0x.
type Hash [32]byte

// String returns the hash in lower-case hex.
func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// MarshalText returns the hash in lower-case hex.
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText reads 64 hex digits of either case.
func (h *Hash) UnmarshalText(text []byte) error {
	var parsed Hash
	if len(text) != 2*len(parsed) {
		return fmt.Errorf("a hash has 64 hex digits, not %d characters", len(text))
	}
	if _, err := hex.Decode(parsed[:], text); err != nil {
		return fmt.Errorf("a hash has only hex digits: %w", err)
	}
	*h = parsed
	return nil
}

// A Head is a tree's size with its root. A root alone does not pin the number of leaves, so the
// two must come from the same trusted place.
type Head struct {
	Size uint64 `json:"size"`
	Root Hash   `json:"root"`
}

// LeafHash returns the hash of the leaf that holds data.
func LeafHash(data []byte) Hash { return sha256.Sum256(new(text).leaf(data)) }

// NodeHash returns the hash of the node above two others.
func NodeHash(left, right Hash) Hash { return sha256.Sum256(new(text).node(&left, &right)) }

// A text is room for the bytes that are hashed.
type text [1 + 2*len(Hash{})]byte

func (t *text) leaf(data []byte) []byte {
	t[0] = 0
	return append(t[:1], data...)
}

func (t *text) node(left, right *Hash) []byte {
	t[0] = 1
	copy(t[1:], left[:])
	copy(t[1+len(left):], right[:])
	return t[:]
}

// A hasher is for many hashes in a row: using one digest again is an eighth faster than sha256.Sum256.
type hasher struct {
	text
	digest hash.Hash
}

var hashers = sync.Pool{New: func() any { return &hasher{digest: sha256.New()} }}

// hashAll sets each of the hashes to that of the text for its index.
func hashAll(hashes []Hash, textOf func(room *text, i int) []byte) {
	parallel.Ranges(len(hashes), parallelGrain, func(start, end int) {
		h := hashers.Get().(*hasher)
		defer hashers.Put(h)
		for i := start; i < end; i++ {
			h.digest.Reset()
			h.digest.Write(textOf(&h.text, i))
			h.digest.Sum(hashes[i][:0])
		}
	})
}

// parallelGrain is the fewest hashes that repay starting a goroutine.
const parallelGrain = 1024

func emptyHead() Head { return Head{Root: sha256.Sum256(nil)} }
