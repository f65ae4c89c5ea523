// Package arctest runs a stand-in for Arc inside the process, for tests and examples: go-ethereum's EVM and JSON-RPC
// server on loopback, with our contracts at Arc's addresses. Like Arc, it mines each transaction at once and finally.
//
// Tests call [New] and programs [Start]. Then [Chain.NewShop] and [Chain.Anchor] write to the chain, and
// anything that takes a node's URL reads from [Chain.URL].
package arctest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/eth"
	"github.com/ethereum/go-ethereum/eth/ethconfig"
	"github.com/ethereum/go-ethereum/eth/filters"
	"github.com/ethereum/go-ethereum/ethclient"
	"github.com/ethereum/go-ethereum/node"
	"github.com/ethereum/go-ethereum/p2p"
	"github.com/ethereum/go-ethereum/rpc"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof"
)

// Config shapes a chain. The zero value is Arc's testnet with no shops, starting now.
type Config struct {
	// ChainID defaults to the testnet's. The mainnet's puts the contracts at the mainnet's addresses.
	ChainID uint64
	// NoMulticall leaves Multicall3 out, as some chains do.
	NoMulticall bool
	// Shops exist from the first block, at these addresses and with these anchors, however many: for fixtures.
	// Their owner and agent are the chain's. An anchor with no Time gets that of the first block.
	Shops map[chain.Address][]proof.Anchor
	// Time is that of the first block. The chain's clock runs on from there.
	Time time.Time
	// Listen is the server's address. The default is a free port on 127.0.0.1.
	Listen string
}

// Chain is a running chain. Its methods are safe for concurrent use.
type Chain struct {
	URL      string        // of the JSON-RPC server, which pages of any origin may call
	ChainID  uint64        // as the server reports it
	Contract chain.Address // JournalAnchor
	Verifier chain.Address // DecisionVerifier
	Owner    Account       // of the shops that the chain makes
	Agent    Account       // of the same, until SetAgent replaces it

	stack  *node.Node
	eth    *eth.Ethereum
	rpc    *rpc.Server
	http   *http.Server
	client *ethclient.Client
	close  func() error

	sending sync.Mutex // held from reading a nonce to using it
	mining  sync.Mutex
	skew    time.Duration // of the chain's clock from the machine's; guarded by mining
}

// TB is the part of [testing.TB] that [New] needs.
type TB interface {
	Helper()
	Cleanup(func())
	Fatal(...any)
}

// New starts a chain that stops when the test ends.
func New(t TB, config Config) *Chain {
	t.Helper()
	c, err := Start(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	return c
}

// Start starts a chain, which the caller must close. It keeps nothing on disk.
func Start(config Config) (*Chain, error) {
	network := arc.Testnet()
	if config.ChainID == arc.Mainnet().ChainID {
		network = arc.Mainnet()
	}
	c := &Chain{
		ChainID:  cmp.Or(config.ChainID, network.ChainID),
		Contract: network.Contract,
		Verifier: network.Verifier,
		Owner:    namedAccount("owner"),
		Agent:    namedAccount("agent"),
		rpc:      rpc.NewServer(),
	}
	if config.Time.IsZero() {
		config.Time = time.Now()
	}
	c.skew = time.Until(config.Time)
	listener, err := net.Listen("tcp", cmp.Or(config.Listen, "127.0.0.1:0"))
	if err != nil {
		return nil, fmt.Errorf("arctest: %w", err)
	}
	if err := c.startNode(config); err != nil {
		listener.Close()
		return nil, fmt.Errorf("arctest: %w", err)
	}
	c.URL = "http://" + listener.Addr().String()
	c.client = ethclient.NewClient(rpc.DialInProc(c.rpc))
	c.http = &http.Server{
		Handler:           node.NewHTTPHandlerStack(c.rpc, []string{"*"}, []string{"*"}, nil, true),
		ReadHeaderTimeout: time.Minute,
	}
	go c.http.Serve(listener) //nolint:errcheck // it ends when Close closes the listener
	c.close = sync.OnceValue(func() error {
		err := c.http.Close()
		c.client.Close()
		c.rpc.Stop()
		c.mining.Lock()
		defer c.mining.Unlock()
		return errors.Join(err, c.stack.Close())
	})
	return c, nil
}

func (c *Chain) startNode(config Config) (err error) {
	settings := ethconfig.Defaults
	if settings.Genesis, err = c.genesis(config); err != nil {
		return err
	}
	settings.SyncMode = ethconfig.FullSync
	settings.TxPool.NoLocals = true
	settings.LogNoHistory = true // logs are searched without an index, which would lag behind the head
	settings.RPCGasCap = 30_000_000
	// Gas alone bounds a call or a block. By default the clock does too, which a busy machine runs down.
	settings.RPCEVMTimeout, settings.Miner.Recommit = 0, time.Hour
	settings.TrieCleanCache, settings.SnapshotCache = 16, 16
	if c.stack, err = node.New(&node.Config{P2P: p2p.Config{NoDiscovery: true, NoDial: true}}); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			c.stack.Close()
		}
	}()
	if c.eth, err = eth.New(c.stack, &settings); err != nil {
		return err
	}
	for _, api := range append(c.eth.APIs(),
		rpc.API{Namespace: "eth", Service: filters.NewFilterAPI(filters.NewFilterSystem(c.eth.APIBackend, filters.Config{}))},
		rpc.API{Namespace: "eth", Service: instantMining{c}},
	) {
		if api.Namespace != "eth" && api.Namespace != "txpool" { // admin and debug can write files
			continue
		}
		if err := c.rpc.RegisterName(api.Namespace, api.Service); err != nil {
			return err
		}
	}
	if err := c.stack.Start(); err != nil {
		return err
	}
	return c.awaitIndex()
}

// awaitIndex mines a first block and waits for the index of transactions to reach it.
// Until then the node answers a request for an unknown receipt with an error instead of null.
func (c *Chain) awaitIndex() error {
	if err := c.Mine(1); err != nil {
		return err
	}
	for !c.eth.BlockChain().TxIndexDone() {
		time.Sleep(time.Millisecond)
	}
	return nil
}

// Close stops the chain.
func (c *Chain) Close() error { return c.close() }

// Reader returns a new reader of this chain's anchors.
func (c *Chain) Reader() *arc.Reader {
	reader, err := arc.Dial(c.Config(), c.URL)
	if err != nil {
		panic(err) // the URL is our own
	}
	return reader
}

// Config names this chain and its contracts, for [arc.Dial].
func (c *Chain) Config() arc.Config {
	return arc.Config{ChainID: c.ChainID, Contract: c.Contract, Verifier: c.Verifier}
}

// Client returns go-ethereum's client of this chain. Close closes it.
func (c *Chain) Client() *ethclient.Client { return c.client }

var background = context.Background()
