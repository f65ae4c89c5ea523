// Package checkpoint commits an agent's encrypted state to a ledger, so that anyone can check
// which state it was in, and a key holder can resume from it.
//
// An agent commits with a [Writer], and runs the actions that a checkpoint declares through a [Gate].
// Anyone checks and restores with a [Verifier]. Both need a [Ledger], which package arc/ledger supplies,
// and a [Storage]: a [Folder], or package ipfs or arweave. Keys are those of filippo.io/age.
//
// A checkpoint is three things. The artifact is the state, context and execution status, encrypted.
// The [Manifest] is public, and commits to the artifact. The [Commitment] is on the ledger, and commits
// to the manifest and to the checkpoint before it. The file docs/checkpoint-profile.md specifies their bytes.
//
// A check returns nil only for verified; [proof.Classify] gives the verdict and code of any other result.
// A checkpoint proves which bytes an executor committed to, not that the agent computed them correctly.
package checkpoint

import (
	"context"
	"encoding/binary"
	"fmt"
	"time"

	"golang.org/x/crypto/sha3"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
)

// Profile names the formats that this package writes. Every later release reads them.
const Profile = "anchorlog-checkpoint-v1"

// A Workflow names one agent's line of checkpoints.
type Workflow struct {
	ChainID uint64        `json:"chain_id"`
	Ledger  chain.Address `json:"ledger"`
	ID      uint64        `json:"id"`
}

// String returns the chain, ledger and id, separated by slashes.
func (w Workflow) String() string { return fmt.Sprintf("%d/%s/%d", w.ChainID, w.Ledger, w.ID) }

// Status is what a ledger says of a workflow.
type Status struct {
	Workflow  Workflow
	Profile   string // the ledger's, or "" if it names none
	Paused    bool
	Executors []chain.Address
	First     uint64      // the first checkpoint's sequence: 1 on a ledger of our profile
	Count     uint64      // how many checkpoints there are, including those that a recovery abandoned
	Head      uint64      // the sequence of the checkpoint that the next one must extend
	HeadHash  merkle.Hash // its hash, or zero if there is none
}

// last returns the newest sequence. There must be one.
func (s Status) last() uint64 { return s.First + s.Count - 1 }

// A Submission is what an executor sends to the ledger.
type Submission struct {
	Parent    merkle.Hash // the parent's hash, or zero for the first checkpoint
	StateHash merkle.Hash
	TraceHash merkle.Hash // the Keccak-256 of the manifest
	Locator   string      // where the manifest is stored
}

// A Commitment is the ledger's record of one checkpoint. It is NOT verified.
type Commitment struct {
	Submission
	Sequence       uint64
	ParentSequence uint64
	Hash           merkle.Hash
	LocatorHash    merkle.Hash // the contract's dataURIHash
	Submitter      chain.Address
	Time           time.Time
}

// An Event is a CheckpointSubmitted log. It is NOT verified.
type Event struct {
	Submission
	Sequence  uint64
	Hash      merkle.Hash
	Submitter chain.Address
}

// A Ledger reads one workflow on one contract. It is trusted to report what the chain holds.
type Ledger interface {
	// Status reads the workflow as it is now.
	Status(ctx context.Context) (Status, error)
	// Commitments returns count checkpoints, from sequence first, in order. It is asked for at most 1,000
	// at a time, all of which a Status has counted.
	Commitments(ctx context.Context, first, count uint64) ([]Commitment, error)
	// Events returns the events that the node still has for these commitments, which are in order.
	// With an error, it also returns those that it found.
	Events(ctx context.Context, of []Commitment) ([]Event, error)
}

// A Submitter is a [Ledger] with an executor's key.
type Submitter interface {
	Ledger
	// Address returns the executor's address.
	Address() chain.Address
	// Submit returns the new checkpoint's sequence, once its transaction is in a block.
	Submit(ctx context.Context, s Submission) (sequence uint64, err error)
}

// A Checkpoint is a commitment with its manifest. Only [Writer.Commit] and a successful check make one.
// The zero Checkpoint stands for none, as the parent of a workflow's first.
type Checkpoint struct {
	commitment Commitment
	manifest   Manifest
}

// Commitment returns the ledger's record of c.
func (c Checkpoint) Commitment() Commitment { return c.commitment }

// Manifest returns a copy of c's manifest.
func (c Checkpoint) Manifest() Manifest { return c.manifest.clone() }

// sum is the contract's checkpoint hash: Keccak-256 over twelve ABI words.
func (c Commitment) sum(w Workflow) merkle.Hash {
	profile := keccak([]byte(Profile))
	text := make([]byte, 0, 12*32)
	for _, value := range [][]byte{
		profile[:], bigEndian(w.ChainID), w.Ledger[:], bigEndian(w.ID), bigEndian(c.Sequence),
		c.Parent[:], bigEndian(c.ParentSequence), c.StateHash[:], c.TraceHash[:], c.LocatorHash[:],
		c.Submitter[:], bigEndian(uint64(c.Time.Unix())),
	} {
		text = append(append(text, make([]byte, 32-len(value))...), value...)
	}
	return keccak(text)
}

func bigEndian(n uint64) []byte { return binary.BigEndian.AppendUint64(nil, n) }

func keccak(data []byte) merkle.Hash {
	h := sha3.NewLegacyKeccak256()
	h.Write(data)
	return merkle.Hash(h.Sum(nil))
}
