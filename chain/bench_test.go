package chain_test

import (
	"bytes"
	"testing"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/sample"
)

// BenchmarkRead is for profiling. The figures beside peers come from internal/dev/bench.
func BenchmarkRead(b *testing.B) {
	download := sample.New(9, 20_000, 1).Download()
	for _, way := range []string{"untouched", "ASCII", "unknown keys", "PowerShell"} {
		b.Run(way, func(b *testing.B) {
			data := sample.Resaves[way](download)
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				if _, err := chain.Read(b.Context(), bytes.NewReader(data)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
