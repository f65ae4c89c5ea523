package arctest

import (
	"context"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/miner"
)

// instantMining replaces the node's eth_sendRawTransaction.
type instantMining struct{ chain *Chain }

func (m instantMining) SendRawTransaction(ctx context.Context, raw hexutil.Bytes) (common.Hash, error) {
	tx := new(types.Transaction)
	if err := tx.UnmarshalBinary(raw); err != nil {
		return common.Hash{}, err
	}
	m.chain.mining.Lock()
	defer m.chain.mining.Unlock()
	if err := m.chain.eth.APIBackend.SendTx(ctx, tx); err != nil {
		return common.Hash{}, err
	}
	return tx.Hash(), m.chain.mine()
}

// mine adds one block, with whatever waits in the pool. The caller holds c.mining.
func (c *Chain) mine() error {
	pool, blocks := c.eth.TxPool(), c.eth.BlockChain()
	if err := pool.Sync(); err != nil {
		return err
	}
	parent := blocks.CurrentBlock()
	block, _, err := c.eth.Miner().BuildTestingPayload(&miner.BuildPayloadArgs{
		Parent:      parent.Hash(),
		Timestamp:   max(parent.Time+1, uint64(time.Now().Add(c.skew).Unix())),
		Withdrawals: types.Withdrawals{},
		BeaconRoot:  &common.Hash{},
	}, nil, false, nil)
	if err != nil {
		return err
	}
	if _, err := blocks.InsertChain(types.Blocks{block}); err != nil {
		return err
	}
	blocks.SetFinalized(block.Header())
	blocks.SetSafe(block.Header())
	return pool.Sync()
}

// Mine adds n blocks. Unlike Arc's, each is at least a second later than the one before.
func (c *Chain) Mine(n int) error {
	c.mining.Lock()
	defer c.mining.Unlock()
	for range n {
		if err := c.mine(); err != nil {
			return err
		}
	}
	return nil
}

// Head returns the newest block's number and time.
func (c *Chain) Head() (block uint64, at time.Time) {
	head := c.eth.BlockChain().CurrentBlock()
	return head.Number.Uint64(), time.Unix(int64(head.Time), 0).UTC()
}

// Advance mines a block that is d later than the newest one, and lets the clock run on from there.
func (c *Chain) Advance(d time.Duration) error {
	c.mining.Lock()
	defer c.mining.Unlock()
	_, at := c.Head()
	c.skew = time.Until(at.Add(d))
	return c.mine()
}

// SetMinTip makes a transaction that tips less than wei for each unit of gas wait in the pool, as on a busy chain.
// What the chain itself sends tips 2 gwei.
func (c *Chain) SetMinTip(wei uint64) error {
	return c.eth.Miner().SetGasTip(new(big.Int).SetUint64(wei))
}
