// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

/// The part of Multicall3's interface that our readers call, for the test chain.
contract Multicall {
    struct Request {
        address target;
        bool allowFailure;
        bytes callData;
    }

    struct Reply {
        bool success;
        bytes returnData;
    }

    error RequestFailed(uint256 position, bytes reason);

    function aggregate3(Request[] calldata requests) external payable returns (Reply[] memory replies) {
        replies = new Reply[](requests.length);
        for (uint256 i; i < requests.length; ++i) {
            (bool success, bytes memory data) = requests[i].target.call(requests[i].callData);
            if (!success && !requests[i].allowFailure) revert RequestFailed(i, data);
            replies[i] = Reply(success, data);
        }
    }

    function getBlockNumber() external view returns (uint256) {
        return block.number;
    }

    function getCurrentBlockTimestamp() external view returns (uint256) {
        return block.timestamp;
    }

    function getChainId() external view returns (uint256) {
        return block.chainid;
    }
}
