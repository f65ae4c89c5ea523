package anchorer

import (
	"context"

	"github.com/ethereum/go-ethereum/common"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/internal/contracts"
	"github.com/anchorlog/anchorlog/arc/internal/rpc"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof"
)

// DeployShop deploys a shop, whose address names a journal for good. It holds no funds.
// The agent may anchor, and the owner, who never changes, may replace the agent: keep the owner's key offline.
func DeployShop(ctx context.Context, reader *arc.Reader, sender arc.Sender, owner, agent chain.Address) (chain.Address, error) {
	if owner == (chain.Address{}) || agent == (chain.Address{}) {
		return chain.Address{}, proof.Malformed.Errorf("zero-address", "a shop needs an owner and an agent, and the zero address is neither")
	}
	return deploy(ctx, reader, sender, contracts.ShopMetaData.Bin, contracts.NewShop().PackConstructor(common.Address(owner), common.Address(agent)))
}

// DeployRegistry deploys a JournalAnchor, for a chain that has none. One serves every shop. Its address is [arc.Config]'s Contract.
func DeployRegistry(ctx context.Context, reader *arc.Reader, sender arc.Sender) (chain.Address, error) {
	return deploy(ctx, reader, sender, contracts.JournalAnchorMetaData.Bin, nil)
}

// DeployVerifier deploys a DecisionVerifier that reads from a JournalAnchor. Its address is [arc.Config]'s Verifier.
func DeployVerifier(ctx context.Context, reader *arc.Reader, sender arc.Sender, registry chain.Address) (chain.Address, error) {
	return deploy(ctx, reader, sender, contracts.DecisionVerifierMetaData.Bin, contracts.NewDecisionVerifier().PackConstructor(common.Address(registry)))
}

// SetAgent has the owner of a shop from [DeployShop] replace its agent. The zero address stops all anchoring.
func SetAgent(ctx context.Context, owner arc.Sender, shop, agent chain.Address) error {
	_, err := owner.Send(ctx, &shop, contracts.NewShop().PackSetAgent(common.Address(agent)))
	return err
}

func deploy(ctx context.Context, reader *arc.Reader, sender arc.Sender, bytecode string, arguments []byte) (address chain.Address, err error) {
	node, err := (*rpc.Client)(reader).First(ctx)
	if err != nil {
		return address, err
	}
	tx, err := sender.Send(ctx, nil, append(common.FromHex(bytecode), arguments...))
	if err != nil {
		return address, err
	}
	err = node.CatchUp(ctx, func() error {
		receipt, err := node.Receipt(ctx, tx)
		switch {
		case err != nil:
			return err
		case receipt == nil:
			return node.Lagging("it has no receipt")
		case receipt.Created == nil || !receipt.Succeeded():
			return node.BadAnswer("a receipt that names no new contract")
		}
		address = *receipt.Created
		return nil
	})
	if err != nil {
		return address, proof.Unverified.Errorf("not-read-back", "transaction %s was sent, but its contract's address cannot be read back: %w", rpc.Hash(tx), err)
	}
	return address, nil
}
