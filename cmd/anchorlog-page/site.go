package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/page/view"
)

// siteFlags say what the site trusts. The environment says nothing, because all of this is published.
type siteFlags struct {
	network, contract, verifier string
	chainID                     uint64
	nodes                       []string
	publishURL                  bool
}

func (f *siteFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.network, "network", "", "Arc's `testnet` (the default) or mainnet")
	flags.Uint64Var(&f.chainID, "chain-id", 0, "the `id` of another chain, which also needs --rpc-url and --contract")
	flags.StringArrayVar(&f.nodes, "rpc-url", nil, "the node's `URL`, or a path on the site's own host; repeat it, and all must agree (default Arc's public node)")
	flags.BoolVar(&f.publishURL, "publish-url", false, "allow an --rpc-url with a path or a query, which every visitor can read")
	flags.StringVar(&f.contract, "contract", "", "the anchor contract's `address` (default embco's, on Arc)")
	flags.StringVar(&f.verifier, "verifier", "", "DecisionVerifier's `address` (default embco's, with embco's anchor contract)")
}

func (f *siteFlags) site() (view.Site, error) {
	network, err := f.chosenNetwork()
	if err != nil {
		return view.Site{}, err
	}
	contract, err := address("--contract", f.contract, network.Contract)
	if err != nil {
		return view.Site{}, err
	}
	if contract != network.Contract { // embco's DecisionVerifier reads only embco's anchors
		network.Contract, network.Verifier = contract, chain.Address{}
	}
	if network.Verifier, err = address("--verifier", f.verifier, network.Verifier); err != nil {
		return view.Site{}, err
	}
	site := view.Site{
		Network: "Arc " + network.Name, ChainID: network.ChainID, Nodes: []string{network.Node},
		Contract: network.Contract, Verifier: network.Verifier, VerifierURL: network.VerifierURL(),
	}
	if network.Name == "" {
		site.Network = fmt.Sprint("chain ", network.ChainID)
		if f.nodes == nil || f.contract == "" {
			return site, errors.New("a chain other than Arc needs --rpc-url and --contract")
		}
	}
	if f.nodes != nil {
		site.Nodes, err = f.publicNodes()
	}
	return site, err
}

func (f *siteFlags) chosenNetwork() (arc.Network, error) {
	if f.network != "" && f.chainID != 0 {
		return arc.Network{}, errors.New("give --network or --chain-id, not both")
	}
	for _, n := range []arc.Network{arc.Testnet(), arc.Mainnet()} {
		if f.chainID == n.ChainID || f.chainID == 0 && cmp.Or(f.network, "testnet") == n.Name {
			return n, nil
		}
	}
	if f.chainID == 0 {
		return arc.Network{}, errors.New("--network is testnet or mainnet")
	}
	return arc.Network{ChainID: f.chainID}, nil
}

func (f *siteFlags) publicNodes() (nodes []string, err error) {
	for _, text := range f.nodes {
		u, err := view.ParseNode(strings.TrimSpace(text))
		if err != nil {
			return nil, fmt.Errorf("--rpc-url: %w", err)
		}
		if mayHoldKey := u.RawQuery != "" || u.Fragment != "" || u.Host != "" && len(u.Path) > 1; mayHoldKey && !f.publishURL {
			return nil, errors.New("--rpc-url has a path or a query, where API keys live, and every visitor of the site could read it: if it holds no secret, add --publish-url")
		}
		nodes = append(nodes, u.String())
	}
	return nodes, nil
}

func address(flag, text string, otherwise chain.Address) (chain.Address, error) {
	if text == "" {
		return otherwise, nil
	}
	a, err := chain.ParseAddress(text)
	if err == nil && a == (chain.Address{}) {
		err = errors.New("the zero address names nothing")
	}
	if err != nil {
		return a, fmt.Errorf("%s: %w", flag, err)
	}
	return a, nil
}
