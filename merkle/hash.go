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
func LeafHash(data []byte) Hash {
	var small [1 + 2*len(Hash{})]byte
	return sha256.Sum256(append(small[:1], data...))
}

// NodeHash returns the hash of the node above two others.
func NodeHash(left, right Hash) Hash {
	var text [1 + 2*len(Hash{})]byte
	text[0] = 1
	copy(text[1:], left[:])
	copy(text[1+len(left):], right[:])
	return sha256.Sum256(text[:])
}

func emptyHead() Head { return Head{Root: sha256.Sum256(nil)} }
