// Package ledgertest makes long workflows on a test chain, for tests and benchmarks.
package ledgertest

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"

	"github.com/anchorlog/anchorlog/arc/anchorer"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/arc/ledger"
	"github.com/anchorlog/anchorlog/chain"
)

const submit = `[{"type": "function", "name": "submitCheckpoint", "inputs": [
	{"type": "uint256"}, {"type": "bytes32"}, {"type": "bytes32"}, {"type": "bytes32"}, {"type": "string"}]}]`

// Lineage deploys a ledger with a workflow of n checkpoints, whose objects do not exist.
func Lineage(ctx context.Context, evm *arctest.Chain, n int) (ledger.Config, error) {
	wallet := anchorer.NewWallet(evm.Reader(), anchorer.Key(evm.Owner.Key))
	contract, err := ledger.Deploy(ctx, evm.Reader(), wallet)
	if err != nil {
		return ledger.Config{}, err
	}
	roles := ledger.Roles{Executors: []chain.Address{evm.Agent.Address}, Policy: ledger.Policy{ApprovalWindow: time.Hour, ExecutionWindow: time.Hour}}
	owner, err := ledger.Register(ctx, evm.Reader(), wallet, contract, roles, "")
	if err != nil {
		return ledger.Config{}, err
	}
	calls, err := abi.JSON(strings.NewReader(submit))
	if err != nil {
		return ledger.Config{}, err
	}
	var head [32]byte
	for i := range n {
		input, err := calls.Pack("submitCheckpoint", common.Big1, head, [32]byte{1}, [32]byte{2}, fmt.Sprintf("ipfs://b%058d", i))
		if err != nil {
			return ledger.Config{}, err
		}
		receipt, err := evm.Send(evm.Agent, contract, input)
		if err != nil {
			return ledger.Config{}, err
		}
		head = [32]byte(receipt.Logs[0].Data)
	}
	return owner.Config(), nil
}
