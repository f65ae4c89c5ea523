package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/anchorer"
	"github.com/anchorlog/anchorlog/chain"
)

func init() { register(newDeployCommand) }

type deployFlags struct {
	node         chainFlags
	wallet       walletFlags
	owner, agent string
	withVerifier bool
}

func newDeployCommand() *cobra.Command {
	var f deployFlags
	cmd := &cobra.Command{
		Use:   "deploy",
		Short: "Deploy a shop, under whose address a journal is anchored",
		Long: `Deploy a shop: the contract under whose address a journal is anchored. It holds no funds.

Its agent may anchor. Its owner may replace the agent, and never changes, so name an owner whose key
stays offline. On a chain other than Arc, unless --contract names one, this first deploys the anchor
contract and its DecisionVerifier. Every run deploys a new shop.

` + walletHelp,
		Example: "  anchorlog deploy --network testnet --keystore agent.json --owner $OWNER",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	f.node.addNode(cmd)
	f.wallet.add(cmd)
	addJSONFlag(cmd)
	cmd.Flags().StringVar(&f.node.contract, "contract", "", "the `address` of an anchor contract to use (default embco's on Arc, else a new one)")
	cmd.Flags().StringVar(&f.owner, "owner", "", "the owner's `address` (default the key's)")
	cmd.Flags().StringVar(&f.agent, "agent", "", "the agent's `address` (default the key's)")
	cmd.Flags().BoolVar(&f.withVerifier, "with-verifier", false, "deploy a DecisionVerifier even though the anchor contract exists; embco's may refuse shops that it did not make")
	return cmd
}

func (f *deployFlags) run(cmd *cobra.Command) error {
	var owner, agent chain.Address
	reader, err := f.node.reader()
	if err == nil && cmd.Flags().Changed("owner") { // an empty shell variable must not make the hot key the owner for good
		owner, err = parseAddress("--owner", f.owner)
	}
	if err == nil && cmd.Flags().Changed("agent") {
		agent, err = parseAddress("--agent", f.agent)
	}
	if err != nil {
		return err
	}
	wallet, err := f.wallet.wallet(cmd, reader)
	if err != nil {
		return err
	}
	owner, agent = cmp.Or(owner, wallet.Address()), cmp.Or(agent, wallet.Address())
	out := newOutput(cmd)
	return out.finish(f.deploy(cmd.Context(), out, reader, wallet, owner, agent), "the shop is deployed; give its address to whoever will check your journal")
}

// deploy reports each contract as it comes, so that a failure loses no address that was paid for.
func (f *deployFlags) deploy(ctx context.Context, out *output, reader *arc.Reader, wallet arc.Sender, owner, agent chain.Address) error {
	network, err := reader.Network(ctx)
	if err != nil {
		return err
	}
	show := func(field, label string, address chain.Address) {
		out.fields[field] = address
		out.printf("%-17s %s\n", label, address)
	}
	out.fields["chain_id"] = network.ChainID
	out.printf("%-17s %d\n", "Chain", network.ChainID)

	newRegistry := network.Contract == chain.Address{}
	if newRegistry {
		network.Contract, err = anchorer.DeployJournalAnchor(ctx, reader, wallet)
	} else {
		_, err = reader.Tip(ctx, owner) // a shop is of no use without the anchor contract
	}
	if err != nil {
		return err
	}
	show("contract", "Anchor contract", network.Contract)
	if newRegistry || f.withVerifier {
		if network.Verifier, err = anchorer.DeployVerifier(ctx, reader, wallet, network.Contract); err != nil {
			return err
		}
	}
	if network.Verifier != (chain.Address{}) {
		show("verifier", "DecisionVerifier", network.Verifier)
	}
	shop, err := anchorer.DeployShop(ctx, reader, wallet, owner, agent)
	if err != nil {
		return err
	}
	show("shop", "Shop", shop)
	show("owner", "Owner", owner)
	show("agent", "Agent", agent)
	if newRegistry {
		out.printf("\nOn this chain, pass --contract %s to every command.\n", network.Contract)
	}
	if owner == agent {
		out.printf("\nThe agent is also the owner: if its key leaks, nobody can take the shop back. --owner names another.\n")
	}
	return nil
}
