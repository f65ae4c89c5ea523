package arctest

import (
	"crypto/ecdsa"
	"encoding/hex"
	"fmt"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/params"

	"github.com/anchorlog/anchorlog/arc/internal/contracts"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
)

// Account is a wallet on the test chain. The keys of a chain's Owner and Agent are the same on every run,
// so anyone knows them: never send them real funds.
type Account struct {
	Address chain.Address
	Key     *ecdsa.PrivateKey
}

// KeyHex returns the private key as 64 hex digits.
func (a Account) KeyHex() string { return hex.EncodeToString(crypto.FromECDSA(a.Key)) }

func accountOf(key *ecdsa.PrivateKey) Account {
	return Account{chain.Address(crypto.PubkeyToAddress(key.PublicKey)), key}
}

func namedAccount(name string) Account {
	return accountOf(crypto.ToECDSAUnsafe(crypto.Keccak256([]byte("arctest " + name))))
}

// NewAccount returns a new wallet that holds a billion USDC.
func (c *Chain) NewAccount() (Account, error) {
	key, err := crypto.GenerateKey()
	if err != nil {
		return Account{}, err
	}
	account := accountOf(key)
	return account, c.Fund(account.Address)
}

// Fund gives an address a billion USDC.
func (c *Chain) Fund(address chain.Address) error {
	_, err := c.send(bank, (*common.Address)(&address), funds, nil)
	return err
}

// NewShop deploys a shop of the chain's Owner and Agent, which holds a billion USDC to pay from.
func (c *Chain) NewShop() (chain.Address, error) {
	receipt, err := c.send(bank, nil, funds, append(common.FromHex(contracts.PayingShopMetaData.Bin), c.shopArguments()...))
	if err != nil {
		return chain.Address{}, err
	}
	return chain.Address(receipt.ContractAddress), nil
}

func (c *Chain) shopArguments() []byte {
	return shops.PackConstructor(common.Address(c.Owner.Address), common.Address(c.Agent.Address))
}

// SetAgent has the chain's Owner replace a shop's agent.
func (c *Chain) SetAgent(shop, agent chain.Address) error {
	_, err := c.Send(c.Owner, shop, shops.PackSetAgent(common.Address(agent)))
	return err
}

// Anchor anchors heads for a shop of the chain's Owner, in order. Like the contract, it requires only that
// their sizes grow. One head is sent by the chain's Agent; several go hundreds to a block, whoever the agent is.
func (c *Chain) Anchor(shop chain.Address, heads ...merkle.Head) error {
	requests := make([]contracts.MulticallRequest, len(heads))
	for i, head := range heads {
		requests[i] = contracts.MulticallRequest{Target: common.Address(c.Contract), CallData: registry.PackAnchor(common.Address(shop), head.Root, head.Size)}
	}
	if len(heads) == 1 {
		_, err := c.Send(c.Agent, c.Contract, requests[0].CallData)
		return err
	}
	agent, err := c.client.CallContract(background, ethereum.CallMsg{To: (*common.Address)(&shop), Data: shops.PackAgent()}, nil)
	if err == nil {
		err = c.SetAgent(shop, chain.Address(batcher))
	}
	if err != nil {
		return err
	}
	for some := range slices.Chunk(requests, 240) { // a transaction's gas pays for about 260
		if _, err = c.Send(bank, chain.Address(batcher), multicall.PackAggregate3(some)); err != nil {
			break
		}
	}
	if restoring := c.SetAgent(shop, chain.Address(common.BytesToAddress(agent))); err == nil {
		err = restoring
	}
	return err
}

// Pay has a shop's agent or owner pay an invoice. The amount is in millionths of a USDC.
func (c *Chain) Pay(by Account, shop chain.Address, invoiceRef [32]byte, payee chain.Address, amount uint64) (*types.Receipt, error) {
	return c.Send(by, shop, shops.PackPay(invoiceRef, common.Address(payee), new(big.Int).SetUint64(amount)))
}

// Deploy creates a contract from its bytecode, followed by its constructor's arguments.
func (c *Chain) Deploy(from Account, code []byte) (chain.Address, error) {
	receipt, err := c.send(from, nil, nil, code)
	if err != nil {
		return chain.Address{}, err
	}
	return chain.Address(receipt.ContractAddress), nil
}

// Send mines one call. One that reverts is mined too: its receipt comes with an error, which wraps the node's reason.
func (c *Chain) Send(from Account, to chain.Address, data []byte) (*types.Receipt, error) {
	return c.send(from, (*common.Address)(&to), nil, data)
}

func (c *Chain) send(from Account, to *common.Address, value *big.Int, data []byte) (*types.Receipt, error) {
	c.sending.Lock()
	defer c.sending.Unlock()
	nonce, err := c.client.PendingNonceAt(background, common.Address(from.Address))
	if err != nil {
		return nil, err
	}
	tx, err := types.SignNewTx(from.Key, types.LatestSignerForChainID(new(big.Int).SetUint64(c.ChainID)), &types.DynamicFeeTx{
		Nonce: nonce, To: to, Value: value, Data: data,
		Gas: params.MaxTxGas, GasTipCap: big.NewInt(2 * params.GWei), GasFeeCap: big.NewInt(60 * params.GWei),
	})
	if err != nil {
		return nil, err
	}
	if err := c.client.SendTransaction(background, tx); err != nil {
		return nil, fmt.Errorf("arctest: sending: %w", err)
	}
	receipt, err := c.client.TransactionReceipt(background, tx.Hash())
	if err != nil {
		return nil, fmt.Errorf("arctest: the transaction was not mined: %w", err)
	}
	if receipt.Status == types.ReceiptStatusSuccessful {
		return receipt, nil
	}
	call := ethereum.CallMsg{From: common.Address(from.Address), To: to, Value: value, Data: data}
	if _, err = c.client.CallContract(background, call, nil); err != nil {
		return receipt, fmt.Errorf("arctest: the transaction failed: %w", err)
	}
	return receipt, fmt.Errorf("arctest: transaction %s failed", tx.Hash())
}
