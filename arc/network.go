package arc

import "github.com/anchorlog/anchorlog/chain"

// Network is a chain and the contracts in use on it. For a chain other than Arc's, Name, Node and Explorer are empty.
type Network struct {
	Name     string // "testnet" or "mainnet"
	ChainID  uint64
	Node     string        // the public node's URL
	Explorer string        // the block explorer's URL
	Contract chain.Address // JournalAnchor
	Verifier chain.Address // DecisionVerifier
}

// Testnet returns Arc's test network, with embco's contracts.
func Testnet() Network {
	return Network{
		Name: "testnet", ChainID: 5042002, Node: "https://rpc.testnet.arc.io", Explorer: "https://explorer.testnet.arc.io",
		Contract: address("0x4385a2F8acda166F3FE3B3825F6950BA7dAc2582"),
		Verifier: address("0x2e23aFE44fe10378F9957030bf3B0d31998dddde"),
	}
}

// Mainnet returns Arc's main network, with embco's contracts.
func Mainnet() Network {
	return Network{
		Name: "mainnet", ChainID: 5042, Node: "https://rpc.mainnet.arc.io", Explorer: "https://explorer.arc.io",
		Contract: address("0x4d8efEc867e9F46c05E8359e81dEC6C7D13c95A8"),
		Verifier: address("0x69e31Af302Ee222204AA78099D39a2956F5C95d6"),
	}
}

// Config requires this network's chain id, and names its contracts.
func (n Network) Config() Config {
	return Config{ChainID: n.ChainID, Contract: n.Contract, Verifier: n.Verifier}
}

// VerifierURL returns the explorer's form for calling DecisionVerifier, or "" if either is unknown.
func (n Network) VerifierURL() string {
	if n.Explorer == "" || n.Verifier == (chain.Address{}) {
		return ""
	}
	return n.Explorer + "/address/" + n.Verifier.String() + "?tab=read_contract"
}

func networkOf(chainID uint64) Network {
	for _, n := range []Network{Testnet(), Mainnet()} {
		if n.ChainID == chainID {
			return n
		}
	}
	return Network{ChainID: chainID}
}

func address(literal string) chain.Address {
	a, err := chain.ParseAddress(literal)
	if err != nil {
		panic(err)
	}
	return a
}
