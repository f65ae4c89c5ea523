package checkpoint

import (
	"bytes"
	"context"
	"io"

	"github.com/anchorlog/anchorlog/internal/spool"
	"github.com/anchorlog/anchorlog/proof"
)

// A Snapshot is a restored checkpoint. Reading it gives the state. Only [Verifier.Restore] makes one.
type Snapshot struct {
	checkpoint Checkpoint
	status     string
	context    []byte
	size       int64
	state      io.Reader
	ciphertext *spool.File
}

// Checkpoint returns the checkpoint, which is the parent of the next one to commit.
func (s *Snapshot) Checkpoint() Checkpoint { return s.checkpoint }

// Status returns the execution status that was sealed with the state.
func (s *Snapshot) Status() string { return s.status }

// Context returns the context that was sealed with the state.
func (s *Snapshot) Context() []byte { return s.context }

// Size returns the length of the state.
func (s *Snapshot) Size() int64 { return s.size }

// Read reads the state.
func (s *Snapshot) Read(b []byte) (int, error) { return s.state.Read(b) }

// Close frees the temporary file from which the state is read.
func (s *Snapshot) Close() error { return s.ciphertext.Close() }

// Restore checks the checkpoint with this sequence, or the head if it is 0, and returns its content.
// It runs the steps of [Verifier.Verify] but for "event" and "journal", so it works on a node without logs.
//
// No plaintext leaves before all of it has checked. The ciphertext waits in a temporary file meanwhile,
// so storage is read once, and no plaintext reaches the disk. The caller must close the snapshot.
func (v *Verifier) Restore(ctx context.Context, sequence uint64) (_ *Snapshot, err error) {
	if len(v.keys) == 0 {
		return nil, proof.Malformed.Errorf("no-key", "restoring a checkpoint needs a key")
	}
	r, m, err := v.locate(ctx, sequence)
	if err != nil {
		return nil, err
	}
	file, err := spool.New()
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			file.Close()
		}
	}()
	size := v.checkArtifact(ctx, r, m, file)
	if r.Err != nil {
		return nil, r.Err
	}
	plain, err := decrypt(io.NewSectionReader(file, 0, m.Artifact.Size), v.keys)
	if err != nil {
		return nil, err
	}
	h, err := readHeader(plain)
	if err != nil {
		return nil, err
	}
	context := bytes.NewBuffer(make([]byte, 0, size.context+bytes.MinRead))
	if _, err := copySection(context, plain, size.context); err != nil {
		return nil, err
	}
	return &Snapshot{Checkpoint{r.Commitment, m}, h.Status, context.Bytes(), size.state, &section{from: plain}, file}, nil
}

// locate checks one checkpoint as far as its manifest.
func (v *Verifier) locate(ctx context.Context, sequence uint64) (*Result, Manifest, error) {
	status, err := v.ledger.Status(ctx)
	if err != nil {
		return nil, Manifest{}, err
	}
	if status.Profile != Profile {
		return nil, Manifest{}, foreignLedger()
	}
	if sequence == 0 {
		sequence = max(status.Head, status.First)
	}
	h, err := readHistory(ctx, v.ledger, status, sequence, sequence)
	if err == nil {
		_, err = h.head(ctx)
	}
	if err != nil {
		return nil, Manifest{}, err
	}
	r := &Result{Commitment: h.held[0]}
	if h.checkCommitment(ctx, r); r.Err != nil {
		return nil, Manifest{}, r.Err
	}
	m, _ := v.checkManifest(ctx, r, status.Workflow)
	return r, m, r.Err
}
