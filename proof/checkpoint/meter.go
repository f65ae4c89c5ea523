package checkpoint

import (
	"crypto/sha256"
	"errors"
	"hash"
	"sync"

	"github.com/anchorlog/anchorlog/merkle"
)

const meterBatch = 1 << 20

// meter counts an artifact's bytes and takes their digest. It hashes each batch on another core
// while the next is encrypted or decrypted, and needs no closing.
type meter struct {
	size             int64
	hash             hash.Hash
	pending, hashing []byte
	busy             sync.WaitGroup
}

func newMeter() *meter { return &meter{hash: sha256.New()} }

func (m *meter) Write(b []byte) (int, error) {
	if m.size += int64(len(b)); m.size > maxArtifactSize {
		return 0, errors.New("the artifact is over the limit of 64 GiB")
	}
	if m.pending = append(m.pending, b...); len(m.pending) >= meterBatch {
		m.busy.Wait()
		m.pending, m.hashing = m.hashing[:0], m.pending
		m.busy.Go(func() { m.hash.Write(m.hashing) })
	}
	return len(b), nil
}

// sum ends the writing.
func (m *meter) sum() merkle.Hash {
	m.busy.Wait()
	m.hash.Write(m.pending)
	return sumOf(m.hash)
}
