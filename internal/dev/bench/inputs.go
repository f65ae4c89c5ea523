package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/proof"
)

// An input is a journal's file, with its anchors.
type input struct {
	Path    string
	Shop    chain.Address
	Anchors []proof.Anchor
}

// journal returns a made-up journal with 100 anchors.
func (b *bench) journal(entries int) input {
	return b.generated(fmt.Sprint("journal-", entries), func() *sample.Journal { return sample.New(20270102, entries, 100) })
}

// generated saves the journal that generate makes, unless -dir has it.
func (b *bench) generated(name string, generate func() *sample.Journal) input {
	return b.kept(name, func(in *input) {
		j, file := generate(), must(os.Create(in.Path))
		check(j.Save(file))
		check(file.Close())
		in.Shop, in.Anchors = j.Shop, j.Anchors
	})
}

// resaved returns a copy of a journal, saved in one of the ways of sample.Resaves.
func (b *bench) resaved(from input, way string) input {
	return b.kept(filepath.Base(from.Path)+" "+way, func(in *input) {
		check(os.WriteFile(in.Path, sample.Resaves[way](must(os.ReadFile(from.Path))), 0o600))
		in.Shop, in.Anchors = from.Shop, from.Anchors
	})
}

// referenceJournal returns a journal that the Python reference makes. It needs -reference.
func (b *bench) referenceJournal(entries int, flags ...string) input {
	return b.kept(fmt.Sprint("reference-", entries, flags), func(in *input) {
		folder := filepath.Join(b.scratch, "reference")
		process("", append([]string{"python3", b.reference, "generate", folder, "--entries", fmt.Sprint(entries)}, flags...)...).run()
		process("", "mv", filepath.Join(folder, "journal.json"), in.Path).run()
		var anchors []struct {
			proof.Anchor
			Seconds int64 `json:"anchored_at"`
		}
		check(json.Unmarshal(must(os.ReadFile(filepath.Join(folder, "anchors.json"))), &anchors))
		for _, anchor := range anchors {
			in.Anchors = append(in.Anchors, anchor.Anchor)
		}
		in.Shop = must(chain.Read(b.ctx, b.open(*in))).Shop()
	})
}

func (b *bench) kept(name string, create func(*input)) (in input) {
	path := filepath.Join(b.dir, name)
	if saved, err := os.ReadFile(path + ".input"); err == nil {
		check(json.Unmarshal(saved, &in))
		return in
	}
	in.Path = path
	create(&in)
	check(os.WriteFile(path+".input", must(json.Marshal(in)), 0o600))
	// Writing the file back to disk would take a core from the first row.
	process("", "sync").run()
	return in
}

// open opens the journal's file until the end of the section.
func (b *bench) open(in input) *os.File {
	file := must(os.Open(in.Path))
	b.later(func() { file.Close() })
	return file
}

// verifier reads the anchors from memory.
func (in input) verifier() *proof.Verifier {
	return proof.NewVerifier(proof.FixedSource{in.Shop: in.Anchors}, in.Shop)
}

// node starts a chain that holds the journal's anchors, until the end of the section. It shares
// the machine's cores with what is timed.
func (b *bench) node(in input) *arctest.Chain {
	evm := must(arctest.Start(arctest.Config{Shops: map[chain.Address][]proof.Anchor{in.Shop: in.Anchors}}))
	b.later(func() { evm.Close() })
	return evm
}
