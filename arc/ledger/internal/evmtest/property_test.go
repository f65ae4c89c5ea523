package evmtest

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/anchorlog/anchorlog/arc/ledger/internal/contracts"
)

// model is the manual's account of a workflow. Unlike the contract, it moves each proposal along second by second.
type model struct {
	owner, pending       address
	executors, guardians []address
	policy               policy
	paused               bool
	head                 uint64
	checkpoints          []contracts.CheckpointsCheckpoint
	proposals            []*modelProposal
}

type modelProposal struct {
	proposer   address
	target     uint64
	executors  []address
	approvers  []address
	stage      uint8
	age, inFor uint32 // seconds since it was proposed, and since it entered its stage
}

func (m *model) enter(p *modelProposal, stage uint8) {
	p.stage, p.inFor = stage, 0
	m.advance(p)
}

func (m *model) advance(p *modelProposal) {
	rules := m.policy
	switch {
	case p.stage == gathering && p.age >= rules.ApprovalWindow:
		m.enter(p, expired)
	case p.stage == gathering && m.reaches(p.approvers):
		m.enter(p, awaitingOwner)
	case p.stage == awaitingOwner && (!rules.OwnerApprovalRequired || slices.Contains(p.approvers, m.owner)):
		m.enter(p, timelocked)
	case p.stage == awaitingOwner && rules.OwnerFallbackDelay > 0 && p.inFor >= rules.OwnerFallbackDelay:
		m.enter(p, timelocked)
	case p.stage == awaitingOwner && rules.OwnerFallbackDelay == 0 && p.age >= rules.ApprovalWindow:
		m.enter(p, expired)
	case p.stage == timelocked && p.inFor >= rules.Timelock:
		m.enter(p, ready)
	case p.stage == ready && p.inFor >= rules.ExecutionWindow:
		m.enter(p, expired)
	}
}

func (m *model) reaches(approvers []address) bool {
	n := 0
	for _, g := range m.guardians {
		if slices.Contains(approvers, g) {
			n++
		}
	}
	return n >= int(m.policy.GuardianThreshold)
}

// active returns the id of the proposal that is past the threshold and not over, or 0.
func (m *model) active() int {
	return 1 + slices.IndexFunc(m.proposals, func(p *modelProposal) bool { return p.stage > gathering && p.stage <= ready })
}

func (m *model) cancelAll() {
	for _, p := range m.proposals {
		if p.stage <= ready {
			p.stage = cancelled
		}
	}
}

func (m *model) governs(a address) bool { return a == m.owner || slices.Contains(m.guardians, a) }

func TestAnySequenceOfCallsFollowsTheModel(t *testing.T) {
	// Few people, so that one often holds several roles.
	people := rapid.SampledFrom([]address{owner, executor, ann, bob, cat})
	members := func(t *rapid.T, least int) []address {
		return rapid.SliceOfNDistinct(people, least, 3, rapid.ID).Draw(t, "members")
	}
	drawPolicy := func(t *rapid.T, guardians int) policy {
		seconds := func(least uint32) uint32 { return rapid.Uint32Range(least, 6).Draw(t, "seconds") }
		return policy{
			GuardianThreshold:     uint8(rapid.IntRange(min(1, guardians), guardians).Draw(t, "threshold")),
			OwnerApprovalRequired: rapid.Bool().Draw(t, "owner required"),
			OwnerFallbackDelay:    seconds(0), Timelock: seconds(0), ApprovalWindow: seconds(1), ExecutionWindow: seconds(1),
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		e := deploy(t)
		m := &model{owner: owner, executors: members(t, 1), guardians: members(t, 0)}
		m.policy = drawPolicy(t, len(m.guardians))
		e.want("", owner, calls.PackRegisterWorkflow(m.executors, m.guardians, m.policy, ""))

		// try makes a call, which must go through exactly when the model allows it.
		try := func(t *rapid.T, by address, input []byte, allowed bool) bool {
			if _, refusal := e.call(by, input); allowed != (refusal == "") {
				t.Fatalf("allowed is %v, and the refusal is %q", allowed, refusal)
			}
			return allowed
		}
		pick := func(t *rapid.T) (int, *modelProposal, address) {
			if len(m.proposals) == 0 {
				t.Skip("no proposal")
			}
			id := max(1, len(m.proposals)-rapid.SampledFrom([]int{0, 0, 0, 1, 2, 5}).Draw(t, "proposals ago"))
			return id, m.proposals[id-1], people.Draw(t, "by")
		}
		submit := func(t *rapid.T, by address) {
			if try(t, by, e.submission(), slices.Contains(m.executors, by) && !m.paused) {
				c := e.checkpoint(uint64(len(m.checkpoints) + 1))
				if c.ParentSequence != m.head || c.Submitter != by || m.head > 0 && c.ParentHash != m.checkpoints[m.head-1].CheckpointHash {
					t.Fatalf("%+v does not extend the head", c)
				}
				m.checkpoints = append(m.checkpoints, c)
				m.head = uint64(len(m.checkpoints))
			}
		}
		submit(t, m.executors[0])
		actions := map[string]func(*rapid.T){
			"wait": func(t *rapid.T) {
				for range rapid.IntRange(1, 4).Draw(t, "seconds") {
					e.config.Time++
					for _, p := range m.proposals {
						p.age++
						p.inFor++
						m.advance(p)
					}
				}
			},
			"submit": func(t *rapid.T) { submit(t, people.Draw(t, "by")) },
			"administer": func(t *rapid.T) {
				by := people.Draw(t, "by")
				switch rapid.IntRange(0, 5).Draw(t, "call") {
				case 0:
					m.paused = try(t, by, calls.PackPause(one), m.governs(by)) || m.paused
				case 1:
					m.paused = !try(t, by, calls.PackUnpause(one), by == m.owner) && m.paused
				case 2:
					if list := members(t, 1); try(t, by, calls.PackSetExecutors(one, list), by == m.owner) {
						m.executors = list
					}
				case 3:
					list := members(t, 0)
					if p := drawPolicy(t, len(list)); try(t, by, calls.PackSetGuardians(one, list, p), by == m.owner) {
						m.cancelAll()
						m.guardians, m.policy = list, p
					}
				case 4:
					if to := people.Draw(t, "to"); try(t, by, calls.PackTransferOwnership(one, to), by == m.owner) {
						m.pending = to
					}
				case 5:
					if try(t, by, calls.PackAcceptOwnership(one), by == m.pending) {
						m.cancelAll()
						m.owner, m.pending = by, address{}
					}
				}
			},
			"propose": func(t *rapid.T) {
				by := people.Draw(t, "by")
				p := &modelProposal{proposer: by, approvers: []address{by}, executors: members(t, 0),
					target: rapid.Uint64Range(1, uint64(len(m.checkpoints)+1)).Draw(t, "target")}
				blocked := m.reaches(p.approvers) && m.active() != 0
				if try(t, by, propose(p.target, p.executors...), m.governs(by) && p.target <= uint64(len(m.checkpoints)) && !blocked) {
					m.proposals = append(m.proposals, p)
					m.advance(p)
				}
			},
			"approve": func(t *rapid.T) {
				id, p, by := pick(t)
				after := append(slices.Clone(p.approvers), by)
				turn := p.stage == gathering && (!m.reaches(after) || m.active() == 0) || p.stage == awaitingOwner && by == m.owner
				if try(t, by, approve(id), m.governs(by) && turn && !slices.Contains(p.approvers, by)) {
					p.approvers = after
					m.advance(p)
				}
			},
			"cancel": func(t *rapid.T) {
				id, p, by := pick(t)
				if try(t, by, cancel(id), p.stage <= ready && by == m.owner || p.stage == gathering && by == p.proposer) {
					p.stage = cancelled
				}
			},
			"execute": func(t *rapid.T) {
				id, p, by := pick(t)
				if try(t, by, execute(id), m.governs(by) && p.stage == ready) {
					m.cancelAll()
					p.stage, m.head, m.paused = executed, p.target, false
					if len(p.executors) > 0 {
						m.executors = p.executors
					}
				}
			},
			"": func(t *rapid.T) { m.compare(t, e) },
		}
		// Calls in a random order seldom get as far as an execution.
		actions["a recovery's calls in order"] = func(t *rapid.T) {
			for _, name := range strings.Fields("propose approve approve approve wait execute wait execute execute") {
				if name == "propose" || len(m.proposals) > 0 {
					actions[name](t)
					m.compare(t, e)
				}
			}
		}
		t.Repeat(actions)
	})
}

func (m *model) compare(t *rapid.T, e *evm) {
	w := e.workflow()
	if w.Owner != m.owner || w.PendingOwner != m.pending || (w.Status == 1) != m.paused || w.Policy != m.policy ||
		w.CheckpointCount != uint64(len(m.checkpoints)) || w.HeadSequence != m.head ||
		w.HeadHash != m.checkpoints[m.head-1].CheckpointHash || w.ActiveProposalId.Int64() != int64(m.active()) {
		t.Fatalf("the contract has %+v, and the model %+v", w, m)
	}
	if !slices.Equal(read(e, calls.PackGetExecutors(one), calls.UnpackGetExecutors), m.executors) ||
		!slices.Equal(read(e, calls.PackGetGuardians(one), calls.UnpackGetGuardians), m.guardians) {
		t.Fatalf("the members differ from the model's")
	}
	if all := read(e, calls.PackGetCheckpoints(one, 1, w.CheckpointCount), calls.UnpackGetCheckpoints); !slices.Equal(all.List, m.checkpoints) {
		t.Fatalf("a checkpoint has changed")
	}
	for i, p := range m.proposals {
		if got := e.stage(i + 1); got != p.stage {
			t.Fatalf("proposal %d is at stage %d, and the model's at %d", i+1, got, p.stage)
		}
	}
}
