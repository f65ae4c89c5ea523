// Package evmtest tests the ledger's bytecode on go-ethereum's EVM, with a clock that is exact to the second.
// It is apart from package contracts so that importers of that package do not download the EVM.
package evmtest

import (
	"errors"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/vm"
	"github.com/ethereum/go-ethereum/core/vm/runtime"

	"github.com/anchorlog/anchorlog/arc/ledger/internal/contracts"
)

type (
	address = common.Address
	policy  = contracts.WorkflowsPolicy
)

const (
	gathering = iota
	awaitingOwner
	timelocked
	ready
	executed
	cancelled
	expired
)

var (
	calls = contracts.NewCheckpointLedger()
	one   = big.NewInt(1)

	owner, heir, executor, spare, stranger = address{1}, address{2}, address{3}, address{4}, address{5}
	ann, bob, cat                          = address{6}, address{7}, address{8}
	guardians                              = []address{ann, bob, cat}

	strict = policy{GuardianThreshold: 2, OwnerApprovalRequired: true, OwnerFallbackDelay: 500,
		Timelock: 70, ApprovalWindow: 100, ExecutionWindow: 30}
)

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

type evm struct {
	t        failer
	config   *runtime.Config
	contract address
}

const start = 1_000_000

func deploy(t failer) *evm {
	e := &evm{t: t, config: &runtime.Config{Time: start, GasLimit: 16_000_000}}
	var err error
	if _, e.contract, _, err = runtime.Create(common.FromHex(contracts.CheckpointLedgerMetaData.Bin), e.config); err != nil {
		t.Fatalf("deploying: %v", err)
	}
	return e
}

// withCheckpoints returns workflow 1 with three checkpoints.
func withCheckpoints(t failer, p policy) *evm {
	e := deploy(t)
	e.want("", owner, calls.PackRegisterWorkflow([]address{executor}, guardians, p, "uri"))
	for range 3 {
		e.want("", executor, e.submission())
	}
	return e
}

// call returns the result, or the name of the error.
func (e *evm) call(from address, input []byte) (result []byte, refusal string) {
	e.t.Helper()
	e.config.Origin = from
	result, _, err := runtime.Call(e.contract, input, e.config)
	if err == nil {
		return result, ""
	}
	contract := calls.GetABI()
	if errors.Is(err, vm.ErrExecutionReverted) && len(result) >= 4 {
		if known, err := contract.ErrorByID([4]byte(result)); err == nil {
			return nil, known.Name
		}
	}
	e.t.Fatalf("the call failed with no error of the contract's: %v, %x", err, result)
	return nil, ""
}

func (e *evm) want(refusal string, from address, input []byte) []byte {
	e.t.Helper()
	result, got := e.call(from, input)
	if got != refusal {
		contract := calls.GetABI()
		method, _ := contract.MethodById(input)
		e.t.Fatalf("%s by %x at second %d: refusal %q, want %q", method.Name, from[0], e.config.Time-start, got, refusal)
	}
	return result
}

func read[T any](e *evm, input []byte, unpack func([]byte) (T, error)) T {
	e.t.Helper()
	value, err := unpack(e.want("", stranger, input))
	if err != nil {
		e.t.Fatalf("unpacking: %v", err)
	}
	return value
}

func (e *evm) at(second uint64) *evm {
	e.config.Time = start + second
	return e
}

func (e *evm) workflow() contracts.WorkflowsWorkflow {
	return read(e, calls.PackGetWorkflow(one), calls.UnpackGetWorkflow)
}

func (e *evm) checkpoint(sequence uint64) contracts.CheckpointsCheckpoint {
	return read(e, calls.PackGetCheckpoint(one, sequence), calls.UnpackGetCheckpoint)
}

func (e *evm) stage(id int) uint8 {
	return read(e, calls.PackGetProposal(one, big.NewInt(int64(id))), calls.UnpackGetProposal).Stage
}

func (e *evm) submission() []byte {
	return calls.PackSubmitCheckpoint(one, e.workflow().HeadHash, [32]byte{1}, [32]byte{2}, "local:x")
}

func propose(target uint64, executors ...address) []byte {
	return calls.PackProposeRecovery(one, target, executors)
}
func approve(id int) []byte { return calls.PackApproveRecovery(one, big.NewInt(int64(id))) }
func cancel(id int) []byte  { return calls.PackCancelRecovery(one, big.NewInt(int64(id))) }
func execute(id int) []byte { return calls.PackExecuteRecovery(one, big.NewInt(int64(id))) }
