package main

import (
	"encoding/binary"
	"math/rand/v2"
	"runtime"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/gowebpki/jcs"
	peerproof "github.com/transparency-dev/merkle/proof"
	"github.com/transparency-dev/merkle/rfc6962"
	"github.com/transparency-dev/merkle/testonly"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/merkle"
)

func init() {
	register(20, "Merkle tree of 1,000,000 leaves, and canonical JSON", func(b *bench) {
		benchTree(b)
		benchCanonical(b)
	})
}

func benchTree(b *bench) {
	const size, proofs = 1_000_000, 50_000
	data, leaves := make([][]byte, size), make([]merkle.Hash, size)
	for i := range leaves {
		data[i] = binary.BigEndian.AppendUint64(make([]byte, 24), uint64(i))
		leaves[i] = merkle.LeafHash(data[i])
	}
	var tree merkle.Tree
	build := func() {
		tree = merkle.Tree{}
		tree.AppendData(data...)
	}
	theirBuild := call("`tlog`", func() {
		stored, found := make([]tlog.Hash, 0, tlog.StoredHashCount(size)), make([]tlog.Hash, 0, 64)
		reader := tlog.HashReaderFunc(func(indexes []int64) ([]tlog.Hash, error) {
			found = found[:0]
			for _, i := range indexes {
				found = append(found, stored[i])
			}
			return found, nil
		})
		for i, leaf := range data {
			stored = append(stored, must(tlog.StoredHashes(int64(i), leaf, reader))...)
		}
	})
	b.compare(row{ours: call("Building, a leaf", build), beside: theirBuild, target: 1.0 / 3, per: size})
	cores := runtime.GOMAXPROCS(1)
	b.compare(row{ours: call("The same on one core", build), beside: theirBuild, target: 1 / 1.5, per: size})
	runtime.GOMAXPROCS(cores)

	peer := testonly.New(rfc6962.DefaultHasher)
	for i := range leaves {
		peer.Append(leaves[i][:])
	}
	random := rand.New(rand.NewPCG(1, 2))
	indexes := make([]uint64, proofs)
	for i := range indexes {
		indexes[i] = random.Uint64N(size)
	}
	each := func(name string, do func(i int, index uint64)) work {
		return call(name, func() {
			for i, index := range indexes {
				do(i, index)
			}
		})
	}
	b.compare(row{
		ours:   each("Making a proof", func(_ int, index uint64) { must(tree.ProveInclusion(index, size)) }),
		beside: each("`transparency-dev/merkle`", func(_ int, index uint64) { must(peer.InclusionProof(index, size)) }),
		target: 1 / 2.5, per: proofs,
	})

	head, paths, peerPaths, tlogPaths := must(tree.Head(size)), make([][]merkle.Hash, proofs), make([][][]byte, proofs), make([][]tlog.Hash, proofs)
	for i, index := range indexes {
		paths[i] = must(tree.ProveInclusion(index, size))
		for j := range paths[i] {
			peerPaths[i], tlogPaths[i] = append(peerPaths[i], paths[i][j][:]), append(tlogPaths[i], tlog.Hash(paths[i][j]))
		}
	}
	checking := each("Checking a proof", func(i int, index uint64) { check(merkle.CheckInclusion(head, index, leaves[index], paths[i])) })
	b.compare(row{ours: checking, target: 0.5, per: proofs, beside: each("`transparency-dev/merkle`", func(i int, index uint64) {
		check(peerproof.VerifyInclusion(rfc6962.DefaultHasher, index, size, leaves[index][:], peerPaths[i], head.Root[:]))
	})})
	b.compare(row{ours: checking, target: 1, per: proofs, beside: each("`tlog`", func(i int, index uint64) {
		check(tlog.CheckRecord(tlogPaths[i], size, tlog.Hash(head.Root), int64(index), tlog.Hash(leaves[index])))
	})})
}

func benchCanonical(b *bench) {
	var bodies [][]byte
	for _, entry := range sample.New(5, 10_000, 1).Records {
		bodies = append(bodies, sample.Resaves["one line"]([]byte(entry.Body)))
	}
	each := func(name string, do func(body []byte) ([]byte, error)) work {
		return call(name, func() {
			for _, body := range bodies {
				must(do(body))
			}
		})
	}
	b.compare(row{
		ours:   each("Canonical JSON, an entry's body", func(body []byte) ([]byte, error) { return chain.Canonical(jsontext.Value(body)) }),
		beside: each("`gowebpki/jcs`", jcs.Transform),
		target: 1.0 / 3, per: len(bodies),
	})
}
