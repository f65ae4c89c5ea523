package main

import (
	"context"
	"math/big"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/ethclient"

	"github.com/anchorlog/anchorlog/arc/anchorer"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

func init() { register(15, "Reading and writing anchors, on a loopback node", benchAnchors) }

func benchAnchors(b *bench) {
	shops := proof.FixedSource{}
	shopOf := func(count int) chain.Address {
		return chain.Address(common.BigToAddress(big.NewInt(1<<40 + int64(count))))
	}
	counts := []int{100, 2000, 20_000}
	for _, count := range counts {
		for i := range count {
			shops[shopOf(count)] = append(shops[shopOf(count)], proof.Anchor{Head: merkle.Head{Size: uint64(i + 1), Root: merkle.Hash{1}}})
		}
	}
	node := must(arctest.Start(arctest.Config{Shops: shops}))
	b.later(func() { node.Close() })
	client := must(ethclient.Dial(node.URL))
	b.later(client.Close)

	anchorAt := crypto.Keccak256([]byte("anchorAt(address,uint256)"))[:4:4]
	for _, count := range counts {
		shop := shopOf(count)
		b.compare(row{
			ours: call("Reading "+thousands(count)+" anchors", func() {
				_, _, err := proof.NewVerifier(node.Reader(), shop).Anchors(b.ctx)
				check(err)
			}),
			beside: call("`ethclient`, a call for each", func() {
				for i := range count {
					input := append(append(anchorAt, common.LeftPadBytes(shop[:], 32)...), common.BigToHash(big.NewInt(int64(i))).Bytes()...)
					must(client.CallContract(b.ctx, ethereum.CallMsg{To: (*common.Address)(&node.Contract), Data: input}, nil))
				}
			}),
			target: 0.5,
		})
	}

	reader := node.Reader()
	wallet := anchorer.NewWallet(reader, anchorer.Key(node.Agent.Key))
	for _, size := range b.sizes(1200, 200_000) {
		in := b.journal(size)
		file := must(chain.Open(b.ctx, b.open(in)))
		var shop chain.Address
		first := call("A first anchor, which hashes all "+thousands(size)+" entries again", func() {
			must(anchorer.New(reader, wallet, shop, unchanging{file}).Anchor(b.ctx))
		})
		first.before = func() { shop = must(node.NewShop()) }
		b.compare(row{ours: first, beside: openssl(in.Path)})

		next := call("An anchor of the last 10 of "+thousands(size)+" entries", first.do)
		next.before = func() {
			first.before()
			tree := file.Tree(b.ctx)
			check(node.Anchor(shop, must(tree.Head(file.Size()-10))))
		}
		b.compare(row{ours: next, beside: call("A bare transaction", func() { check(node.SetAgent(shopOf(100), node.Agent.Address)) })})
	}
}

// unchanging is a store that always holds one journal.
type unchanging struct{ chain.Journal }

func (u unchanging) Snapshot(context.Context) (chain.Journal, error) { return u.Journal, nil }
