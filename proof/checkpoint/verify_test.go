package checkpoint

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"filippo.io/age"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/proof"
)

func steps(r Result) string {
	var names []string
	for _, s := range r.Steps {
		if s.Err != nil {
			s.Name += ":" + proof.Classify(s.Err).Code
		}
		names = append(names, s.Name)
	}
	return strings.Join(names, " ")
}

func TestVerifyReportsEachStep(t *testing.T) {
	f := newFixture().commit("one", "two", "three")
	delete(f.storage.objects, f.ledger.commitments[1].Locator)
	f.ledger.events = f.ledger.events[1:]
	var progress []uint64
	report, err := f.verifier().Verify(t.Context(), Options{Progress: func(done, total uint64) { progress = append(progress, done, total) }})
	expect(t, err, "unverified event-missing")
	for i, want := range []string{
		"event:event-missing locator hash lineage manifest artifact state",
		"event locator hash lineage manifest:object-missing",
		"event locator hash lineage manifest artifact state",
	} {
		if got := steps(report.Results[i]); got != want {
			t.Errorf("checkpoint %d: %s, want %s", i+1, got, want)
		}
	}
	if !slices.Equal(progress, []uint64{1, 3, 2, 3, 3, 3}) {
		t.Errorf("progress was %v", progress)
	}
	report = must(NewVerifier(f.ledger, f.storage).Verify(t.Context(), Options{To: 1, SkipEvents: true}))
	if got := steps(report.Results[0]); len(report.Results) != 1 || got != "locator hash lineage manifest artifact" {
		t.Errorf("with no key and no events: %s", got)
	}

	f.artifact()[0] ^= 1
	_, err = f.verifier().Verify(t.Context(), Options{})
	expect(t, err, "mismatch artifact-changed") // which outranks what came before it
}

func TestOneChangedBitInEachObject(t *testing.T) {
	f := newFixture().commit("state")
	for want, object := range map[string][]byte{
		"mismatch manifest-changed": f.storage.objects[f.head.commitment.Locator],
		"mismatch artifact-changed": f.artifact(),
	} {
		for i := range object {
			if i > 700 && i < len(object)-32 && i%97 != 0 { // the middle of a ciphertext is all alike
				continue
			}
			object[i] ^= 1 << (i % 8)
			for _, v := range []*Verifier{f.verifier(), NewVerifier(f.ledger, f.storage)} {
				_, err := v.Verify(t.Context(), Options{})
				expect(t, err, want)
			}
			if i%97 == 0 {
				expectBoth(t, f.verifier(), want)
			}
			object[i] ^= 1 << (i % 8)
		}
	}
	expectBoth(t, f.verifier(), "verified")
}

func TestWhatStorageAnswers(t *testing.T) {
	f := newFixture().commit("state")
	manifest, artifact := f.head.commitment.Locator, f.head.manifest.Artifact.Locator
	broken := func(data []byte) io.Reader {
		return io.MultiReader(bytes.NewReader(data), iotest.ErrReader(io.ErrUnexpectedEOF))
	}
	for _, test := range []struct {
		locator string
		body    func() io.Reader
		err     error
		want    string
	}{
		{manifest, nil, errors.ErrUnsupported, "unverified no-storage"},
		{artifact, nil, errors.New("down"), "unverified storage-failed"},
		{artifact, nil, proof.Mismatch.Errorf("forged", "by the storage"), "unverified storage-failed"},
		{manifest, func() io.Reader { return broken([]byte("{")) }, nil, "unverified storage-failed"},
		{artifact, func() io.Reader { return broken(f.artifact()[:500]) }, nil, "unverified storage-failed"},
		{manifest, func() io.Reader { return strings.NewReader("") }, nil, "unverified object-incomplete"},
		{artifact, func() io.Reader { return bytes.NewReader(f.artifact()[:len(f.artifact())-1]) }, nil, "unverified object-incomplete"},
		{artifact, func() io.Reader { return io.MultiReader(bytes.NewReader(f.artifact()), endless) }, nil, "mismatch artifact-changed"},
		{manifest, func() io.Reader { return io.LimitReader(endless, maxManifestSize) }, nil, "mismatch manifest-changed"},
		{manifest, func() io.Reader { return endless }, nil, "malformed manifest-too-large"},
	} {
		storage := faulty{Storage: f.storage, get: func(_ context.Context, locator string) (io.Reader, error) {
			if locator != test.locator {
				return nil, nil
			}
			if test.body != nil {
				return test.body(), nil
			}
			return nil, test.err
		}}
		expectBoth(t, NewVerifier(f.ledger, storage, key), test.want)
	}
	for _, locator := range []string{artifact, manifest} {
		delete(f.storage.objects, locator)
		expectBoth(t, f.verifier(), "unverified object-missing")
	}
}

func TestStorageGetsTwoMinutesForEachMebibyte(t *testing.T) {
	f := newFixture().commit(strings.Repeat("x", 3*stride))
	paced := func(each time.Duration) *Verifier {
		return NewVerifier(f.ledger, faulty{get: func(ctx context.Context, locator string) (io.Reader, error) {
			object := must(f.storage.Get(ctx, locator))
			return readerFunc(func(b []byte) (int, error) {
				n, err := object.Read(b[:min(len(b), 1024)])
				select {
				case <-time.After(each * time.Duration(n) / stride):
					return n, err
				case <-ctx.Done():
					return 0, ctx.Err()
				}
			}), nil
		}}, key)
	}
	synctest.Test(t, func(t *testing.T) {
		expectBoth(t, paced(patience-time.Second), "verified")
		expectBoth(t, paced(patience+time.Second), "unverified storage-slow")

		hanging := NewVerifier(f.ledger, faulty{get: func(ctx context.Context, _ string) (io.Reader, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		}}, key)
		expectBoth(t, hanging, "unverified storage-slow")
		for _, v := range []*Verifier{hanging, paced(time.Minute)} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			began := time.Now()
			_, err := v.Restore(ctx, 0)
			expect(t, err, "unverified cancelled")
			cancel()
			ctx, cancel = context.WithTimeout(t.Context(), time.Second)
			_, err = v.Verify(ctx, Options{})
			expect(t, err, "unverified cancelled")
			if cancel(); time.Since(began) != 2*time.Second {
				t.Errorf("stopping took until %v", time.Since(began))
			}
		}
	})
}

type brokenKey struct{}

func (brokenKey) Unwrap([]*age.Stanza) ([]byte, error) { return nil, errors.New("the KMS is down") }

func TestAKeyThatDoesNotOpenProvesNothing(t *testing.T) {
	f := newFixture().commit("state")
	expectBoth(t, NewVerifier(f.ledger, f.storage, must(age.GenerateX25519Identity())), "unverified wrong-key")
	expectBoth(t, NewVerifier(f.ledger, f.storage, brokenKey{}), "unverified key-failed")
	expectBoth(t, NewVerifier(f.ledger, f.storage, brokenKey{}, key), "verified")
	_, err := NewVerifier(f.ledger, f.storage).Restore(t.Context(), 0)
	expect(t, err, "malformed no-key")
}

func TestWhatADishonestExecutorCommits(t *testing.T) {
	manifest := func(old, with string) func(*fixture) {
		return func(f *fixture) {
			f.recommit(bytes.Replace(f.storage.objects[f.head.commitment.Locator], []byte(old), []byte(with), 1))
		}
	}
	fields := func(change func(*Manifest)) func(*fixture) {
		return func(f *fixture) {
			m := f.head.Manifest()
			change(&m)
			f.recommit(must(chain.Canonical(m)))
		}
	}
	plain := func(old, with string) func(*fixture) {
		return func(f *fixture) {
			f.recommitArtifact(encrypt(bytes.Replace(f.plaintext(), []byte(old), []byte(with), 1)))
		}
	}
	for name, test := range map[string]struct {
		forge func(*fixture)
		want  string
	}{
		"nothing changed":        {plain("", ""), "verified"},
		"a later profile":        {manifest("-v1", "-v2"), "unverified unknown-profile"},
		"no JSON":                {manifest("{", "<"), "unverified unknown-profile"},
		"white space":            {manifest(":", ": "), "malformed manifest-invalid"},
		"an unknown key":         {manifest(`"kind"`, `"k":1,"kind"`), "malformed manifest-invalid"},
		"a missing key":          {manifest(`"journal":null,`, ""), "malformed manifest-invalid"},
		"the largest artifact":   {fields(func(m *Manifest) { m.Artifact.Size = maxArtifactSize }), "unverified object-incomplete"},
		"too large an artifact":  {fields(func(m *Manifest) { m.Artifact.Size = maxArtifactSize + 1 }), "malformed manifest-invalid"},
		"another chain":          {fields(func(m *Manifest) { m.Workflow.ChainID++ }), "mismatch manifest-misplaced"},
		"another parent":         {fields(func(m *Manifest) { m.Parent[0]++ }), "mismatch manifest-misplaced"},
		"another state hash":     {fields(func(m *Manifest) { m.StateHash[0]++ }), "mismatch manifest-misplaced"},
		"sealed for a chain":     {plain("5042002", "5042003"), "mismatch artifact-misplaced"},
		"sealed for a ledger":    {plain("0x1e", "0x1f"), "mismatch artifact-misplaced"},
		"sealed for a workflow":  {plain(`"id":7`, `"id":8`), "mismatch artifact-misplaced"},
		"sealed for a parent":    {func(f *fixture) { f.recommitArtifact(f.storage.objects["memory:0"]) }, "mismatch artifact-misplaced"},
		"another state":          {plain("second", "SECOND"), "mismatch state-changed"},
		"another context":        {plain("secret context", "secret CONTEXT"), "mismatch context-changed"},
		"a header with no salt":  {plain("state_salt", "state_sale"), "mismatch bad-artifact"},
		"data in the padding":    {plain("second\x00\x00\x00\x00\x00", "second\x00\x00\x00\x00!"), "mismatch bad-artifact"},
		"a plaintext cut short":  {func(f *fixture) { f.recommitArtifact(encrypt(bytes.TrimRight(f.plaintext(), "\x00"))) }, "mismatch bad-artifact"},
		"a ciphertext cut short": {func(f *fixture) { f.recommitArtifact(f.artifact()[:1000]) }, "mismatch bad-artifact"},
		"no age file":            {func(f *fixture) { f.recommitArtifact([]byte("plain")) }, "mismatch bad-artifact"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture().commit("first", "second")
			test.forge(f)
			expectBoth(t, f.verifier(), test.want)
		})
	}
}

func TestAReportKeepsLittleOfABadArtifact(t *testing.T) {
	f := newFixture().commit("state")
	f.recommitArtifact([]byte("age-encryption.org/v1\n" + strings.Repeat("\x01", 1<<20) + "\n"))
	_, err := f.verifier().Verify(t.Context(), Options{})
	if expect(t, err, "mismatch bad-artifact"); len(err.Error()) > 500 || errors.Unwrap(err) != nil {
		t.Errorf("the message has %d bytes, and the cause is a %T", len(err.Error()), errors.Unwrap(err))
	}
}

func TestAManifestTiesTheStateToAJournal(t *testing.T) {
	journal := sample.New(1, 40, 1)
	named := must(journal.Tree(t.Context()).Head(30))
	f := newFixture().commit("before the journal")
	check := func(j *sample.Journal, want string) {
		t.Helper()
		for _, copy := range []chain.Journal{j, must(chain.Read(t.Context(), bytes.NewReader(j.Download())))} {
			_, err := f.verifier().Verify(t.Context(), Options{Journal: copy})
			expect(t, err, want)
		}
	}
	check(journal, "unverified no-journal-head")

	d := draft("state")
	d.Journal = new(named)
	must(f.try(d))
	check(journal, "verified")
	check(sample.New(1, 5, 1), "unverified journal-too-short")
	journal.Records[3].Body = `{"forged":true}`
	check(journal, "mismatch broken-chain")
	journal.Rehash()
	check(journal, "mismatch journal-differs")
}
