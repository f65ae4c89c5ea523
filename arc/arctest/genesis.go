package arctest

import (
	"maps"
	"math/big"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/core/vm/runtime"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/params"

	"github.com/anchorlog/anchorlog/arc/internal/contracts"
	"github.com/anchorlog/anchorlog/arc/internal/rpc"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof"
)

var (
	registry  = contracts.NewJournalAnchor()
	shops     = contracts.NewPayingShop()
	multicall = contracts.NewMulticall()

	// batcher is a second Multicall, there on every chain, that stands in as a shop's agent to anchor many heads at once.
	batcher = common.BytesToAddress([]byte("arctest batcher"))
	// bank pays for all that the chain hands out.
	bank = namedAccount("bank")
	// funds is a billion USDC, the balance of each account and shop.
	funds = new(big.Int).Mul(big.NewInt(1e9), big.NewInt(params.Ether))
)

func (c *Chain) genesis(config Config) (*core.Genesis, error) {
	alloc := core.SystemContractAllocs()
	alloc[common.Address(bank.Address)] = types.Account{Balance: new(big.Int).Mul(funds, funds)}
	alloc[common.Address(c.Owner.Address)] = types.Account{Balance: funds}
	alloc[common.Address(c.Agent.Address)] = types.Account{Balance: funds}

	var failure error
	construct := func(bin string, arguments []byte) []byte {
		code, _, _, err := runtime.Create(append(common.FromHex(bin), arguments...), nil)
		if err != nil {
			failure = err
		}
		return code
	}
	alloc[batcher] = types.Account{Code: construct(contracts.MulticallMetaData.Bin, nil)}
	if !config.NoMulticall {
		alloc[common.Address(rpc.Multicall3)] = alloc[batcher]
	}
	alloc[common.Address(c.Verifier)] = types.Account{
		Code: construct(contracts.DecisionVerifierMetaData.Bin, contracts.NewDecisionVerifier().PackConstructor(common.Address(c.Contract))),
	}
	shopCode := construct(contracts.PayingShopMetaData.Bin, c.shopArguments())
	lists := map[common.Hash]common.Hash{}
	for shop, anchors := range config.Shops {
		alloc[common.Address(shop)] = types.Account{Code: shopCode, Balance: funds, Storage: map[common.Hash]common.Hash{
			word(0): common.BytesToHash(c.Owner.Address[:]),
			word(1): common.BytesToHash(c.Agent.Address[:]),
			word(2): word(uint64(config.Time.Unix())),
		}}
		maps.Copy(lists, listStorage(shop, anchors, config.Time))
	}
	alloc[common.Address(c.Contract)] = types.Account{Code: construct(contracts.JournalAnchorMetaData.Bin, nil), Storage: lists}

	rules := *params.AllDevChainProtocolChanges
	rules.ChainID = new(big.Int).SetUint64(c.ChainID)
	rules.BogotaTime = nil // a fork that Arc lacks, under which gas triples
	return &core.Genesis{
		Config:    &rules,
		Timestamp: uint64(config.Time.Unix()),
		GasLimit:  60_000_000,
		BaseFee:   big.NewInt(20 * params.GWei),
		Alloc:     alloc,
	}, failure
}

// listStorage lays a shop's anchors out as Solidity does for JournalAnchor's one mapping.
func listStorage(shop chain.Address, anchors []proof.Anchor, fallback time.Time) map[common.Hash]common.Hash {
	length := crypto.Keccak256Hash(slices.Concat(common.LeftPadBytes(shop[:], 32), make([]byte, 32)))
	storage := map[common.Hash]common.Hash{length: word(uint64(len(anchors)))}
	slot, one := crypto.Keccak256Hash(length[:]).Big(), big.NewInt(1)
	for _, anchor := range anchors {
		if anchor.Time.IsZero() {
			anchor.Time = fallback
		}
		storage[common.BigToHash(slot)] = common.Hash(anchor.Root)
		slot.Add(slot, one)
		storage[common.BigToHash(slot)] = common.BytesToHash(slices.Concat(word(uint64(anchor.Time.Unix())).Bytes()[24:], word(anchor.Size).Bytes()[24:]))
		slot.Add(slot, one)
	}
	return storage
}

func word(n uint64) common.Hash { return common.BigToHash(new(big.Int).SetUint64(n)) }
