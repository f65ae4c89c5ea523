package main

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/internal/storetest"
	"github.com/anchorlog/anchorlog/proof"
)

func init() { register(50, "Store", benchStore) }

// A backend makes empty databases of one kind. Plain inserts get the same durability as the store.
type backend struct {
	name  string
	fresh func() (db *sql.DB, dialect store.Dialect)
}

// benchStore has rows for PostgreSQL if ANCHORLOG_TEST_POSTGRES names a database.
func benchStore(b *bench) {
	entries := sample.New(1, 10_000, 1).Records[:10_000]
	backends := []backend{b.sqlite("SQLite", "WAL"), b.sqlite("SQLite with a rollback journal", "DELETE")}
	if source := os.Getenv(storetest.PostgresEnv); source != "" {
		backends = append(backends, b.postgres(source))
	}
	for _, backend := range backends {
		b.appendRows(backend, entries)
	}
	b.pipeRow(entries)
	if sizes := b.sizes(10_000, 200_000, 1_000_000); len(sizes) > 1 {
		b.proofRows(sizes[0], sizes[len(sizes)-1])
	}
}

func (b *bench) sqlite(name, mode string) backend {
	return backend{name, func() (*sql.DB, store.Dialect) {
		path := filepath.Join(must(os.MkdirTemp(b.scratch, "")), "journal.db")
		db := must(sql.Open("sqlite", path+"?_synchronous=EXTRA&_journal_mode="+mode))
		db.SetMaxOpenConns(1)                  // the fastest way to queue SQLite's writers
		must(db.Exec("CREATE TABLE used (x)")) // so that the store keeps the mode
		return db, store.SQLite
	}}
}

func (b *bench) postgres(source string) backend {
	admin := must(sql.Open("pgx", source))
	b.later(func() { admin.Close() })
	return backend{"PostgreSQL", func() (*sql.DB, store.Dialect) {
		schema := fmt.Sprint("bench_", time.Now().UnixNano())
		must(admin.Exec("CREATE SCHEMA " + schema))
		b.later(func() { must(admin.Exec("DROP SCHEMA " + schema + " CASCADE")) })
		address := must(url.Parse(source))
		query := address.Query()
		query.Set("search_path", schema)
		address.RawQuery = query.Encode()
		db := must(sql.Open("pgx", address.String()))
		db.SetMaxIdleConns(16)
		return db, store.Postgres
	}}
}

func draftsOf(entries []chain.Entry) []chain.Draft {
	drafts := make([]chain.Draft, len(entries))
	for i, e := range entries {
		drafts[i] = chain.Draft{Kind: e.Kind, Run: e.Run, Invoice: e.Invoice, Body: json.RawMessage(e.Body)}
	}
	return drafts
}

// appendRows gives times for one entry. The plain table has no index, trigger or tree, and its rows come hashed.
func (b *bench) appendRows(backend backend, entries []chain.Entry) {
	ours, dialect := backend.fresh()
	defer ours.Close()
	journal, drafts := must(store.Open(b.ctx, ours, dialect, "")), draftsOf(entries)
	plain, _ := backend.fresh()
	defer plain.Close()
	id := map[store.Dialect]string{store.SQLite: "INTEGER PRIMARY KEY AUTOINCREMENT", store.Postgres: "BIGSERIAL PRIMARY KEY"}[dialect]
	must(plain.Exec("CREATE TABLE entries (id " + id + ", kind TEXT NOT NULL, run BIGINT, invoice TEXT, " +
		"at TEXT NOT NULL, body TEXT NOT NULL, entry_hash TEXT NOT NULL)"))
	insert := must(plain.Prepare("INSERT INTO entries (kind, run, invoice, at, body, entry_hash) VALUES ($1, $2, $3, $4, $5, $6)"))
	exec := func(insert *sql.Stmt, e chain.Entry) {
		must(insert.Exec(e.Kind, e.Run, e.Invoice, e.At, e.Body, e.Hash.String()))
	}

	const singles, batch = 1024, 1000
	appends := func(name string, writers int) work {
		return call(backend.name+": "+name, share(writers, singles, func(i int) { must(journal.Append(b.ctx, drafts[i])) }))
	}
	commits := func(name string, writers int) work {
		return call(name, share(writers, singles, func(i int) { exec(insert, entries[i]) }))
	}
	b.compare(row{per: singles, ours: appends("one writer", 1), beside: commits("`INSERT`, a commit each", 1)})
	b.compare(row{per: singles, ours: appends("16 writers", 16), beside: commits("`INSERT`, a commit each", 1), target: 0.25})
	if dialect == store.Postgres {
		b.compare(row{per: singles, ours: appends("16 writers", 16), beside: commits("`INSERT` from 16 connections, in no order", 16)})
	}
	b.compare(row{
		per: len(entries), target: 1.5,
		ours: call(backend.name+": batches of 1,000", func() {
			for part := range slices.Chunk(drafts, batch) {
				must(journal.Append(b.ctx, part...))
			}
		}),
		beside: call("`INSERT`, 1,000 to a commit", func() {
			for part := range slices.Chunk(entries, batch) {
				tx := must(plain.Begin())
				insert := tx.Stmt(insert)
				for _, e := range part {
					exec(insert, e)
				}
				check(tx.Commit())
			}
		}),
	})
}

// share has some goroutines do count jobs between them.
func share(goroutines, count int, job func(int)) func() {
	return func() {
		var next atomic.Int64
		var group sync.WaitGroup
		for range goroutines {
			group.Go(func() {
				for i := int(next.Add(1)); i <= count; i = int(next.Add(1)) {
					job(i - 1)
				}
			})
		}
		group.Wait()
	}
}

func (b *bench) pipeRow(entries []chain.Entry) {
	var lines []byte
	for _, e := range entries {
		line := map[string]any{"kind": e.Kind, "run": e.Run, "invoice": e.Invoice, "body": json.RawMessage(e.Body)}
		lines = append(append(lines, must(json.Marshal(line))...), '\n')
	}
	path := filepath.Join(b.scratch, "lines.jsonl")
	check(os.WriteFile(path, lines, 0o600))
	b.compare(row{per: len(entries), ours: b.anchorlog("`append`, a line", "append", path, "--db", path+".db")})
}

// stored returns a made-up journal with 100 anchors, in an SQLite file.
func (b *bench) stored(size int) input {
	return b.kept(fmt.Sprint("store-", size), func(in *input) {
		check(os.RemoveAll(in.Path))
		db := must(sql.Open("sqlite", in.Path))
		defer db.Close()
		j, s := sample.New(20270102, size, 100), must(store.Open(b.ctx, db, store.SQLite, ""))
		for part := range slices.Chunk(j.Records, 10_000) {
			drafts := draftsOf(part)
			for i, e := range part {
				drafts[i].At = must(time.Parse(time.RFC3339, e.At))
			}
			must(s.Append(b.ctx, drafts...))
		}
		in.Shop, in.Anchors = j.Shop, j.Anchors
	})
}

// proofRows time all from opening the file on, with each of the 100 anchors compared.
func (b *bench) proofRows(small, large int) {
	opening := func(name string, size int, prove func(*proof.Journal)) work {
		in := b.stored(size)
		return call(name, func() {
			db := must(sql.Open("sqlite", in.Path))
			defer db.Close()
			s := must(store.OpenReadOnly(b.ctx, db, store.SQLite, ""))
			prove(must(in.verifier().Open(b.ctx, must(s.Snapshot(b.ctx)))))
		})
	}
	compare := func(what string, prove func(*proof.Journal)) {
		b.compare(row{
			ours:   opening(fmt.Sprintf("Open a store of %s entries and prove %s", thousands(large), what), large, prove),
			beside: opening("The same of "+thousands(small), small, prove), target: 2,
		})
	}
	compare("an entry", func(j *proof.Journal) { must(j.Prove(b.ctx, j.Size()/3)) })
	compare("a decision", func(j *proof.Journal) {
		must(decision.Prove(b.ctx, j, must(decision.Find(b.ctx, j, "INV-00500"))[0]))
	})
	in := b.stored(min(large, 200_000))
	b.compare(row{
		ours:   b.anchorlog("`export`, "+thousands(min(large, 200_000))+" entries", "export", "--db", in.Path, "--shop", in.Shop.String()),
		beside: openssl(in.Path),
	})
}
