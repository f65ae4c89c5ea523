// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Workflows} from "./Workflows.sol";

/// @title Commitments to checkpoints, each of which extends its workflow's head
/// @notice Not audited.
abstract contract Checkpoints is Workflows {
    struct Checkpoint {
        bytes32 checkpointHash;
        bytes32 parentHash;
        uint64 parentSequence;
        bytes32 stateHash;
        bytes32 traceHash;
        bytes32 dataURIHash;
        address submitter;
        uint64 timestamp;
    }

    /// @notice Names the formula of the checkpoint hash.
    string public constant profile = "anchorlog-checkpoint-v1";
    uint256 private constant MAX_DATA_URI = 256;

    mapping(uint256 => mapping(uint64 => Checkpoint)) internal checkpoints;
    /// @dev Kept in state as well as in the event: nodes prune logs, and a recovery must still find its objects.
    mapping(uint256 => mapping(uint64 => string)) private dataURIs;

    event CheckpointSubmitted(
        uint256 indexed workflowId,
        uint64 indexed sequence,
        address indexed submitter,
        bytes32 checkpointHash,
        bytes32 parentHash,
        bytes32 stateHash,
        bytes32 traceHash,
        string dataURI
    );

    error NotExecutor();
    error WorkflowPaused();
    error StaleParent();
    error EmptyHash();
    error UnknownCheckpoint();

    /// @notice Sequences start at 1 and are never used again, even after a recovery.
    function submitCheckpoint(
        uint256 workflowId,
        bytes32 parentHash,
        bytes32 stateHash,
        bytes32 traceHash,
        string calldata dataURI
    ) external returns (uint64 sequence) {
        Workflow storage w = _workflow(workflowId);
        if (!executorsOf[workflowId].has[msg.sender]) revert NotExecutor();
        if (w.status == Status.Paused) revert WorkflowPaused();
        if (parentHash != w.headHash) revert StaleParent();
        if (stateHash == 0 || traceHash == 0) revert EmptyHash();
        if (bytes(dataURI).length == 0 || bytes(dataURI).length > MAX_DATA_URI) revert BadURI();

        sequence = ++w.checkpointCount;
        Checkpoint memory c;
        c.parentHash = parentHash;
        c.parentSequence = w.headSequence;
        c.stateHash = stateHash;
        c.traceHash = traceHash;
        c.dataURIHash = keccak256(bytes(dataURI));
        c.submitter = msg.sender;
        c.timestamp = uint64(block.timestamp);
        c.checkpointHash = _hash(workflowId, sequence, c);

        w.headSequence = sequence;
        w.headHash = c.checkpointHash;
        _record(workflowId, sequence, c, dataURI);
    }

    function getCheckpoint(uint256 workflowId, uint64 sequence) public view returns (Checkpoint memory) {
        if (sequence == 0 || sequence > _workflow(workflowId).checkpointCount) revert UnknownCheckpoint();
        return checkpoints[workflowId][sequence];
    }

    /// @notice `count` checkpoints from sequence `first`, with their locators.
    function getCheckpoints(uint256 workflowId, uint64 first, uint64 count)
        external
        view
        returns (Checkpoint[] memory list, string[] memory uris)
    {
        list = new Checkpoint[](count);
        uris = new string[](count);
        for (uint64 i; i < count; i++) {
            list[i] = getCheckpoint(workflowId, first + i);
            uris[i] = dataURIs[workflowId][first + i];
        }
    }

    function _record(uint256 workflowId, uint64 sequence, Checkpoint memory c, string memory dataURI) private {
        checkpoints[workflowId][sequence] = c;
        dataURIs[workflowId][sequence] = dataURI;
        emit CheckpointSubmitted(
            workflowId, sequence, msg.sender, c.checkpointHash, c.parentHash, c.stateHash, c.traceHash, dataURI
        );
    }

    function _hash(uint256 workflowId, uint64 sequence, Checkpoint memory c) private view returns (bytes32) {
        bytes memory place = abi.encode(keccak256(bytes(profile)), block.chainid, address(this), workflowId, sequence);
        bytes memory content =
            abi.encode(c.parentHash, c.parentSequence, c.stateHash, c.traceHash, c.dataURIHash, c.submitter, c.timestamp);
        return keccak256(bytes.concat(place, content));
    }
}
