package evmtest

import (
	"slices"
	"testing"
)

// Each case approves at the given seconds, after ann's proposal at second 0, and lists the first second of each stage.
func TestEachTimingRule(t *testing.T) {
	type approval struct {
		second uint64
		by     address
	}
	noOwner, noFallback, noTimelock := strict, strict, strict
	noOwner.OwnerApprovalRequired, noFallback.OwnerFallbackDelay, noTimelock.Timelock = false, 0, 0
	tests := map[string]struct {
		policy    policy
		approvals []approval
		stages    [][2]uint64
	}{
		"the approval window closes":              {strict, nil, [][2]uint64{{0, gathering}, {100, expired}}},
		"the owner does not stand for a guardian": {strict, []approval{{5, owner}}, [][2]uint64{{5, gathering}, {100, expired}}},
		"guardians alone, in the last second":     {noOwner, []approval{{99, bob}}, [][2]uint64{{99, timelocked}, {169, ready}, {199, expired}}},
		"the owner after the guardians":           {strict, []approval{{10, bob}, {40, owner}}, [][2]uint64{{40, timelocked}, {110, ready}, {140, expired}}},
		"the owner before the guardians":          {strict, []approval{{10, owner}, {40, bob}}, [][2]uint64{{40, timelocked}, {110, ready}, {140, expired}}},
		"the fallback":                            {strict, []approval{{10, bob}}, [][2]uint64{{10, awaitingOwner}, {510, timelocked}, {580, ready}, {610, expired}}},
		"the owner just before the fallback":      {strict, []approval{{10, bob}, {509, owner}}, [][2]uint64{{509, timelocked}, {579, ready}, {609, expired}}},
		"no fallback":                             {noFallback, []approval{{10, bob}}, [][2]uint64{{10, awaitingOwner}, {100, expired}}},
		"no fallback, and the owner in time":      {noFallback, []approval{{10, bob}, {99, owner}}, [][2]uint64{{99, timelocked}, {169, ready}, {199, expired}}},
		"no timelock":                             {noTimelock, []approval{{10, bob}, {20, owner}}, [][2]uint64{{20, ready}, {50, expired}}},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			check := func(second, stage uint64) {
				t.Helper()
				e := withCheckpoints(t, test.policy)
				e.want("", ann, propose(1))
				ownerApproved := false
				for _, a := range test.approvals {
					e.at(a.second).want("", a.by, approve(1))
					ownerApproved = ownerApproved || a.by == owner
				}
				if got := e.at(second).stage(1); uint64(got) != stage {
					t.Fatalf("stage %d at second %d, want %d", got, second, stage)
				}
				if active := e.workflow().ActiveProposalId.Sign() != 0; active != (stage != gathering && stage != expired) {
					t.Fatalf("at second %d, active is %v", second, active)
				}
				refusal := func(allowed bool) string { return map[bool]string{false: "WrongStage"}[allowed] }
				e.want(refusal(stage == ready), cat, execute(1))
				if !ownerApproved {
					e.want(refusal(stage <= awaitingOwner), owner, approve(1))
				}
				e.want(refusal(stage == gathering), cat, approve(1))
			}
			for i, s := range test.stages {
				check(s[0], s[1])
				if i > 0 {
					check(s[0]-1, test.stages[i-1][1])
				}
			}
		})
	}
}

func TestARecoveryMovesTheHeadAndErasesNothing(t *testing.T) {
	e := withCheckpoints(t, strict)
	first, third := e.checkpoint(1), e.checkpoint(3)
	e.want("", cat, calls.PackPause(one))
	e.want("", cat, propose(2)) // one guardian's rival proposal blocks nothing
	e.want("", ann, propose(1, spare))
	e.want("", bob, approve(2))
	e.want("ProposalActive", bob, approve(1))
	e.at(570).want("", ann, execute(2))
	e.want("WrongStage", ann, execute(2))

	if w := e.workflow(); w.HeadSequence != 1 || w.HeadHash != first.CheckpointHash || w.CheckpointCount != 3 || w.Status != 0 {
		t.Fatalf("after the recovery: %+v", w)
	}
	e.want("NotExecutor", executor, e.submission())
	e.want("", spare, e.submission())
	if c := e.checkpoint(4); c.ParentSequence != 1 || c.ParentHash != first.CheckpointHash || e.checkpoint(3) != third {
		t.Fatalf("checkpoint 4 is %+v", c)
	}
	if got := read(e, calls.PackGetExecutors(one), calls.UnpackGetExecutors); !slices.Equal(got, []address{spare}) {
		t.Errorf("the executors are %v", got)
	}
}

func TestAnOwnerWithoutGuardiansStillWaitsForTheTimelock(t *testing.T) {
	e := withCheckpoints(t, strict)
	alone := strict
	alone.GuardianThreshold = 0
	e.want("", owner, calls.PackSetGuardians(one, nil, alone))
	e.want("NotOwnerOrGuardian", ann, propose(1))
	e.want("", owner, propose(1))
	e.at(69).want("WrongStage", owner, execute(1))
	e.at(70).want("", owner, execute(1))
}
