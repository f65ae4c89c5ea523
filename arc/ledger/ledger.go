// Package ledger is the client of the checkpoint contract, on any EVM chain. The contract is not audited.
//
// [Deploy] and [Register] set a workflow up. [Open] reads one, and is the ledger that a checkpoint.Verifier needs.
// [Workflow.As] adds a key: an executor's for a checkpoint.Writer or Gate, or an owner's or guardian's,
// to pause the workflow or recover it.
//
// It links go-ethereum, which is under the LGPL.
package ledger

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/internal/abi"
	"github.com/anchorlog/anchorlog/arc/internal/rpc"
	"github.com/anchorlog/anchorlog/arc/ledger/internal/contracts"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
	"github.com/anchorlog/anchorlog/proof/checkpoint"
)

var calls = sync.OnceValue(contracts.NewCheckpointLedger)

const kind = "a checkpoint ledger"

// Config names a workflow.
type Config struct {
	// Contract is the ledger. It is trusted: anyone can deploy a contract that answers like one.
	Contract chain.Address
	// Workflow is the id that Register returned.
	Workflow uint64
	// FromBlock is where the search for events starts. It is optional, since they are found by their time.
	FromBlock uint64
}

// A Workflow reads one workflow. It is a [checkpoint.Ledger], and is safe for concurrent use.
// It also reads the lineage of other contracts that have Upoch's views.
type Workflow struct {
	client  *rpc.Client
	config  Config
	foreign atomic.Bool // the contract is not of our profile

	// What the chain is known to have reached. Block numbers would not do: on Arbitrum's rollups,
	// contracts see the parent chain's.
	seconds, workflows, checkpoints floor
}

// floor is a number that only grows.
type floor struct{ atomic.Uint64 }

func (f *floor) raise(to uint64) {
	for old := f.Load(); old < to && !f.CompareAndSwap(old, to); {
		old = f.Load()
	}
}

// errBehind is a decoder's error for an answer that lacks what is known to be on the chain.
var errBehind = errors.New("behind")

var _ checkpoint.Ledger = (*Workflow)(nil)

// Open returns the workflow as the reader's nodes see it. It contacts none until the first read.
func Open(reader *arc.Reader, config Config) *Workflow {
	return &Workflow{client: (*rpc.Client)(reader), config: config}
}

// Roles are who may do what in a workflow, and how it is recovered.
type Roles struct {
	// Executors commit checkpoints: from 1 to 32 of them. The owner is not one unless it is listed.
	Executors []chain.Address
	// Guardians pause and recover: at most 32. With none, the owner recovers alone.
	Guardians []chain.Address
	Policy    Policy
}

// Info is how a workflow is governed.
type Info struct {
	Roles
	Owner          chain.Address
	PendingOwner   chain.Address // who has been offered the workflow, or zero
	ActiveProposal uint64        // the recovery that has reached the guardians' threshold and is not over, or 0
	MetadataURI    string
}

// view is all that the contract says of a workflow at one block.
type view struct {
	Info   Info
	Status checkpoint.Status
}

// Status implements [checkpoint.Ledger].
func (w *Workflow) Status(ctx context.Context) (checkpoint.Status, error) {
	v, err := w.view(ctx)
	return v.Status, err
}

// Info reads how the workflow is governed.
func (w *Workflow) Info(ctx context.Context) (Info, error) {
	v, err := w.view(ctx)
	return v.Info, err
}

func (w *Workflow) view(ctx context.Context) (view, error) {
	chainID, err := w.client.ChainID(ctx)
	if err != nil {
		return view{}, err
	}
	id := number(w.config.Workflow)
	v, err := readNow(ctx, w, "the workflow", w.decodeView, calls().PackWorkflowCount(), calls().PackGetWorkflow(id),
		calls().PackGetExecutors(id), calls().PackGetGuardians(id), calls().PackProfile(), calls().PackGetCheckpoint(id, 0))
	if err != nil {
		return view{}, err
	}
	v.Status.Workflow = checkpoint.Workflow{ChainID: chainID, Ledger: w.config.Contract, ID: w.config.Workflow}
	w.foreign.Store(v.Status.Profile != checkpoint.Profile)
	return v, nil
}

// A decoder reads the replies to some calls. ok is false if no ledger would give them.
type decoder[T any] func(replies []rpc.Reply) (value T, ok bool, err error)

// readNow makes calls at one block, on which the nodes must agree. It takes no answer that is older than one
// it has seen, so a lagging backend cannot undo a pause or hide the caller's own transaction.
func readNow[T any](ctx context.Context, w *Workflow, what string, decode decoder[T], inputs ...[]byte) (T, error) {
	oldest := w.seconds.Load()
	return agree(ctx, w.client, what, func(ctx context.Context, n *rpc.Node) (value T, err error) {
		block, replies, err := n.ReadAt(ctx, w.reads(inputs)...)
		if err != nil {
			return value, err
		}
		value, ok, err := decode(replies)
		switch seconds := uint64(block.Time.Unix()); {
		case seconds < oldest || errors.Is(err, errBehind):
			return value, n.Lagging("its answer is older than one that was seen before")
		case !ok:
			return value, n.Unexpected(ctx, w.config.Contract, kind)
		default:
			w.seconds.raise(seconds)
			return value, err
		}
	})
}

// agree returns what every node reads, waiting a little for one that lags.
func agree[T any](ctx context.Context, c *rpc.Client, what string, read func(context.Context, *rpc.Node) (T, error)) (none T, err error) {
	values, err := rpc.Agree(ctx, c, what, func(ctx context.Context, n *rpc.Node) (value T, err error) {
		err = n.CatchUp(ctx, func() (err error) {
			value, err = read(ctx, n)
			return err
		})
		return value, err
	}, func(a, b T) bool { return reflect.DeepEqual(a, b) })
	if err != nil {
		return none, err
	}
	return values[0], nil
}

func (w *Workflow) reads(inputs [][]byte) []rpc.Read {
	reads := make([]rpc.Read, len(inputs))
	for i, input := range inputs {
		reads[i] = rpc.Read{To: w.config.Contract, Data: input}
	}
	return reads
}

func (w *Workflow) decodeView(replies []rpc.Reply) (v view, ok bool, err error) {
	count, workflow, executors, guardians, profile, zeroth := replies[0], replies[1], replies[2], replies[3], replies[4], replies[5]
	total := abi.Decode(count.Data)
	switch id, n := w.config.Workflow, total.Uint(0); {
	case count.Reverted || !total.OK():
		return v, false, nil
	case n < w.workflows.Load():
		return v, true, errBehind
	case id == 0 || id > n:
		return v, true, proof.Unverified.Errorf("no-such-workflow", "the ledger has %d workflows, numbered from 1, and none is %d", n, id)
	}

	d := abi.Decode(workflow.Data).Tuple(0)
	v.Info = Info{Owner: d.Address(0), PendingOwner: d.Address(1), ActiveProposal: d.Uint(12), MetadataURI: string(d.Bytes(13))}
	v.Info.Policy = decodePolicy(d, 3)
	v.Status = checkpoint.Status{Paused: d.Uint(2) != 0, First: 1, Count: d.Uint(9), Head: d.Uint(10), HeadHash: d.Word(11)}
	e, g := abi.Decode(executors.Data), abi.Decode(guardians.Data)
	v.Info.Executors, v.Info.Guardians = decodeAddresses(e, 0), decodeAddresses(g, 0)
	v.Status.Executors = slices.Clone(v.Info.Executors)
	if !profile.Reverted {
		v.Status.Profile = string(abi.Decode(profile.Data).Bytes(0))
	}
	// Other ledgers may count from 0.
	if v.Status.Profile != checkpoint.Profile && !zeroth.Reverted && abi.Decode(zeroth.Data).Word(0) != (merkle.Hash{}) {
		v.Status.First = 0
	}
	if ok = d.OK() && e.OK() && g.OK() && !workflow.Reverted && !executors.Reverted && !guardians.Reverted; ok && v.Status.Count < w.checkpoints.Load() {
		err = errBehind
	}
	return v, ok, err
}

func decodeAddresses(d abi.Decoder, field int) (list []chain.Address) {
	items, length := d.Array(field)
	for i := range length {
		list = append(list, items.Address(i))
	}
	return list
}
