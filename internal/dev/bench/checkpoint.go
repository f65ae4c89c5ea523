package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"filippo.io/age"
	"golang.org/x/crypto/chacha20poly1305"

	"github.com/anchorlog/anchorlog/arc/anchorer"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/arc/ledger"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/ledgertest"
	"github.com/anchorlog/anchorlog/proof/checkpoint"
)

func init() { register(80, "Checkpoints", checkpoints) }

const stateSize = 1 << 30

func checkpoints(b *bench) {
	evm := must(arctest.Start(arctest.Config{}))
	b.later(func() { evm.Close() })
	lineage := must(ledgertest.Lineage(b.ctx, evm, 1000))

	wallet := anchorer.NewWallet(evm.Reader(), anchorer.Key(evm.Agent.Key))
	roles := ledger.Roles{Executors: []chain.Address{wallet.Address()}, Policy: ledger.Policy{ApprovalWindow: time.Hour, ExecutionWindow: time.Hour}}
	account := must(ledger.Register(b.ctx, evm.Reader(), wallet, lineage.Contract, roles, ""))
	key := must(age.GenerateHybridIdentity())
	folder, keyFile := filepath.Join(b.scratch, "objects"), filepath.Join(b.scratch, "key.txt")
	b.later(func() { os.RemoveAll(folder) })
	check(os.WriteFile(keyFile, []byte(key.String()), 0o600))

	var head checkpoint.Checkpoint
	commit := func(storage checkpoint.Storage) {
		head = must(checkpoint.NewWriter(account, storage, key.Recipient()).Commit(b.ctx, head, checkpoint.Draft{
			Description: checkpoint.Description{Run: "bench", Kind: "step"}, State: io.NewSectionReader(anyBytes{}, 0, stateSize),
		}))
	}
	verify := func(keys ...age.Identity) func() {
		return func() {
			must(checkpoint.NewVerifier(account, checkpoint.Folder(folder), keys...).Verify(b.ctx, checkpoint.Options{From: 1, To: 1}))
		}
	}
	commit(checkpoint.Folder(folder))
	floor := call("two SHA-256 and ChaCha20-Poly1305, in memory", hashesAndCipher)
	flags := []string{"--rpc-url", evm.URL, "--ledger", lineage.Contract.String(), "--workflow"}
	opening := append(flags[:len(flags):len(flags)], fmt.Sprint(account.Config().Workflow), "--folder", folder, "--key", keyFile)

	b.compare(row{ours: call("Seal and commit 1 GiB, storing nothing", func() { commit(nowhere{}) }), beside: floor, target: 1.5})
	b.compare(row{ours: call("Verify 1 GiB from a folder, with the key", verify(key)), beside: floor, target: 1.5})
	b.compare(row{ours: b.anchorlog("`checkpoint verify --key`, 1 GiB", append([]string{"checkpoint", "verify", "--to", "1"}, opening...)...), beside: floor, target: 1.5})
	b.compare(row{ours: call("Verify 1 GiB with no key", verify()), beside: openssl(artifactFile(b, account, folder)), target: 1.5})
	restored := filepath.Join(b.scratch, "restored")
	restore := b.anchorlog("`checkpoint restore`, 1 GiB, synced to disk", append([]string{"checkpoint", "restore", "--sequence", "1", "--out", restored}, opening...)...)
	restore.before = func() { check(os.RemoveAll(restored)) }
	b.later(restore.before)
	b.compare(row{ours: restore})

	workflow := ledger.Open(evm.Reader(), lineage)
	b.compare(row{
		ours: call("Check a lineage of 1,000", func() { must(checkpoint.List(b.ctx, workflow, 0, 0)) }),
		beside: call("reading it one call at a time", func() {
			for sequence := range uint64(1000) {
				must(workflow.Commitments(b.ctx, sequence+1, 1))
			}
		}),
		target: 0.5,
	})
	b.compare(row{ours: b.anchorlog("`checkpoint list`, 1,000", append([]string{"checkpoint", "list"}, append(flags, "1")...)...)})
}

func artifactFile(b *bench, workflow checkpoint.Ledger, folder string) string {
	report := must(checkpoint.NewVerifier(workflow, checkpoint.Folder(folder)).Verify(b.ctx, checkpoint.Options{To: 1}))
	return filepath.Join(folder, report.Results[0].Checkpoint.Manifest().Artifact.Locator[len("local:"):])
}

// hashesAndCipher is the least that sealing or opening a state takes, on one core.
func hashesAndCipher() {
	const chunk = 64 << 10
	cipher := must(chacha20poly1305.New(make([]byte, chacha20poly1305.KeySize)))
	state, digest := sha256.New(), sha256.New()
	plain, sealed, nonce := make([]byte, chunk), make([]byte, 0, chunk+cipher.Overhead()), make([]byte, cipher.NonceSize())
	for range stateSize / chunk {
		state.Write(plain)
		digest.Write(cipher.Seal(sealed, nonce, plain, nil))
	}
}

// anyBytes is a state that costs nothing to read.
type anyBytes struct{}

func (anyBytes) ReadAt(b []byte, _ int64) (int, error) { return len(b), nil }

// nowhere is a storage that costs nothing to write.
type nowhere struct{ checkpoint.Storage }

func (nowhere) Put(_ context.Context, r io.Reader) (string, error) {
	_, err := io.Copy(io.Discard, r)
	return "nowhere", err
}
