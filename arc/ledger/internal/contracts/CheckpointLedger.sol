// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Checkpoints} from "./Checkpoints.sol";

/// @title The checkpoint ledger: workflows, their checkpoints, and recovery by guardians
/// @notice Not audited. It has no administrator, holds no funds and calls no other contract.
/// @dev Proposals gather approvals side by side, and one becomes the workflow's active proposal only when it
/// reaches the threshold. Guardians short of the threshold therefore cannot block a recovery with proposals of their own.
contract CheckpointLedger is Checkpoints {
    enum Stage {
        Gathering,
        AwaitingOwner,
        Timelocked,
        Ready,
        Executed,
        Cancelled,
        Expired
    }

    struct Proposal {
        uint256 workflowId;
        address proposer;
        uint64 targetSequence;
        uint8 approvals;
        bool executed;
        bool cancelled;
        uint64 epoch;
        uint64 proposedAt;
        uint64 thresholdAt; // 0 until the guardians reach the threshold
        uint64 ownerApprovedAt; // 0 until the owner approves
        Policy policy; // as it was when proposed
        address[] executors; // empty: keep them
    }

    uint256 public proposalCount;
    mapping(uint256 => Proposal) private proposals;
    mapping(uint256 => mapping(address => bool)) public hasApproved;

    event RecoveryProposed(
        uint256 indexed workflowId,
        uint256 indexed proposalId,
        address indexed proposer,
        uint64 targetSequence,
        address[] executors
    );
    event RecoveryApproved(uint256 indexed workflowId, uint256 indexed proposalId, address indexed by);
    event RecoveryCancelled(uint256 indexed workflowId, uint256 indexed proposalId, address indexed by);
    event RecoveryExecuted(
        uint256 indexed workflowId, uint256 indexed proposalId, uint64 fromSequence, uint64 toSequence
    );

    error UnknownProposal();
    error WrongStage(Stage stage);
    error AlreadyApproved();
    error ProposalActive();

    /// @notice Proposes to make `targetSequence` the head. It counts as the proposer's approval.
    function proposeRecovery(uint256 workflowId, uint64 targetSequence, address[] calldata executors)
        external
        onlyOwnerOrGuardian(workflowId)
        returns (uint256 proposalId)
    {
        getCheckpoint(workflowId, targetSequence);
        _checkMembers(executors);
        proposalId = ++proposalCount;
        Proposal storage p = proposals[proposalId];
        p.workflowId = workflowId;
        p.proposer = msg.sender;
        p.targetSequence = targetSequence;
        p.epoch = uint64(epochEnds[workflowId].length);
        p.proposedAt = uint64(block.timestamp);
        p.policy = workflows[workflowId].policy;
        p.executors = executors;
        emit RecoveryProposed(workflowId, proposalId, msg.sender, targetSequence, executors);
        _approve(proposalId, p);
    }

    /// @notice Approves as the owner, as a guardian, or as both if the caller is both.
    function approveRecovery(uint256 workflowId, uint256 proposalId) external onlyOwnerOrGuardian(workflowId) {
        Proposal storage p = _proposal(workflowId, proposalId);
        (Stage stage,,) = _schedule(p);
        bool ownersTurn = stage == Stage.AwaitingOwner && msg.sender == workflows[workflowId].owner;
        if (stage != Stage.Gathering && !ownersTurn) revert WrongStage(stage);
        if (hasApproved[proposalId][msg.sender]) revert AlreadyApproved();
        _approve(proposalId, p);
    }

    /// @notice The owner may cancel until the proposal is executed; its proposer, until it reaches the threshold.
    function cancelRecovery(uint256 workflowId, uint256 proposalId) external onlyOwnerOrGuardian(workflowId) {
        Proposal storage p = _proposal(workflowId, proposalId);
        (Stage stage,,) = _schedule(p);
        if (stage > Stage.Ready) revert WrongStage(stage);
        bool withdrawn = msg.sender == p.proposer && stage == Stage.Gathering;
        if (!withdrawn && msg.sender != workflows[workflowId].owner) revert NotOwner();
        p.cancelled = true;
        emit RecoveryCancelled(workflowId, proposalId, msg.sender);
    }

    /// @notice Moves the head, replaces the executors if the proposal names any, ends a pause, and cancels
    /// every other open proposal. No checkpoint is erased.
    function executeRecovery(uint256 workflowId, uint256 proposalId) external onlyOwnerOrGuardian(workflowId) {
        Proposal storage p = _proposal(workflowId, proposalId);
        (Stage stage,,) = _schedule(p);
        if (stage != Stage.Ready) revert WrongStage(stage);
        p.executed = true;
        _cancelProposals(workflowId);

        Workflow storage w = workflows[workflowId];
        emit RecoveryExecuted(workflowId, proposalId, w.headSequence, p.targetSequence);
        w.headSequence = p.targetSequence;
        w.headHash = checkpoints[workflowId][p.targetSequence].checkpointHash;
        if (p.executors.length > 0) _setExecutors(workflowId, p.executors);
        _setStatus(workflowId, Status.Active);
    }

    function getWorkflow(uint256 workflowId) external view returns (Workflow memory w) {
        w = _workflow(workflowId);
        w.activeProposalId = _active(workflowId);
    }

    /// @return proposal The proposal.
    /// @return stage Where it stands now.
    /// @return readyAt When it can first be executed if nobody else acts, or 0 if it still needs an approval.
    /// @return expiresAt When it expires if nobody else acts.
    function getProposal(uint256 workflowId, uint256 proposalId)
        external
        view
        returns (Proposal memory proposal, Stage stage, uint64 readyAt, uint64 expiresAt)
    {
        Proposal storage p = _proposal(workflowId, proposalId);
        (stage, readyAt, expiresAt) = _schedule(p);
        proposal = p;
    }

    function _proposal(uint256 workflowId, uint256 proposalId) private view returns (Proposal storage p) {
        p = proposals[proposalId];
        if (workflowId == 0 || p.workflowId != workflowId) revert UnknownProposal();
    }

    function _active(uint256 workflowId) private view returns (uint256 proposalId) {
        proposalId = workflows[workflowId].activeProposalId;
        if (proposalId == 0) return 0;
        (Stage stage,,) = _schedule(proposals[proposalId]);
        return stage > Stage.Ready ? 0 : proposalId;
    }

    function _approve(uint256 proposalId, Proposal storage p) private {
        uint256 workflowId = p.workflowId;
        hasApproved[proposalId][msg.sender] = true;
        if (msg.sender == workflows[workflowId].owner) p.ownerApprovedAt = uint64(block.timestamp);
        if (guardiansOf[workflowId].has[msg.sender]) p.approvals++;
        if (p.thresholdAt == 0 && p.approvals >= p.policy.guardianThreshold) {
            if (_active(workflowId) != 0) revert ProposalActive();
            p.thresholdAt = uint64(block.timestamp);
            workflows[workflowId].activeProposalId = proposalId;
        }
        emit RecoveryApproved(workflowId, proposalId, msg.sender);
    }

    /// @dev Every period includes its first second and excludes the one at which it ends.
    function _schedule(Proposal storage p) private view returns (Stage stage, uint64 readyAt, uint64 expiresAt) {
        uint64 approvedAt = _approvedAt(p);
        if (approvedAt == 0) {
            expiresAt = p.proposedAt + p.policy.approvalWindow;
        } else {
            readyAt = approvedAt + p.policy.timelock;
            expiresAt = readyAt + p.policy.executionWindow;
        }

        uint64[] storage ends = epochEnds[p.workflowId];
        if (p.executed) stage = Stage.Executed;
        else if (p.cancelled || (p.epoch < ends.length && ends[p.epoch] < expiresAt)) stage = Stage.Cancelled;
        else if (block.timestamp >= expiresAt) stage = Stage.Expired;
        else if (p.thresholdAt == 0) stage = Stage.Gathering;
        else if (approvedAt == 0 || block.timestamp < approvedAt) stage = Stage.AwaitingOwner;
        else if (block.timestamp < readyAt) stage = Stage.Timelocked;
        else stage = Stage.Ready;
    }

    /// @dev When the timelock starts: in the future while the fallback delay runs, and 0 if nothing will start it.
    function _approvedAt(Proposal storage p) private view returns (uint64) {
        if (p.thresholdAt == 0 || !p.policy.ownerApprovalRequired) return p.thresholdAt;
        if (p.ownerApprovedAt != 0) return p.ownerApprovedAt > p.thresholdAt ? p.ownerApprovedAt : p.thresholdAt;
        return p.policy.ownerFallbackDelay == 0 ? 0 : p.thresholdAt + p.policy.ownerFallbackDelay;
    }
}
