// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

/// A journal's identity on the chain: an owner who never changes, and the agent who may anchor. It holds no funds.
contract Shop {
    // arctest writes this layout into its genesis block, so none of these is immutable.
    address public owner;
    address public agent;
    uint256 public startedAt;

    event AgentChanged(address indexed agent);

    error NotOwner(address caller);
    error NoOwner();

    constructor(address shopOwner, address firstAgent) {
        if (shopOwner == address(0)) revert NoOwner();
        owner = shopOwner;
        agent = firstAgent;
        startedAt = block.timestamp;
        emit AgentChanged(firstAgent);
    }

    /// Replaces the agent. The zero address stops all anchoring until another is set.
    function setAgent(address next) external {
        if (msg.sender != owner) revert NotOwner(msg.sender);
        agent = next;
        emit AgentChanged(next);
    }
}

/// A shop that pays invoices from its balance of Arc's native USDC. It sets no limit on the agent, so it is for tests.
contract PayingShop is Shop {
    /// Amounts have USDC's 6 decimals, and the native balance has 18.
    uint256 private constant NATIVE_PER_UNIT = 1e12;

    mapping(bytes32 invoiceRef => bool) public paid;

    event Paid(bytes32 indexed invoiceRef, address indexed payee, uint256 amount, address indexed by);

    error NotPayer(address caller);
    error AlreadyPaid(bytes32 invoiceRef);
    error TransferFailed(address payee, uint256 amount);

    constructor(address shopOwner, address firstAgent) payable Shop(shopOwner, firstAgent) {}

    receive() external payable {}

    function pay(bytes32 invoiceRef, address payee, uint256 amount) external {
        if (msg.sender != agent && msg.sender != owner) revert NotPayer(msg.sender);
        if (paid[invoiceRef]) revert AlreadyPaid(invoiceRef);
        paid[invoiceRef] = true;
        emit Paid(invoiceRef, payee, amount, msg.sender);
        (bool sent,) = payee.call{value: amount * NATIVE_PER_UNIT}("");
        if (!sent) revert TransferFailed(payee, amount);
    }
}
