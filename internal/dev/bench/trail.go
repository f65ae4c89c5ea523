package main

import (
	"bufio"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/decision/trail"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/internal/trailsample"
)

func init() { register(71, "Trail", benchTrail) }

func benchTrail(b *bench) {
	for _, size := range b.sizes(10_000, 1_000_000) {
		in := b.generated(fmt.Sprint("trail-", size), func() *sample.Journal {
			j := &sample.Journal{Shop: chain.Address{1}}
			for i := range size {
				if j.Add(chain.Draft{Kind: trail.Kind, Body: trailsample.Thought(i)}); (i+1)%(size/100) == 0 {
					j.Anchor(j.Size())
				}
			}
			return j
		})
		journal := must(in.verifier().Open(b.ctx, must(chain.Open(b.ctx, b.open(in)))))
		query := func(q trail.Query) func() {
			return func() {
				for _, err := range trail.Entries(b.ctx, journal, q) {
					check(err)
				}
			}
		}
		of := ", " + thousands(size) + " records"
		for _, ours := range []work{
			call("Query the rejected plans"+of, query(trail.Query{Rejected: true})),
			call("Query one position"+of, query(trail.Query{Position: "arc:morpho"})),
			call("Check the chain of policies"+of, func() { must(trail.CheckPolicies(b.ctx, journal, "")) }),
			call("Replay with a Go function"+of, func() {
				must(trail.Replay(b.ctx, journal, trail.Query{}, trail.Evaluators{trailsample.Version: trailsample.Evaluate}))
			}),
			b.anchorlog("`trail list --rejected`, with its audit and policies"+of, "trail", "list", in.Path, "--rejected", "--rpc-url", b.node(in).URL),
		} {
			b.compare(row{ours: ours, beside: openssl(in.Path)})
		}
	}
	benchTrailImport(b, 10_000)
}

func benchTrailImport(b *bench, size int) {
	path := filepath.Join(b.scratch, "trail.jsonl")
	file := must(os.Create(path))
	lines := bufio.NewWriter(file)
	drafts := make([]chain.Draft, size)
	for i := range drafts {
		line := must(trailsample.Thought(i).MarshalJSON())
		drafts[i] = chain.Draft{Kind: trail.Kind, Invoice: new(fmt.Sprint(i)), Body: json.RawMessage(line)}
		must(lines.Write(append(line, '\n')))
	}
	check(lines.Flush())
	check(file.Close())
	var s *store.Store
	fresh := func() {
		db := must(sql.Open("sqlite", filepath.Join(must(os.MkdirTemp(b.scratch, "")), "trail.db")))
		b.later(func() { db.Close() })
		s = must(store.Open(b.ctx, db, store.SQLite, ""))
	}
	b.compare(row{
		ours:   work{name: "Import into SQLite, " + thousands(size) + " records", before: fresh, do: func() { must(trail.Import(b.ctx, s, b.open(input{Path: path}))) }},
		beside: work{name: "Appending them in one write, unread", before: fresh, do: func() { must(s.Append(b.ctx, drafts...)) }},
	})
}
