// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {JournalAnchor} from "./JournalAnchor.sol";

/// Checks that a MANIFEST entry is under the first anchor that covers it, and reads its summary out.
/// It has no owner and no state. It sees neither the entries that the MANIFEST lists nor who stands behind the shop.
contract DecisionVerifier {
    struct Evidence {
        address shop;
        uint256 anchor; // from 0
        uint256 index; // of the MANIFEST in the journal, from 0
        bytes32[] path;
        bytes text; // what the entry's hash covers
    }

    struct Finding {
        bool verified;
        string answer;
        address shop;
        address owner;
        string invoice;
        string decision;
        string reason;
        string amount;
        string supplier;
        string payment;
        string paymentTx;
        string decidedAt;
        uint256 records;
        uint64 anchoredAt;
    }

    /// A place in a text. Once a read fails, ok stays false.
    struct Cursor {
        bytes text;
        uint256 place;
        bool ok;
    }

    JournalAnchor public immutable journalAnchor;

    constructor(JournalAnchor registry) {
        journalAnchor = registry;
    }

    /// proof is the ABI encoding of one Evidence. A refusal sets only answer and shop.
    function verify(bytes calldata proof) external view returns (Finding memory finding) {
        Evidence memory e = abi.decode(proof, (Evidence));
        if (e.anchor >= journalAnchor.count(e.shop)) return refusal(e, "Refused: the shop has no such anchor");
        (bytes32 root, uint64 size, uint64 anchoredAt) = journalAnchor.anchorAt(e.shop, e.anchor);
        if (!included(e, size, root)) return refusal(e, "Refused: the anchor does not hold this text");
        if (e.anchor > 0) {
            // Otherwise an agent could rewrite an entry and anchor the rewrite.
            (, uint64 covered,) = journalAnchor.anchorAt(e.shop, e.anchor - 1);
            if (covered > e.index) return refusal(e, "Refused: an earlier anchor covers this entry");
        }
        if (!readManifest(e.text, finding)) return refusal(e, "Refused: not a MANIFEST that this contract can read");
        finding.verified = true;
        finding.answer = "Accepted: the anchor holds this text";
        finding.shop = e.shop;
        // A shop needs only agent() to anchor, so it may name no owner.
        (bool answered, bytes memory owner) = e.shop.staticcall(abi.encodeWithSignature("owner()"));
        if (answered && owner.length == 32) finding.owner = address(uint160(uint256(bytes32(owner))));
        finding.anchoredAt = anchoredAt;
    }

    function refusal(Evidence memory e, string memory why) private pure returns (Finding memory finding) {
        finding.answer = why;
        finding.shop = e.shop;
    }

    /// Climbs from the leaf to the root of an RFC 9162 tree. The last node of a level may have no sibling.
    function included(Evidence memory e, uint256 size, bytes32 root) private pure returns (bool) {
        if (e.index >= size) return false;
        bytes32 node = sha256(bytes.concat(hex"00", sha256(e.text)));
        uint256 used;
        uint256 position = e.index;
        for (uint256 last = size - 1; last > 0; last >>= 1) {
            bool onRight = position & 1 == 1;
            if (onRight || position < last) {
                if (used == e.path.length) return false;
                bytes32 sibling = e.path[used++];
                node = sha256(onRight ? bytes.concat(hex"01", sibling, node) : bytes.concat(hex"01", node, sibling));
            }
            position >>= 1;
        }
        return used == e.path.length && node == root;
    }

    /// Accepts one spelling only. The body is JSON inside a JSON string, so its quotes are escaped.
    function readManifest(bytes memory text, Finding memory finding) private pure returns (bool) {
        Cursor memory c = Cursor(text, 0, true);
        if (unhex(c, field(c, "embco-journal-v1\n")).length != 32) return false;
        finding.decidedAt = string(field(c, '\n{"at":"'));
        finding.amount = string(field(c, '","body":"{\\"amount\\":\\"'));
        finding.decision = string(field(c, '\\",\\"choice\\":\\"'));
        expect(c, '\\",\\"entries\\":[');
        while (c.ok && !skip(c, "]")) {
            if (finding.records++ > 0) expect(c, ",");
            if (unhex(c, field(c, '\\"')).length != 32) return false;
            expect(c, '\\"');
        }
        finding.payment = string(field(c, ',\\"payment\\":\\"'));
        finding.reason = string(unhex(c, field(c, '\\",\\"reason_hex\\":\\"')));
        field(c, '\\",\\"session\\":\\"');
        finding.supplier = string(unhex(c, field(c, '\\",\\"supplier_hex\\":\\"')));
        finding.paymentTx = string(field(c, '\\",\\"tx\\":\\"'));
        finding.invoice = string(field(c, '\\"}","invoice":"'));
        expect(c, '","kind":"MANIFEST","run":null}');
        return c.ok && c.place == text.length;
    }

    /// Reads what follows label, up to the next quote, backslash or control character.
    function field(Cursor memory c, bytes memory label) private pure returns (bytes memory value) {
        expect(c, label);
        if (!c.ok) return value;
        bytes memory text = c.text;
        uint256 start = c.place;
        uint256 end = start;
        for (; end < text.length; ++end) {
            bytes1 char = text[end];
            if (char < 0x20 || char == '"' || char == "\\") break;
        }
        value = new bytes(end - start);
        for (uint256 i; i < value.length; ++i) value[i] = text[start + i];
        c.place = end;
    }

    function expect(Cursor memory c, bytes memory literal) private pure {
        if (!skip(c, literal)) c.ok = false;
    }

    function skip(Cursor memory c, bytes memory literal) private pure returns (bool) {
        if (c.text.length - c.place < literal.length) return false;
        for (uint256 i; i < literal.length; ++i) {
            if (c.text[c.place + i] != literal[i]) return false;
        }
        c.place += literal.length;
        return true;
    }

    function unhex(Cursor memory c, bytes memory digits) private pure returns (bytes memory value) {
        if (digits.length % 2 == 1) c.ok = false;
        value = new bytes(digits.length / 2);
        for (uint256 i; i < value.length; ++i) {
            value[i] = bytes1((nibble(c, digits[2 * i]) << 4) | nibble(c, digits[2 * i + 1]));
        }
    }

    function nibble(Cursor memory c, bytes1 digit) private pure returns (uint8) {
        if (digit >= "0" && digit <= "9") return uint8(digit) - 48;
        if (digit >= "a" && digit <= "f") return uint8(digit) - 87;
        c.ok = false;
        return 0;
    }
}
