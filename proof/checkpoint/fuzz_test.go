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
		} else if got := outcome(err); err != nil && got != "unverified unknown-profile" && got != "malformed manifest-invalid" {
			t.Fatal(got)
		}
		fix.storage.objects[locator] = text
		if _, err := NewVerifier(fix.ledger, fix.storage).Verify(t.Context(), Options{}); (err == nil) != bytes.Equal(text, honest) {
			t.Fatalf("got %v", err)
		}
	})
}

// Whatever an executor seals, or commits as if it were sealed, only the committed state and context pass.
func FuzzArtifact(f *testing.F) {
	// Committed files, since each of the fuzzer's processes must hold the same salts.
	fix, keys := releasedFixture(f), releasedKeys(f)
	plain := must(io.ReadAll(must(decrypt(bytes.NewReader(fix.artifact()), keys))))
	f.Add(append(bytes.TrimRight(plain, "\x00"), 0, 0, 0, 0), false)
	f.Add(fix.artifact(), true)
	f.Fuzz(func(t *testing.T, data []byte, encrypted bool) {
		open := func() (io.Reader, error) {
			if encrypted {
				return decrypt(bytes.NewReader(data), keys)
			}
			return bytes.NewReader(data), nil
		}
		r, err := open()
		if err == nil {
			_, err = checkPlaintext(r, fix.head.manifest)
		}
		switch got := outcome(err); got {
		case "verified":
			r = must(open())
			must(readHeader(r))
			context, state := must(io.ReadAll(&section{from: r})), must(io.ReadAll(&section{from: r}))
			if string(state) != releasedState || string(context) != releasedContext {
				t.Fatalf("passed %q and %q", state, context)
			}
		case "mismatch bad-artifact", "mismatch artifact-misplaced", "mismatch state-changed", "mismatch context-changed",
			"unverified wrong-key", "unverified key-failed":
		default:
			t.Fatal(got, err)
		}
	})
}
