package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/proof/witness"
)

func init() { register(40, "Diff and witness", benchDiff) }

func benchDiff(b *bench) {
	for _, size := range b.sizes(20_000, 200_000) {
		b.diffRows(size)
		b.witnessRows(b.journal(size), thousands(size)+" entries and 100 anchors")
	}
	b.witnessRows(b.generated("witness-anchors", func() *sample.Journal { return sample.New(1, 20_000, 2_000) }), "20,000 entries and 2,000 anchors")
}

func (b *bench) diffRows(size int) {
	copyOf := func(name string, alter func(*sample.Journal)) input {
		return b.generated(fmt.Sprint("diff-", size, "-", name), func() *sample.Journal {
			j := sample.New(20270102, size, 100)
			alter(j)
			j.Rehash()
			return j
		})
	}
	whole := b.journal(size)
	older := copyOf("older", func(j *sample.Journal) { j.Records = j.Records[:size*9/10] })
	edited := copyOf("edited", func(j *sample.Journal) {
		j.Records[0].Body += " "
		j.Records = slices.Delete(j.Records, size-10, size-9)
	})
	shuffled := copyOf("shuffled", func(j *sample.Journal) {
		rand.New(rand.NewPCG(1, 2)).Shuffle(size, func(x, y int) { j.Records[x], j.Records[y] = j.Records[y], j.Records[x] })
	})

	hashBoth := func(a, b input) work {
		return process("`openssl dgst` of both", "openssl", "dgst", "-sha256", a.Path, b.Path)
	}
	of := ", " + thousands(size) + " entries"
	b.compare(row{ours: b.anchorlog("`diff`, a tenth appended"+of, "diff", older.Path, whole.Path), beside: hashBoth(older, whole)})
	for _, c := range []struct {
		name string
		in   input
	}{{"edits at both ends", edited}, {"all shuffled", shuffled}} {
		b.compare(row{beside: hashBoth(whole, c.in), ours: call("Read and `chain.Diff`, "+c.name+of, func() {
			changes := 0
			for _, err := range chain.Diff(b.ctx, must(chain.Read(b.ctx, b.open(whole))), must(chain.Read(b.ctx, b.open(c.in)))) {
				check(err)
				changes++
			}
			if changes < 2 {
				check(errors.New("the diff missed the changes"))
			}
		})})
	}
}

func (b *bench) witnessRows(in input, of string) {
	node, record := b.node(in).URL, filepath.Join(b.scratch, "witness-"+filepath.Base(in.Path))
	b.compare(row{
		ours:   b.anchorlog("`witness --journal`, "+of, "witness", "--shop", in.Shop.String(), "--journal", in.Path, "--state", record, "--rpc-url", node),
		beside: b.anchorlog("`audit`", "audit", in.Path, "--rpc-url", node),
	})
	w := witness.Witness{Path: record + "-first", ChainID: 1, Contract: chain.Address{1}}
	b.compare(row{beside: openssl(in.Path), ours: call("Read and `Witness.Check`, saving a new record, "+of, func() {
		must(w.Check(b.ctx, in.verifier(), must(chain.Read(b.ctx, b.open(in)))))
		check(os.Remove(w.Path))
	})})
}
