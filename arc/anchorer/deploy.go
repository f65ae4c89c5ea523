package anchorer

import (
	"cmp"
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

// DeployJournalAnchor deploys a JournalAnchor, for a chain that has none. One serves every shop. Its address is [arc.Config]'s Contract.
func DeployJournalAnchor(ctx context.Context, reader *arc.Reader, sender arc.Sender) (chain.Address, error) {
	return deploy(ctx, reader, sender, contracts.JournalAnchorMetaData.Bin, nil)
}

// DeployVerifier deploys a DecisionVerifier that reads from a JournalAnchor. Its address is [arc.Config]'s Verifier.
func DeployVerifier(ctx context.Context, reader *arc.Reader, sender arc.Sender, journalAnchor chain.Address) (chain.Address, error) {
	node, err := (*rpc.Client)(reader).First(ctx)
	if err != nil {
		return chain.Address{}, err
	}
	var missing error
	if err := node.CatchUp(ctx, func() error {
		missing = node.RequireCode(ctx, journalAnchor, "a JournalAnchor")
		if missing != nil && proof.Classify(missing).Code == "no-contract" { // it may be seconds old
			return node.Lagging("it has no contract at %s", journalAnchor)
		}
		return missing
	}); err != nil {
		return chain.Address{}, cmp.Or(missing, err)
	}
	return deploy(ctx, reader, sender, contracts.DecisionVerifierMetaData.Bin, contracts.NewDecisionVerifier().PackConstructor(common.Address(journalAnchor)))
}

// SetAgent has the owner of a shop from [DeployShop] replace its agent, and returns once it has read the new one back.
// The zero address stops all anchoring.
func SetAgent(ctx context.Context, reader *arc.Reader, owner arc.Sender, shop, agent chain.Address) error {
	node, err := sendingNode(ctx, reader, owner)
	if err != nil {
		return err
	}
	if _, err := agentOf(ctx, reader, shop); err != nil {
		return err
	}
	tx, err := owner.Send(ctx, &shop, contracts.NewShop().PackSetAgent(common.Address(agent)))
	if err != nil {
		return sendingError(err)
	}
	err = node.CatchUp(ctx, func() error {
		now, err := agentOf(ctx, reader, shop)
		if err == nil && now != agent {
			return node.Lagging("the shop's agent is %s", now)
		}
		return err
	})
	if err != nil {
		return proof.Unverified.Errorf("not-read-back", "transaction %s was sent, but the new agent cannot be read back: %w", rpc.Hash(tx), err)
	}
	return nil
}

func deploy(ctx context.Context, reader *arc.Reader, sender arc.Sender, bytecode string, arguments []byte) (address chain.Address, err error) {
	node, err := sendingNode(ctx, reader, sender)
	if err != nil {
		return address, err
	}
	tx, err := sender.Send(ctx, nil, append(common.FromHex(bytecode), arguments...))
	if err != nil {
		return address, sendingError(err)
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
