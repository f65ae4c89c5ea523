package checkpoint

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"filippo.io/age"
	"github.com/google/go-cmp/cmp"
)

func TestWhatIsCommittedIsRestored(t *testing.T) {
	f := newFixture()
	for _, size := range []int{0, 1, padTo, frameSize - 1, frameSize, frameSize + 1, 3*meterBatch + 17} {
		state := make([]byte, size)
		must(rand.NewChaCha8([32]byte{}).Read(state))
		d := draft("")
		d.State, d.Context = unread{iotest.DataErrReader(iotest.HalfReader(bytes.NewReader(state)))}, state[:size/2]
		c := must(f.try(d))
		if c.manifest.Artifact.SHA256 != sha256.Sum256(f.artifact()) {
			t.Fatalf("with a state of %d bytes, the manifest has another digest than the artifact's", size)
		}

		s := must(f.verifier().Restore(t.Context(), 0))
		if !bytes.Equal(must(io.ReadAll(s)), state) {
			t.Fatalf("a state of %d bytes came back changed", size)
		}
		if s.Size() != int64(size) || !bytes.Equal(s.Context(), d.Context) || s.Status() != d.Status || s.Checkpoint().Commitment() != c.Commitment() {
			t.Fatalf("a state of %d bytes came back with other details", size)
		}
		if diff := cmp.Diff(d.Description, s.Checkpoint().Manifest().Description); diff != "" {
			t.Fatal(diff)
		}
		s.Close()
	}
	expectBoth(t, f.verifier(), "verified")
}

func TestEachRecipientCanRestore(t *testing.T) {
	f := newFixture()
	a, b := must(age.GenerateHybridIdentity()), must(age.GenerateHybridIdentity())
	must(NewWriter(f.ledger, f.storage, a.Recipient(), b.Recipient()).Commit(t.Context(), Checkpoint{}, draft("state")))
	expectBoth(t, NewVerifier(f.ledger, f.storage, a), "verified")
	expectBoth(t, NewVerifier(f.ledger, f.storage, key, b), "verified")
	_, err := NewWriter(f.ledger, f.storage).Commit(t.Context(), Checkpoint{commitment: f.ledger.commitments[0]}, draft("state"))
	expect(t, err, "malformed bad-recipients")
}

func TestNoMoreRecipientsThanCanBeReadBack(t *testing.T) {
	f, identity := newFixture(), must(age.GenerateHybridIdentity()) // whose part of the header is the largest
	commit := func(recipients int) error {
		writer := NewWriter(f.ledger, f.storage, slices.Repeat([]age.Recipient{identity.Recipient()}, recipients)...)
		_, err := writer.Commit(t.Context(), Checkpoint{}, draft("state"))
		return err
	}
	expect(t, commit(1025), "malformed bad-recipients")
	expect(t, commit(1024), "verified")
	expectBoth(t, NewVerifier(f.ledger, f.storage, identity), "verified")
}

func TestNothingPublicConfirmsAGuess(t *testing.T) {
	yes, again, no := newFixture().commit("secret yes"), newFixture().commit("secret yes"), newFixture().commit("secret: certainly not")
	a, b := yes.head.manifest, again.head.manifest
	if a.StateHash == b.StateHash || a.ContextHash == b.ContextHash || a.Artifact.SHA256 == b.Artifact.SHA256 {
		t.Error("the same state gave the same public hash twice")
	}
	if a.Artifact.Size != no.head.manifest.Artifact.Size {
		t.Error("the artifact's size tells two small states apart")
	}
	h := must(readHeader(bytes.NewReader(yes.plaintext())))
	for _, object := range yes.storage.objects {
		for _, private := range []string{"secret", h.StateSalt.String(), h.ContextSalt.String()} {
			if bytes.Contains(object, []byte(private)) {
				t.Errorf("storage holds %q", private)
			}
		}
	}
}

func TestCommitRefusesBeforeItStoresAnything(t *testing.T) {
	for want, change := range map[error]func(*fixture){
		ErrPaused:      func(f *fixture) { f.ledger.status.Paused = true },
		ErrNotExecutor: func(f *fixture) { f.ledger.status.Executors = nil },
		ErrStale:       func(f *fixture) { f.ledger.moveHead(1) },
	} {
		f := newFixture().commit("one", "two")
		change(f)
		if _, err := f.try(draft("three")); !errors.Is(err, want) || len(f.storage.objects) != 4 {
			t.Errorf("got %v and %d objects, want %v and 4", err, len(f.storage.objects), want)
		}
	}
}

func TestDraftLimits(t *testing.T) {
	f := newFixture().commit("")
	roomy := f.head.Manifest()
	roomy.Policy, roomy.Artifact.Locator, roomy.Artifact.Size = "", strings.Repeat("x", maxLocatorSize), maxArtifactSize
	policyRoom := maxManifestSize - len(must(roomy.encode()))
	statusRoom := maxHeaderSize - bytes.IndexByte(f.plaintext()[4:], 0) + len(draft("").Status)
	for name, grow := range map[string]func(d *Draft, over int){
		"context":   func(d *Draft, over int) { d.Context = make([]byte, maxContextSize+over) },
		"manifest":  func(d *Draft, over int) { d.Policy = strings.Repeat("p", policyRoom+over) },
		"status":    func(d *Draft, over int) { d.Status = strings.Repeat("s", statusRoom+over) },
		"action id": func(d *Draft, over int) { d.Actions[0].ID = strings.Repeat("i", maxActionIDSize+over) },
	} {
		t.Run(name, func(t *testing.T) {
			f, under, over := newFixture(), draft("state"), draft("state")
			grow(&under, 0)
			grow(&over, 1)
			_, err := f.try(over)
			expect(t, err, "malformed bad-draft")
			must(f.try(under))
			expectBoth(t, f.verifier(), "verified")
		})
	}
	for name, spoil := range map[string]func(*Draft){
		"no state":        func(d *Draft) { d.State = nil },
		"no run":          func(d *Draft) { d.Run = "" },
		"no action name":  func(d *Draft) { d.Actions[0].Name = "" },
		"an action twice": func(d *Draft) { d.Actions = append(d.Actions, d.Actions[0]) },
		"bad UTF-8":       func(d *Draft) { d.Kind = "\xff" },
		"bad status":      func(d *Draft) { d.Status = "\xff" },
	} {
		f, d := newFixture(), draft("state")
		spoil(&d)
		if _, err := f.try(d); outcome(err) != "malformed bad-draft" || len(f.storage.objects) > 0 {
			t.Errorf("%s: got %v and %d objects", name, err, len(f.storage.objects))
		}
	}
	full := newMeter()
	full.size = maxArtifactSize - 1
	must(full.Write([]byte{0}))
	if _, err := full.Write([]byte{0}); err == nil {
		t.Error("an artifact may pass its limit")
	}
}

func TestAPartialCheckpointIsNeverCommitted(t *testing.T) {
	all := func(locator string) func(context.Context, io.Reader) (string, error) {
		return func(_ context.Context, r io.Reader) (string, error) {
			_, _ = io.Copy(io.Discard, r) // a storage that hides a failed read
			return locator, nil
		}
	}
	cutShort := func(err error) io.Reader { return io.MultiReader(strings.NewReader("half"), iotest.ErrReader(err)) }
	for name, test := range map[string]struct {
		state io.Reader
		put   func(context.Context, io.Reader) (string, error)
	}{
		"the state fails":         {cutShort(io.ErrClosedPipe), all("x")},
		"the state ends too soon": {cutShort(io.ErrUnexpectedEOF), all("x")},
		"storage stops reading":   {endless, func(context.Context, io.Reader) (string, error) { return "x", nil }},
		"storage fails":           {endless, func(context.Context, io.Reader) (string, error) { return "", errors.New("full") }},
		"no locator":              {strings.NewReader(""), all("")},
		"a long locator":          {strings.NewReader(""), all(strings.Repeat("x", maxLocatorSize+1))},
	} {
		f, d := newFixture(), draft("")
		d.State = unread{test.state}
		if _, err := NewWriter(f.ledger, faulty{put: test.put}, key.Recipient()).Commit(t.Context(), Checkpoint{}, d); err == nil || f.ledger.status.Count > 0 {
			t.Errorf("%s: got %v and %d checkpoints", name, err, f.ledger.status.Count)
		}
	}
}

// unread is a state that is at its start.
type unread struct{ io.Reader }

func (unread) Seek(int64, int) (int64, error) { return 0, nil }

func TestADraftCanBeTriedAgain(t *testing.T) {
	f, d := newFixture(), draft("the whole state")
	full := faulty{put: func(_ context.Context, r io.Reader) (string, error) {
		must(io.Copy(io.Discard, r))
		return "", errors.New("full")
	}}
	if _, err := NewWriter(f.ledger, full, key.Recipient()).Commit(t.Context(), Checkpoint{}, d); err == nil {
		t.Fatal("a checkpoint was committed without its artifact")
	}
	must(f.try(d))
	s := must(f.verifier().Restore(t.Context(), 0))
	defer s.Close()
	if state := string(must(io.ReadAll(s))); state != "the whole state" {
		t.Errorf("restored %q", state)
	}
}

func TestCommitStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	f, d, reads := newFixture(), draft(""), 0
	d.State = unread{readerFunc(func(b []byte) (int, error) {
		if reads++; reads == 10 {
			cancel()
		}
		return len(b), nil
	})}
	_, err := NewWriter(f.ledger, f.storage, key.Recipient()).Commit(ctx, Checkpoint{}, d)
	if !errors.Is(err, context.Canceled) || reads > 12 {
		t.Fatalf("got %v after %d reads", err, reads)
	}
}

func TestALargeStateIsStreamed(t *testing.T) {
	const size, allowed = 96 << 20, 16 << 20
	var peak uint64
	sample := func() {
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		peak = max(peak, stats.HeapAlloc)
	}
	sampled := func(r io.Reader) io.Reader {
		return io.MultiReader(io.LimitReader(r, size-1<<20), readerFunc(func([]byte) (int, error) { sample(); return 0, io.EOF }), r)
	}
	f, d, folder := newFixture(), draft(""), Folder(t.TempDir())
	d.State = unread{sampled(io.LimitReader(endless, size))}
	must(NewWriter(f.ledger, folder, key.Recipient()).Commit(t.Context(), Checkpoint{}, d))
	watched := faulty{get: func(ctx context.Context, locator string) (io.Reader, error) {
		object := must(folder.Get(ctx, locator))
		t.Cleanup(func() { object.Close() })
		return sampled(object), nil
	}}
	s := must(NewVerifier(f.ledger, watched, key).Restore(t.Context(), 0))
	defer s.Close()
	if n := must(io.Copy(io.Discard, sampled(s))); n != size || peak > allowed {
		t.Fatalf("restored %d bytes, with up to %d in memory", n, peak)
	}
}
