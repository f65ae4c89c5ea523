package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof"
)

// chainFlags are the flags of every command that reads the chain. They are kept as text, because
// the flag library's errors would quote a secret that was typed in the wrong place.
type chainFlags struct {
	rpcURLs                 []string
	network, contract, shop string
	dialled                 *arc.Reader
}

// add adds all the flags, and --json.
func (f *chainFlags) add(cmd *cobra.Command) {
	f.addNode(cmd)
	cmd.Flags().StringVar(&f.contract, "contract", "", "the anchor contract's `address` (default embco's, on Arc)")
	cmd.Flags().StringVar(&f.shop, "shop", "", "the `address` of the shop that you expect; get it from the business, not from the file")
	addJSONFlag(cmd)
}

// addNode adds only --rpc-url and --network.
func (f *chainFlags) addNode(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.rpcURLs, "rpc-url", nil,
		"the node's `URL`; repeat it, and all must agree (default $ARC_TESTNET_RPC_URL, or $ARC_MAINNET_RPC_URL on mainnet)")
	cmd.Flags().StringVar(&f.network, "network", "", "`testnet` or mainnet: requires that chain, and uses its public node if no URL is given")
	_ = cmd.RegisterFlagCompletionFunc("network", cobra.FixedCompletions([]string{"testnet", "mainnet"}, cobra.ShellCompDirectiveNoFileComp))
}

// nodes returns what the flags and the environment say of the chain. It contacts nothing.
func (f *chainFlags) nodes() (config arc.Config, urls []string, err error) {
	var network arc.Network
	variable := "ARC_TESTNET_RPC_URL"
	switch f.network {
	case "":
	case "testnet":
		network = arc.Testnet()
	case "mainnet":
		network, variable = arc.Mainnet(), "ARC_MAINNET_RPC_URL"
	default:
		return config, nil, usageError("--network is testnet or mainnet")
	}
	config.ChainID = network.ChainID
	if f.contract != "" {
		if config.Contract, err = parseAddress("--contract", f.contract); err != nil {
			return config, nil, err
		}
	}
	switch fromEnvironment := strings.TrimSpace(os.Getenv(variable)); {
	case len(f.rpcURLs) > 0:
		return config, f.rpcURLs, nil
	case fromEnvironment != "":
		return config, []string{fromEnvironment}, nil
	case network.Node != "":
		return config, []string{network.Node}, nil
	}
	return config, nil, usageError("name a node with --rpc-url, or use Arc's public one with --network testnet or mainnet")
}

// reader contacts no node until it is used.
func (f *chainFlags) reader() (*arc.Reader, error) {
	if f.dialled != nil {
		return f.dialled, nil
	}
	config, urls, err := f.nodes()
	if err != nil {
		return nil, err
	}
	if f.dialled, err = arc.Dial(config, urls...); err != nil {
		return nil, usageError("%v", err)
	}
	return f.dialled, nil
}

// pinnedShop returns --shop, if it was given.
func (f *chainFlags) pinnedShop() (shop chain.Address, pinned bool, err error) {
	if f.shop == "" {
		return shop, false, nil
	}
	shop, err = parseAddress("--shop", f.shop)
	return shop, true, err
}

// check finds wrong flags before a long file is read.
func (f *chainFlags) check() error {
	_, _, shopErr := f.pinnedShop()
	_, readerErr := f.reader()
	return proof.Worst(shopErr, readerErr)
}

// verifier expects --shop or, without it, the shop that the file names; the report then says so.
func (f *chainFlags) verifier(out *output, fileShop chain.Address) (*proof.Verifier, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	shop, pinned, _ := f.pinnedShop()
	if !pinned {
		shop = fileShop
		out.caveat = "This holds for the shop that the file names, " + shop.String() + "; pass --shop to require the one that you expect."
	}
	out.fields["shop"], out.fields["shop_pinned"] = shop, pinned
	return proof.NewVerifier(f.dialled, shop), nil
}

// parseAddress reads the value of a flag.
func parseAddress(flag, text string) (chain.Address, error) {
	address, err := chain.ParseAddress(text)
	if err != nil {
		return address, usageError("%s: %v", flag, err)
	}
	if address == (chain.Address{}) {
		return address, usageError("%s: the zero address names nothing", flag)
	}
	return address, nil
}
