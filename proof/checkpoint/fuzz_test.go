package checkpoint

import (
	"bytes"
	"io"
	"testing"

	"github.com/anchorlog/anchorlog/chain"
)

// A manifest has one spelling, and no other bytes in its place are verified.
func FuzzManifest(f *testing.F) {
	fix := newFixture().commit("state")
	locator := fix.head.commitment.Locator
	honest := fix.storage.objects[locator]
	f.Add(honest)
	f.Add(bytes.Replace(honest, []byte("null"), []byte(`{"root":"`+keccak(nil).String()+`","size":3}`), 1))
	f.Fuzz(func(t *testing.T, text []byte) {
		if m, err := decodeManifest(text); err == nil && !bytes.Equal(must(chain.Canonical(m)), text) {
			t.Fatalf("accepted a second spelling of %+v", m)
		} else if got := outcome(err); err != nil && got != "unverified unknown-profile" && got != "malformed bad-manifest" {
			t.Fatal(got)
		}
		fix.storage.objects[locator] = text
		if _, err := NewVerifier(fix.ledger, fix.storage).Verify(t.Context(), Options{}); (err == nil) != bytes.Equal(text, honest) {
			t.Fatalf("got %v", err)
		}
	})
}

// Whatever an executor seals, or commits as if it were sealed, only the committed state and context come out.
func FuzzArtifact(f *testing.F) {
	// Committed files, since each of the fuzzer's processes must hold the same salts.
	fix := releasedFixture(f)
	plain := must(io.ReadAll(must(decrypt(bytes.NewReader(fix.artifact()), releasedKeys(f)))))
	f.Add(bytes.TrimRight(plain, "\x00"), uint8(4), true)
	f.Add(fix.artifact(), uint8(0), false)
	f.Fuzz(func(t *testing.T, data []byte, zeros uint8, seal bool) {
		if data = append(bytes.Clone(data), make([]byte, zeros)...); seal {
			data = encrypt(data)
		} else if len(data) == 0 {
			return
		}
		fix.storage.objects = map[string][]byte{}
		fix.recommitArtifact(data)
		s, err := NewVerifier(fix.ledger, fix.storage, append(releasedKeys(t), key)...).Restore(t.Context(), 0)
		switch got := outcome(err); got {
		case "verified":
			defer s.Close()
			if state := must(io.ReadAll(s)); string(state) != releasedState || string(s.Context()) != releasedContext {
				t.Fatalf("released %q and %q", state, s.Context())
			}
		case "mismatch bad-artifact", "mismatch artifact-misplaced", "mismatch state-changed", "mismatch context-changed",
			"unverified wrong-key", "unverified key-failed":
		default:
			t.Fatal(got, err)
		}
	})
}
