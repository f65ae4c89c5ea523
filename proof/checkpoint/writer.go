package checkpoint

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"filippo.io/age"

	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

// Reasons for which [Writer.Commit] and [Gate.Run] refuse, to test for with [errors.Is].
var (
	ErrPaused      = errors.New("the workflow is paused")
	ErrNotExecutor = errors.New("the account is not an executor of the workflow")
	// ErrStale means that the workflow has moved on without this agent, which must restore the head.
	ErrStale = errors.New("the checkpoint is not where the workflow stands")
)

// maxRecipients is the most that age decrypts for. It would encrypt to more.
const maxRecipients = 1024

// A Draft is a checkpoint to be committed. Its description is published, and the rest is encrypted.
type Draft struct {
	Description
	// State is required. It is streamed from its start, so a draft whose Commit failed can be tried again.
	State   io.ReadSeeker
	Context []byte // such as the conversation so far; at most 16 MiB
	Status  string // where execution stands, such as "awaiting-payment"
}

// A Writer commits one workflow's checkpoints.
type Writer struct {
	ledger     Submitter
	storage    Storage
	recipients []age.Recipient
}

// NewWriter returns a Writer whose checkpoints each of the recipients can open. It needs from 1 to 1,024.
// They are public keys, so an agent need not be able to read what it has committed.
func NewWriter(ledger Submitter, storage Storage, recipients ...age.Recipient) *Writer {
	return &Writer{ledger, storage, slices.Clone(recipients)}
}

// Commit encrypts and stores d, then commits it as the child of parent.
//
// parent is the checkpoint that d's state grew from: the last one committed or restored, or the zero Checkpoint
// in a new workflow. Unless it is the head, the error is [ErrStale]. That stops an agent that was left running
// through a recovery. If Commit fails after sending its transaction, the checkpoint may be committed
// all the same, and the next Commit then reports ErrStale.
func (w *Writer) Commit(ctx context.Context, parent Checkpoint, d Draft) (Checkpoint, error) {
	status, err := allowed(ctx, w.ledger)
	if err != nil {
		return Checkpoint{}, err
	}
	if parent.commitment.Hash != status.HeadHash {
		return Checkpoint{}, fmt.Errorf("%w: the head is checkpoint %d", ErrStale, status.Head)
	}
	m, s, err := w.seal(ctx, status.Workflow, status.HeadHash, d)
	if err != nil {
		return Checkpoint{}, err
	}
	sequence, err := w.ledger.Submit(ctx, s)
	if err != nil {
		return Checkpoint{}, err
	}
	list, err := readCommitments(ctx, w.ledger, sequence, 1)
	if err != nil {
		return Checkpoint{}, fmt.Errorf("checkpoint %d is committed, but cannot be read back: %w", sequence, err)
	}
	c := list[0]
	if c.Submission != s {
		return Checkpoint{}, fmt.Errorf("%w: checkpoint %d is not the one submitted", ErrStale, sequence)
	}
	if err := proof.Worst(checkLocator(c), checkHash(c, status.Workflow)); err != nil {
		return Checkpoint{}, err
	}
	return Checkpoint{c, m}, nil
}

// allowed returns the workflow's status if the ledger's account may act in it.
func allowed(ctx context.Context, ledger Submitter) (Status, error) {
	status, err := ledger.Status(ctx)
	switch {
	case err != nil:
		return status, err
	case status.Profile != Profile:
		return status, foreignLedger()
	case !slices.Contains(status.Executors, ledger.Address()):
		return status, ErrNotExecutor
	case status.Paused:
		return status, ErrPaused
	}
	return status, nil
}

// seal stores d's artifact and manifest.
func (w *Writer) seal(ctx context.Context, workflow Workflow, parent merkle.Hash, d Draft) (m Manifest, s Submission, err error) {
	// With the largest artifact in its place, a draft is refused before its state is read or paid for.
	m = Manifest{Description: d.Description, Profile: Profile, Workflow: workflow, Parent: parent,
		Artifact: Artifact{Locator: strings.Repeat("x", maxLocatorSize), Size: maxArtifactSize}}.clone()
	if _, err := m.encode(); err != nil {
		return m, s, badDraft(err)
	}
	plain, err := newPlaintext(workflow, parent, d)
	if err != nil {
		return m, s, badDraft(err)
	}
	if len(w.recipients) > maxRecipients {
		return m, s, proof.Malformed.Errorf("bad-recipients", "%d recipients are over the limit of %d", len(w.recipients), maxRecipients)
	}
	ciphertext, err := age.EncryptReader(plain, w.recipients...)
	if err != nil {
		return m, s, proof.Malformed.Errorf("bad-recipients", "cannot encrypt to these recipients: %w", err)
	}
	meter := newMeter()
	locator, err := store(ctx, w.storage, io.TeeReader(ciphertext, meter))
	if err != nil {
		return m, s, fmt.Errorf("storing the artifact: %w", err)
	}
	m.Artifact = Artifact{locator, meter.size, meter.sum()}
	m.StateHash, m.ContextHash = sumOf(plain.state), sumOf(plain.context)
	text, err := m.encode()
	if err != nil {
		return m, s, badDraft(err)
	}
	if locator, err = store(ctx, w.storage, bytes.NewReader(text)); err != nil {
		return m, s, fmt.Errorf("storing the manifest: %w", err)
	}
	m, err = decodeManifest(text) // as a verifier will see it
	return m, Submission{parent, m.StateHash, keccak(text), locator}, err
}

func badDraft(err error) error {
	return proof.Malformed.Errorf("bad-draft", "the checkpoint cannot be made: %w", err)
}

// store puts r, and believes the storage only if it read r to the end.
func store(ctx context.Context, s Storage, r io.Reader) (string, error) {
	u := &upload{r: cancellable{ctx, r}}
	locator, err := s.Put(ctx, u)
	switch readErr := u.finish(); {
	case readErr != nil && readErr != io.EOF: //nolint:errorlint // a wrapped EOF is a failure to read the state
		return "", readErr
	case err != nil:
		return "", err
	case readErr == nil:
		return "", errors.New("the storage answered before it had read everything")
	case !validLocator(locator):
		return "", fmt.Errorf("the storage's locator must have 1 to %d bytes", maxLocatorSize)
	}
	return locator, nil
}

// upload lends a reader to a storage. An HTTP client can go on reading a body after its call has
// returned, and by then the state belongs to the agent again.
type upload struct {
	mu  sync.Mutex
	r   io.Reader
	err error
}

func (u *upload) Read(b []byte) (n int, err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.err == nil {
		n, u.err = u.r.Read(b)
	}
	return n, u.err
}

// finish takes the reader back, and returns the error that ended it, if any did.
func (u *upload) finish() error {
	u.mu.Lock()
	defer u.mu.Unlock()
	err := u.err
	u.err = io.ErrClosedPipe
	return err
}
