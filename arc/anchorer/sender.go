package anchorer

import (
	"context"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/internal/abi"
	"github.com/anchorlog/anchorlog/arc/internal/contracts"
	"github.com/anchorlog/anchorlog/arc/internal/rpc"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof"
)

// sendingNode returns the reader's first node, unless the sender is a wallet on another chain. One key deploys to the
// same addresses on every chain, so a call that was checked on one would take effect, unchecked, on the other.
func sendingNode(ctx context.Context, reader *arc.Reader, sender arc.Sender) (*rpc.Node, error) {
	client := (*rpc.Client)(reader)
	read, err := client.ChainID(ctx)
	if err != nil {
		return nil, err
	}
	if wallet, ok := sender.(*Wallet); ok {
		sent, err := (*rpc.Client)(wallet.reader).ChainID(ctx)
		if err != nil {
			return nil, err
		}
		if sent != read {
			return nil, proof.Unverified.Errorf("wrong-chain", "the wallet is on chain %d, and the reader on chain %d", sent, read)
		}
	}
	return client.First(ctx)
}

// sendChecked does for a sender that is not ours what a wallet does itself, as far as that can be done without its nonce.
func (a *Anchorer) sendChecked(ctx context.Context, contract chain.Address, prepare func(context.Context) ([]byte, error)) ([32]byte, error) {
	node, err := (*rpc.Client)(a.reader).First(ctx)
	if err != nil {
		return [32]byte{}, err
	}
	data, err := prepare(ctx)
	if err != nil {
		return [32]byte{}, err
	}
	// Not eth_estimateGas, which a node may refuse to an account that is a contract, or whose gas another pays.
	message := map[string]any{"from": a.sender.Address(), "to": contract, "data": rpc.Bytes(data)}
	if err := node.Call(ctx, new(rpc.Bytes), "eth_call", message, "latest"); err != nil {
		return [32]byte{}, err
	}
	return a.sender.Send(ctx, &contract, data)
}

// sendingError gives a code to the failure of a sender that is not ours.
func sendingError(err error) error {
	if fault := proof.Classify(err); fault.Code != "unclassified" {
		return fault
	}
	return proof.Unverified.Errorf("sending-failed", "sending the transaction: %w", err)
}

func agentOf(ctx context.Context, reader *arc.Reader, shop chain.Address) (chain.Address, error) {
	agents, err := rpc.Agree(ctx, (*rpc.Client)(reader), "the shop's agent", func(ctx context.Context, n *rpc.Node) (chain.Address, error) {
		replies, err := n.Read(ctx, rpc.Read{To: shop, Data: contracts.NewShop().PackAgent()})
		if err != nil {
			return chain.Address{}, err
		}
		result := abi.Decode(replies[0].Data)
		if agent := result.Address(0); result.OK() && !replies[0].Reverted {
			return agent, nil
		}
		return chain.Address{}, n.Unexpected(ctx, shop, "a shop")
	}, func(a, b chain.Address) bool { return a == b })
	if err != nil {
		return chain.Address{}, err
	}
	return agents[0], nil
}
