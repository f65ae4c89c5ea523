package checkpoint

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"filippo.io/age"
	"go.uber.org/goleak"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fakeLedger can be made to say what the contract never would. internal/e2e/checkpoint uses the real one.
type fakeLedger struct {
	status      Status
	commitments []Commitment
	events      []Event
	reads       int
}

var executor = chain.Address{0xe}

func (l *fakeLedger) Address() chain.Address                 { return executor }
func (l *fakeLedger) Status(context.Context) (Status, error) { return l.status, nil }

func (l *fakeLedger) Commitments(_ context.Context, first, count uint64) ([]Commitment, error) {
	l.reads++
	from := min(first-l.status.First, uint64(len(l.commitments)))
	return slices.Clone(l.commitments[from:min(from+count, uint64(len(l.commitments)))]), nil
}

func (l *fakeLedger) Events(context.Context, []Commitment) ([]Event, error) { return l.events, nil }

func (l *fakeLedger) Submit(_ context.Context, s Submission) (uint64, error) {
	c := Commitment{Submission: s, Sequence: l.status.First + l.status.Count, ParentSequence: l.status.Head,
		LocatorHash: keccak([]byte(s.Locator)), Submitter: executor, Time: time.Unix(1_800_000_000, 0)}
	c.Hash = c.sum(l.status.Workflow)
	l.commitments = append(l.commitments, c)
	l.events = append(l.events, Event{s, c.Sequence, c.Hash, executor})
	l.status.Count++
	l.moveHead(c.Sequence)
	return c.Sequence, nil
}

func (l *fakeLedger) moveHead(sequence uint64) {
	l.status.Head, l.status.HeadHash = sequence, l.commitments[sequence-l.status.First].Hash
}

// memory is a Storage whose objects a test can change.
type memory struct {
	mu      sync.Mutex
	objects map[string][]byte
}

func (m *memory) Put(_ context.Context, r io.Reader) (string, error) {
	data, err := io.ReadAll(r)
	m.mu.Lock()
	defer m.mu.Unlock()
	locator := fmt.Sprintf("memory:%d", len(m.objects))
	m.objects[locator] = data
	return locator, err
}

func (m *memory) Get(_ context.Context, locator string) (io.ReadCloser, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	data, ok := m.objects[locator]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return io.NopCloser(bytes.NewReader(data)), nil
}

// faulty replaces some of a Storage's methods.
type faulty struct {
	Storage
	put func(context.Context, io.Reader) (string, error)
	get func(context.Context, string) (io.Reader, error)
}

func (f faulty) Put(ctx context.Context, r io.Reader) (string, error) { return f.put(ctx, r) }

func (f faulty) Get(ctx context.Context, locator string) (io.ReadCloser, error) {
	r, err := f.get(ctx, locator)
	if r == nil && err == nil {
		return f.Storage.Get(ctx, locator)
	}
	return io.NopCloser(r), err
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(b []byte) (int, error) { return f(b) }

var endless = readerFunc(func(b []byte) (int, error) { return len(b), nil })

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var key = must(age.GenerateX25519Identity())

type fixture struct {
	ledger  *fakeLedger
	storage *memory
	head    Checkpoint
}

func newFixture() *fixture {
	status := Status{Workflow: Workflow{5042002, chain.Address{0x1e}, 7}, Profile: Profile, Executors: []chain.Address{executor}, First: 1}
	return &fixture{ledger: &fakeLedger{status: status}, storage: &memory{objects: map[string][]byte{}}}
}

func draft(state string) Draft {
	return Draft{
		Description: Description{Run: "run-1", Kind: "step", Policy: "limits-v3", Software: map[string]string{"agent": "1.2"},
			Actions: []Action{{"pay-INV-7", "pay"}}},
		State: strings.NewReader(state), Context: []byte("secret context"), Status: "secret status",
	}
}

func (f *fixture) try(d Draft) (Checkpoint, error) {
	c, err := NewWriter(f.ledger, f.storage, key.Recipient()).Commit(context.Background(), f.head, d)
	if err == nil {
		f.head = c
	}
	return c, err
}

func (f *fixture) commit(states ...string) *fixture {
	for _, state := range states {
		must(f.try(draft(state)))
	}
	return f
}

func (f *fixture) verifier() *Verifier { return NewVerifier(f.ledger, f.storage, key) }

func (f *fixture) artifact() []byte { return f.storage.objects[f.head.manifest.Artifact.Locator] }

func (f *fixture) plaintext() []byte {
	return must(io.ReadAll(must(age.Decrypt(bytes.NewReader(f.artifact()), key))))
}

// recommit has a dishonest executor commit this manifest in place of the newest checkpoint.
func (f *fixture) recommit(manifest []byte) {
	l, old := f.ledger, f.head.commitment
	l.status.Count--
	l.status.Head, l.status.HeadHash = old.ParentSequence, old.Parent
	l.commitments, l.events = l.commitments[:l.status.Count], l.events[:l.status.Count]
	locator := must(f.storage.Put(context.Background(), bytes.NewReader(manifest)))
	must(l.Submit(context.Background(), Submission{old.Parent, old.StateHash, keccak(manifest), locator}))
}

// recommitArtifact is recommit, with a manifest that is true to this ciphertext.
func (f *fixture) recommitArtifact(ciphertext []byte) {
	m, digest := f.head.Manifest(), newMeter()
	must(digest.Write(ciphertext))
	m.Artifact = Artifact{must(f.storage.Put(context.Background(), bytes.NewReader(ciphertext))), digest.size, digest.sum()}
	f.recommit(must(m.encode()))
}

func encrypt(plain []byte) []byte {
	return must(io.ReadAll(must(age.EncryptReader(bytes.NewReader(plain), key.Recipient()))))
}

// outcome is "verified", or a verdict and its code.
func outcome(err error) string {
	if err == nil {
		return "verified"
	}
	fault := proof.Classify(err)
	for _, other := range []proof.Verdict{proof.Unverified, proof.Mismatch, proof.Malformed} {
		if other != fault.Verdict && errors.Is(err, other) {
			return "two verdicts"
		}
	}
	return fault.Verdict.String() + " " + fault.Code
}

func expect(t testing.TB, err error, want string) {
	t.Helper()
	if got := outcome(err); got != want {
		t.Fatalf("got %s (%v), want %s", got, err, want)
	}
}

// expectBoth requires the same of Verify and Restore, and that neither hands out what failed.
func expectBoth(t testing.TB, v *Verifier, want string) {
	t.Helper()
	report, err := v.Verify(t.Context(), Options{})
	expect(t, err, want)
	for _, r := range report.Results {
		if (r.Err == nil) != (r.Checkpoint.commitment.Sequence != 0) {
			t.Fatalf("a result has error %v and checkpoint %d", r.Err, r.Checkpoint.commitment.Sequence)
		}
	}
	snapshot, err := v.Restore(t.Context(), 0)
	expect(t, err, want)
	if (err == nil) != (snapshot != nil) {
		t.Fatalf("Restore gave error %v and snapshot %v", err, snapshot)
	}
	if err == nil {
		snapshot.Close()
	}
}

// NewTestLedger gives the example an empty workflow.
func NewTestLedger() Submitter { return newFixture().ledger }
