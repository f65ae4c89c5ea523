// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Shop} from "./Shop.sol";

/// Keeps, for each shop, a list of its journal's heads. The list only grows, and the contract has no owner.
/// It cannot tell whether a root extends the one before: only someone who holds the journal can.
contract JournalAnchor {
    struct Record {
        bytes32 root;
        uint64 size;
        uint64 anchoredAt;
    }

    // arctest writes this layout into its genesis block.
    mapping(address shop => Record[]) private lists;

    event Anchored(address indexed shop, uint256 indexed index, bytes32 root, uint64 size, address agent);

    error NotShopAgent(address shop, address caller);
    error SizeMustGrow(uint64 last, uint64 size);

    function anchor(address shop, bytes32 root, uint64 size) external {
        if (Shop(shop).agent() != msg.sender) revert NotShopAgent(shop, msg.sender);
        Record[] storage list = lists[shop];
        uint256 index = list.length;
        uint64 last = index == 0 ? 0 : list[index - 1].size;
        if (size <= last) revert SizeMustGrow(last, size);
        list.push(Record(root, size, uint64(block.timestamp)));
        emit Anchored(shop, index, root, size, msg.sender);
    }

    function count(address shop) external view returns (uint256) {
        return lists[shop].length;
    }

    /// Reverts unless index is below count(shop).
    function anchorAt(address shop, uint256 index) public view returns (bytes32 root, uint64 size, uint64 anchoredAt) {
        Record storage record = lists[shop][index];
        return (record.root, record.size, record.anchoredAt);
    }

    /// Answers zeros for a shop with no anchors.
    function latest(address shop) external view returns (bytes32 root, uint64 size, uint64 anchoredAt) {
        uint256 length = lists[shop].length;
        if (length > 0) return anchorAt(shop, length - 1);
    }
}
