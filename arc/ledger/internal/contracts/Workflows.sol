// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

/// @title Workflows and the roles in them
/// @notice Not audited.
abstract contract Workflows {
    enum Status {
        Active,
        Paused
    }

    /// @dev Times are in seconds.
    struct Policy {
        uint8 guardianThreshold;
        bool ownerApprovalRequired;
        uint32 ownerFallbackDelay; // 0: the owner's approval is never waived
        uint32 timelock;
        uint32 approvalWindow;
        uint32 executionWindow;
    }

    struct Workflow {
        address owner;
        address pendingOwner;
        Status status;
        Policy policy;
        uint64 checkpointCount;
        uint64 headSequence;
        bytes32 headHash;
        uint256 activeProposalId;
        string metadataURI;
    }

    struct Members {
        address[] list;
        mapping(address => bool) has;
    }

    uint256 private constant MAX_MEMBERS = 32;
    uint256 private constant MAX_METADATA_URI = 1024;

    uint256 public workflowCount;
    mapping(uint256 => Workflow) internal workflows;
    mapping(uint256 => Members) internal executorsOf;
    mapping(uint256 => Members) internal guardiansOf;
    /// @dev When each past epoch ended. A proposal lives within one, so approvals never outlast those who gave them.
    mapping(uint256 => uint64[]) internal epochEnds;

    event WorkflowRegistered(uint256 indexed workflowId, address indexed owner, string metadataURI);
    event ExecutorsSet(uint256 indexed workflowId, address[] executors);
    event GuardiansSet(uint256 indexed workflowId, address[] guardians, Policy policy);
    event StatusSet(uint256 indexed workflowId, Status status, address indexed by);
    event OwnershipOffered(uint256 indexed workflowId, address indexed to);
    event OwnershipAccepted(uint256 indexed workflowId, address indexed from, address indexed to);

    error UnknownWorkflow();
    error NotOwner();
    error NotPendingOwner();
    error NotOwnerOrGuardian();
    error BadMembers();
    error BadPolicy();
    error BadURI();

    modifier onlyOwner(uint256 workflowId) {
        if (msg.sender != _workflow(workflowId).owner) revert NotOwner();
        _;
    }

    modifier onlyOwnerOrGuardian(uint256 workflowId) {
        if (msg.sender != _workflow(workflowId).owner && !guardiansOf[workflowId].has[msg.sender]) {
            revert NotOwnerOrGuardian();
        }
        _;
    }

    /// @notice The caller becomes the owner, which does not make it an executor. Ids start at 1.
    function registerWorkflow(
        address[] calldata executors,
        address[] calldata guardians,
        Policy calldata policy,
        string calldata metadataURI
    ) external returns (uint256 workflowId) {
        if (bytes(metadataURI).length > MAX_METADATA_URI) revert BadURI();
        workflowId = ++workflowCount;
        workflows[workflowId].owner = msg.sender;
        workflows[workflowId].metadataURI = metadataURI;
        emit WorkflowRegistered(workflowId, msg.sender, metadataURI);
        _setExecutors(workflowId, executors);
        _setGuardians(workflowId, guardians, policy);
    }

    function setExecutors(uint256 workflowId, address[] calldata executors) external onlyOwner(workflowId) {
        _setExecutors(workflowId, executors);
    }

    /// @notice Cancels every open proposal.
    function setGuardians(uint256 workflowId, address[] calldata guardians, Policy calldata policy)
        external
        onlyOwner(workflowId)
    {
        _cancelProposals(workflowId);
        _setGuardians(workflowId, guardians, policy);
    }

    /// @notice One guardian is enough to stop an agent. Only the owner or a recovery starts it again.
    function pause(uint256 workflowId) external onlyOwnerOrGuardian(workflowId) {
        _setStatus(workflowId, Status.Paused);
    }

    function unpause(uint256 workflowId) external onlyOwner(workflowId) {
        _setStatus(workflowId, Status.Active);
    }

    /// @notice Nothing changes until `to` accepts. The zero address withdraws the offer.
    function transferOwnership(uint256 workflowId, address to) external onlyOwner(workflowId) {
        workflows[workflowId].pendingOwner = to;
        emit OwnershipOffered(workflowId, to);
    }

    /// @notice Cancels every open proposal.
    function acceptOwnership(uint256 workflowId) external {
        Workflow storage w = _workflow(workflowId);
        if (msg.sender != w.pendingOwner) revert NotPendingOwner();
        emit OwnershipAccepted(workflowId, w.owner, msg.sender);
        w.owner = msg.sender;
        delete w.pendingOwner;
        _cancelProposals(workflowId);
    }

    function getExecutors(uint256 workflowId) external view returns (address[] memory) {
        _workflow(workflowId);
        return executorsOf[workflowId].list;
    }

    function getGuardians(uint256 workflowId) external view returns (address[] memory) {
        _workflow(workflowId);
        return guardiansOf[workflowId].list;
    }

    function _workflow(uint256 workflowId) internal view returns (Workflow storage w) {
        w = workflows[workflowId];
        if (w.owner == address(0)) revert UnknownWorkflow();
    }

    function _cancelProposals(uint256 workflowId) internal {
        epochEnds[workflowId].push(uint64(block.timestamp));
    }

    function _setStatus(uint256 workflowId, Status status) internal {
        if (workflows[workflowId].status == status) return;
        workflows[workflowId].status = status;
        emit StatusSet(workflowId, status, msg.sender);
    }

    function _setExecutors(uint256 workflowId, address[] memory executors) internal {
        if (executors.length == 0) revert BadMembers();
        _replace(executorsOf[workflowId], executors);
        emit ExecutorsSet(workflowId, executors);
    }

    function _checkMembers(address[] memory list) internal pure {
        if (list.length > MAX_MEMBERS) revert BadMembers();
        for (uint256 i; i < list.length; i++) {
            if (list[i] == address(0)) revert BadMembers();
            for (uint256 j; j < i; j++) {
                if (list[i] == list[j]) revert BadMembers();
            }
        }
    }

    function _setGuardians(uint256 workflowId, address[] calldata guardians, Policy calldata policy) private {
        bool reachable = policy.guardianThreshold <= guardians.length;
        bool ignoresGuardians = policy.guardianThreshold == 0 && guardians.length > 0;
        if (!reachable || ignoresGuardians || policy.approvalWindow == 0 || policy.executionWindow == 0) {
            revert BadPolicy();
        }
        _replace(guardiansOf[workflowId], guardians);
        workflows[workflowId].policy = policy;
        emit GuardiansSet(workflowId, guardians, policy);
    }

    function _replace(Members storage members, address[] memory list) private {
        _checkMembers(list);
        for (uint256 i; i < members.list.length; i++) {
            delete members.has[members.list[i]];
        }
        for (uint256 i; i < list.length; i++) {
            members.has[list[i]] = true;
        }
        members.list = list;
    }
}
