package evmtest

import (
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/accounts/abi"
)

func TestUpochsInterfaceIsKept(t *testing.T) {
	contract := calls.GetABI()
	types := func(arguments abi.Arguments) (list string) {
		for _, a := range arguments {
			list += " " + a.Type.String()
			if a.Indexed {
				list += " indexed"
			}
		}
		return list
	}
	const policy = "(uint8,bool,uint32,uint32,uint32,uint32)"
	for name, want := range map[string]string{
		"workflowCount":    "workflowCount() uint256",
		"getWorkflow":      "getWorkflow(uint256) (address,address,uint8," + policy + ",uint64,uint64,bytes32,uint256,string)",
		"getCheckpoint":    "getCheckpoint(uint256,uint64) (bytes32,bytes32,uint64,bytes32,bytes32,bytes32,address,uint64)",
		"getGuardians":     "getGuardians(uint256) address[]",
		"getExecutors":     "getExecutors(uint256) address[]",
		"registerWorkflow": "registerWorkflow(address[],address[]," + policy + ",string) uint256",
		"submitCheckpoint": "submitCheckpoint(uint256,bytes32,bytes32,bytes32,string) uint64",
	} {
		if got := contract.Methods[name].Sig + types(contract.Methods[name].Outputs); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if got := types(contract.Events["WorkflowRegistered"].Inputs); got != " uint256 indexed address indexed string" {
		t.Errorf("WorkflowRegistered has%s", got)
	}
}

func TestEachRoleOnEachCall(t *testing.T) {
	open := func(e *evm) { e.want("", ann, propose(1)) }
	reached := func(e *evm) { open(e); e.want("", bob, approve(1)) }
	isReady := func(e *evm) { reached(e); e.want("", owner, approve(1)); e.at(70) }
	offered := func(e *evm) { e.want("", owner, calls.PackTransferOwnership(one, heir)) }
	governors := []address{owner, ann, bob, cat}
	tests := map[string]struct {
		prepare func(*evm)
		input   []byte // nil: a submission
		allowed []address
		refusal string
		other   map[address]string
	}{
		"submit":               {nil, nil, []address{executor}, "NotExecutor", nil},
		"pause":                {nil, calls.PackPause(one), governors, "NotOwnerOrGuardian", nil},
		"unpause":              {nil, calls.PackUnpause(one), []address{owner}, "NotOwner", nil},
		"set executors":        {nil, calls.PackSetExecutors(one, []address{spare}), []address{owner}, "NotOwner", nil},
		"set guardians":        {nil, calls.PackSetGuardians(one, guardians, strict), []address{owner}, "NotOwner", nil},
		"offer":                {offered, calls.PackTransferOwnership(one, spare), []address{owner}, "NotOwner", nil},
		"accept":               {offered, calls.PackAcceptOwnership(one), []address{heir}, "NotPendingOwner", nil},
		"accept with no offer": {nil, calls.PackAcceptOwnership(one), nil, "NotPendingOwner", nil},
		"propose":              {offered, propose(1), governors, "NotOwnerOrGuardian", nil},
		"approve":              {open, approve(1), []address{owner, bob, cat}, "NotOwnerOrGuardian", map[address]string{ann: "AlreadyApproved"}},
		"approve at threshold": {reached, approve(1), []address{owner}, "NotOwnerOrGuardian", map[address]string{ann: "WrongStage", bob: "WrongStage", cat: "WrongStage"}},
		"cancel":               {open, cancel(1), []address{owner, ann}, "NotOwnerOrGuardian", map[address]string{bob: "NotOwner", cat: "NotOwner"}},
		"cancel when ready":    {isReady, cancel(1), []address{owner}, "NotOwnerOrGuardian", map[address]string{ann: "NotOwner", bob: "NotOwner", cat: "NotOwner"}},
		"execute":              {isReady, execute(1), governors, "NotOwnerOrGuardian", nil},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			for _, caller := range []address{owner, heir, executor, stranger, ann, bob, cat} {
				e := withCheckpoints(t, strict)
				// Every role in another workflow gives none in this one.
				e.want("", stranger, calls.PackRegisterWorkflow([]address{stranger}, []address{stranger, spare}, strict, ""))
				if test.prepare != nil {
					test.prepare(e)
				}
				input, want := test.input, test.refusal
				if input == nil {
					input = e.submission()
				}
				if slices.Contains(test.allowed, caller) {
					want = ""
				} else if other, ok := test.other[caller]; ok {
					want = other
				}
				e.want(want, caller, input)
			}
		})
	}
}

func TestRegistrationLimits(t *testing.T) {
	many := func(n int) (list []address) {
		for i := range n {
			list = append(list, address{9, byte(i)})
		}
		return list
	}
	with := func(change func(*policy)) policy { p := strict; change(&p); return p }
	alone := with(func(p *policy) { p.GuardianThreshold = 0 })
	e := deploy(t)
	for _, test := range []struct {
		executors, guardians []address
		policy               policy
		uriSize              int
		refusal              string
	}{
		{many(32), many(32), strict, 1024, ""},
		{many(1), nil, alone, 0, ""},
		{many(1), many(2), strict, 0, ""},
		{many(1), guardians, strict, 1025, "BadURI"},
		{many(33), guardians, strict, 0, "BadMembers"},
		{many(1), many(33), strict, 0, "BadMembers"},
		{nil, guardians, strict, 0, "BadMembers"},
		{[]address{{}}, guardians, strict, 0, "BadMembers"},
		{many(1), []address{ann, bob, ann}, strict, 0, "BadMembers"},
		{many(1), many(1), strict, 0, "BadPolicy"},
		{many(1), guardians, alone, 0, "BadPolicy"},
		{many(1), guardians, with(func(p *policy) { p.ApprovalWindow = 0 }), 0, "BadPolicy"},
		{many(1), guardians, with(func(p *policy) { p.ExecutionWindow = 0 }), 0, "BadPolicy"},
	} {
		e.want(test.refusal, owner, calls.PackRegisterWorkflow(test.executors, test.guardians, test.policy, strings.Repeat("u", test.uriSize)))
	}
	if n := read(e, calls.PackWorkflowCount(), calls.UnpackWorkflowCount); n.Int64() != 3 {
		t.Errorf("%d workflows, want 3", n)
	}
	e.want("UnknownWorkflow", owner, calls.PackGetWorkflow(big.NewInt(0)))
	e.want("UnknownWorkflow", owner, calls.PackPause(big.NewInt(4)))
}

func TestSubmissionRules(t *testing.T) {
	e := withCheckpoints(t, strict)
	head, some := e.workflow().HeadHash, [32]byte{1}
	submit := func(parent, state, trace [32]byte, uriSize int) []byte {
		return calls.PackSubmitCheckpoint(one, parent, state, trace, strings.Repeat("u", uriSize))
	}
	e.want("StaleParent", executor, submit([32]byte{}, some, some, 1))
	e.want("StaleParent", executor, submit(e.checkpoint(2).CheckpointHash, some, some, 1))
	e.want("EmptyHash", executor, submit(head, [32]byte{}, some, 1))
	e.want("EmptyHash", executor, submit(head, some, [32]byte{}, 1))
	e.want("BadURI", executor, submit(head, some, some, 0))
	e.want("BadURI", executor, submit(head, some, some, 257))
	e.want("", ann, calls.PackPause(one))
	e.want("WorkflowPaused", executor, submit(head, some, some, 256))
	e.want("", owner, calls.PackUnpause(one))
	e.want("", executor, submit(head, some, some, 256))
	e.want("UnknownCheckpoint", stranger, calls.PackGetCheckpoint(one, 0))
	e.want("UnknownCheckpoint", stranger, calls.PackGetCheckpoint(one, 5))
	e.want("UnknownCheckpoint", stranger, calls.PackGetCheckpoints(one, 2, 4))
	e.want("UnknownCheckpoint", ann, propose(0))
	e.want("UnknownCheckpoint", ann, propose(5))
	e.want("BadMembers", ann, propose(1, spare, spare))
}

func TestAProposalBelongsToItsWorkflow(t *testing.T) {
	e := withCheckpoints(t, strict)
	e.want("", ann, propose(1))
	two := big.NewInt(2)
	e.want("", stranger, calls.PackRegisterWorkflow([]address{stranger}, []address{stranger, spare}, strict, ""))
	e.want("UnknownProposal", stranger, calls.PackApproveRecovery(two, one))
	e.want("UnknownProposal", stranger, calls.PackCancelRecovery(two, one))
	e.want("UnknownProposal", stranger, calls.PackExecuteRecovery(two, one))
	e.want("UnknownProposal", ann, approve(2))
}
