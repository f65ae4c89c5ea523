package chain

import "testing"

// SetChunkSize makes a small file span many chunks.
func SetChunkSize(t testing.TB, size int) {
	usual := chunkSize
	chunkSize = size
	t.Cleanup(func() { chunkSize = usual })
}
