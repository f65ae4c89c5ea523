package trail

import (
	"bytes"
	"context"
	"encoding/hex"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof"
)

// A Receipt is what a chain says of a transaction.
type Receipt struct {
	Block     uint64
	Succeeded bool
	From, To  chain.Address
	Logs      []Log
}

// A Log is an event in a Receipt.
type Log struct {
	Address chain.Address
	Topics  [][32]byte
	Data    []byte
}

// Receipts reads one chain. Package arc has an implementation, which suits any EVM chain.
type Receipts interface {
	// Receipt returns nil and no error if the transaction is unknown, or its receipt was pruned.
	Receipt(ctx context.Context, tx [32]byte) (*Receipt, error)
}

// Chains says where transactions are looked up. It comes from the caller: a record can only pick among its names.
type Chains struct {
	// ByName holds each chain under the name that records give it. A record that names none is looked up on all.
	ByName map[string]Receipts

	// SmartAccounts gives the contracts that act for an account. The events of Compass's public code need it: they name
	// the user, who is not a party to the transactions.
	SmartAccounts map[chain.Address][]chain.Address
}

// receiptWorkers is small because public nodes refuse bursts.
const receiptWorkers = 2

// Confirm looks up the transaction of each record that q selects and that says it sent one. It must have succeeded, and
// involve the record's account: as its sender, its recipient, or the source or an argument of a log. A failure is a
// mismatch. A missing receipt, or one with no trace of the account, is unverified. Amounts are not checked.
// The Report is never nil.
func Confirm(ctx context.Context, journal *proof.Journal, q Query, chains Chains) (*Report, error) {
	c := &confirmer{Chains: chains}
	return checkEach(ctx, journal, q, receiptWorkers,
		func(r *parsed) bool { return r.sent },
		func(entry Entry) error { return c.confirm(ctx, entry) })
}

type confirmer struct {
	Chains
	down sync.Map // a chain's name, to its error: a node that has failed is not waited for again on every record
}

func (c *confirmer) confirm(ctx context.Context, entry Entry) error {
	r := entry.record
	tx, err := hex.DecodeString(strings.TrimPrefix(strings.ToLower(r.Tx), "0x"))
	if err != nil || len(tx) != 32 {
		return proof.Unverified.Errorf("no-transaction-hash", "%s: %.80q is not a transaction's hash", entry.name(), r.Tx)
	}
	var account chain.Address
	if err := account.UnmarshalText([]byte(r.Account)); err != nil || account == (chain.Address{}) {
		return proof.Unverified.Errorf("account-not-involved", "%s: its account %.80q is not an address", entry.name(), r.Account)
	}
	names := []string{r.Chain}
	if r.Chain == "" {
		names = slices.Sorted(maps.Keys(c.ByName))
	}
	if len(names) == 0 || c.ByName[names[0]] == nil {
		return proof.Unverified.Errorf("no-chain-node", "%s: no node was given for its chain %.80q", entry.name(), r.Chain)
	}
	missing := proof.Unverified.Errorf("no-receipt", "%s: no receipt for 0x%x: it was never mined, or the node has pruned it", entry.name(), tx)
	for _, name := range names {
		receipt, err := c.receipt(ctx, name, [32]byte(tx))
		if err != nil {
			missing = proof.Unverified.Errorf(proof.Classify(err).Code, "%s: chain %q: %s", entry.name(), name, err.Error())
		} else if receipt != nil {
			return judge(entry, receipt, append([]chain.Address{account}, c.SmartAccounts[account]...))
		}
	}
	return missing
}

func (c *confirmer) receipt(ctx context.Context, name string, tx [32]byte) (*Receipt, error) {
	if err, down := c.down.Load(name); down {
		return nil, err.(error)
	}
	receipt, err := c.ByName[name].Receipt(ctx, tx)
	if err != nil && proof.Classify(err).Code != "nodes-disagree" {
		c.down.Store(name, err)
	}
	return receipt, err
}

// userOperationEvent is the topic of ERC-4337's UserOperationEvent(bytes32 indexed userOpHash, address indexed sender,
// address indexed paymaster, uint256 nonce, bool success, uint256 actualGasCost, uint256 actualGasUsed).
const userOperationEvent = "49628fd1471006c1482da88028e9ce4dbb080b815c9b0344d39e5a8e6ec1419f"

func judge(entry Entry, receipt *Receipt, accounts []chain.Address) error {
	if !receipt.Succeeded {
		return proof.Mismatch.Errorf("transaction-failed", "%s says it was executed, but %s failed in block %d",
			entry.name(), entry.record.Tx, receipt.Block)
	}
	isAccount := func(word [32]byte) bool {
		return [12]byte(word[:]) == [12]byte{} && slices.Contains(accounts, chain.Address(word[12:]))
	}
	involved := slices.Contains(accounts, receipt.From) || slices.Contains(accounts, receipt.To)
	operations, failed := 0, 0
	for _, log := range receipt.Logs {
		involved = involved || slices.Contains(accounts, log.Address) || slices.ContainsFunc(log.Topics, isAccount)
		for word := range slices.Chunk(log.Data, 32) {
			involved = involved || len(word) == 32 && isAccount([32]byte(word))
		}
		if len(log.Topics) == 4 && hex.EncodeToString(log.Topics[0][:]) == userOperationEvent &&
			isAccount(log.Topics[2]) && len(log.Data) == 4*32 {
			operations++
			if bytes.Equal(log.Data[32:64], make([]byte, 32)) {
				failed++
			}
		}
	}
	switch {
	// A smart account's call travels in a bundler's transaction, which succeeds even if the call reverts.
	case failed > 0 && failed == operations:
		return proof.Mismatch.Errorf("transaction-failed", "%s says it was executed, but the account's operation in %s reverted",
			entry.name(), entry.record.Tx)
	case failed > 0:
		return proof.Unverified.Errorf("operation-unclear", "%s: %d of the account's %d operations in %s reverted, and it does not say which is its own",
			entry.name(), failed, operations, entry.record.Tx)
	case !involved:
		return proof.Unverified.Errorf("account-not-involved", "%s: %s succeeded, but has no trace of account %s",
			entry.name(), entry.record.Tx, accounts[0])
	}
	return nil
}
