package ledger

import (
	"fmt"

	"github.com/anchorlog/anchorlog/arc/internal/abi"
	"github.com/anchorlog/anchorlog/proof/checkpoint"
)

// A Refusal is a call that the contract would not take, and that was therefore not sent. Its value is the name
// of the contract's error, so errors.Is(err, ledger.Refusal("NotOwner")) tests for one.
type Refusal string

var reasons = map[Refusal]string{
	"AlreadyApproved":    "this account has already approved the proposal",
	"BadMembers":         "a workflow needs 1 to 32 executors and at most 32 guardians, none of them zero or listed twice",
	"BadPolicy":          "the threshold must be from 1 to the number of guardians (0 with none), and both windows must be set",
	"BadURI":             "a locator has 1 to 256 bytes, and a metadata URI at most 1,024",
	"EmptyHash":          "a hash is zero",
	"NotExecutor":        "the account is not an executor",
	"NotOwner":           "only the owner may do that",
	"NotOwnerOrGuardian": "only the owner or a guardian may do that",
	"NotPendingOwner":    "the workflow has not been offered to this account",
	"ProposalActive":     "another proposal has reached the threshold and is not over",
	"StaleParent":        "the parent is not the workflow's head",
	"UnknownCheckpoint":  "there is no such checkpoint",
	"UnknownProposal":    "the workflow has no such proposal",
	"UnknownWorkflow":    "there is no such workflow",
	"WorkflowPaused":     "the workflow is paused",
	"WrongStage":         "the proposal is not at the stage for that",
}

// Error says why the contract refused.
func (r Refusal) Error() string {
	return fmt.Sprintf("the ledger refused (%s): %s", string(r), reasons[r])
}

// Is makes a refused commitment match the errors that package checkpoint gives for the same cause.
func (r Refusal) Is(target error) bool {
	return r == "NotExecutor" && target == checkpoint.ErrNotExecutor ||
		r == "WorkflowPaused" && target == checkpoint.ErrPaused ||
		r == "StaleParent" && target == checkpoint.ErrStale
}

// decodeRefusal returns nil unless data is one of the contract's errors.
func decodeRefusal(data []byte) error {
	if len(data) < 4 {
		return nil
	}
	contract := calls().GetABI()
	known, err := contract.ErrorByID([4]byte(data))
	switch {
	case err != nil:
		return nil
	case known.Name == "WrongStage":
		return fmt.Errorf("%w: it is %s", Refusal(known.Name), stageOf(abi.Decode(data[4:]).Uint(0)))
	}
	return Refusal(known.Name)
}
