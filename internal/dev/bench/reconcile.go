package main

import (
	"context"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"time"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/ethclient"

	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/decision/reconcile"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/proof"
)

func init() {
	register(70, "Reconcile", func(b *bench) {
		benchReconcileOnChain(b, 1000)
		for _, size := range b.sizes(20_000, 200_000) {
			in := b.journal(size)
			journal := must(in.verifier().Open(b.ctx, must(chain.Open(b.ctx, b.open(in)))))
			source := b.paidAsRecorded(journal)
			name := fmt.Sprintf("Library, %s payments in %s entries, the logs in memory", thousands(len(source.logs)), thousands(size))
			b.compare(row{ours: call(name, func() { must(reconcile.Check(b.ctx, source, journal, reconcile.Options{})) }), beside: openssl(in.Path)})
		}
	})
}

func benchReconcileOnChain(b *bench, payments int) {
	evm := must(arctest.Start(arctest.Config{}))
	b.later(func() { evm.Close() })
	j, payee := &sample.Journal{Shop: must(evm.NewShop())}, chain.Address{0xab}
	for i := range payments {
		ref := reconcile.Hash{1, byte(i), byte(i >> 8)}
		j.Add(chain.Draft{Kind: "PAYMENT", Body: map[string]any{
			"status": "COMPLETE", "invoice_ref": ref, "payee": payee, "amount": "1", "tx_hash": must(evm.Pay(evm.Agent, j.Shop, ref, payee, 1e6)).TxHash,
		}})
	}
	j.Anchor(j.Size())
	check(evm.Anchor(j.Shop, j.Anchors[0].Head))
	path := filepath.Join(b.scratch, "payments.json")
	check(os.WriteFile(path, j.Download(), 0o600))
	client := must(ethclient.Dial(evm.URL))
	b.later(client.Close)
	b.compare(row{
		ours: b.anchorlog("`reconcile`, "+thousands(payments)+" payments on the embedded chain", "reconcile", path, "--rpc-url", evm.URL),
		beside: call("`ethclient`, fetching their logs and receipts", func() {
			for _, log := range must(client.FilterLogs(b.ctx, ethereum.FilterQuery{FromBlock: big.NewInt(0), Addresses: []common.Address{common.Address(j.Shop)}})) {
				must(client.TransactionReceipt(b.ctx, log.TxHash))
			}
		}),
	})
}

// logsInMemory is a chain whose logs settle every payment, so that the rest of a Source is never called.
type logsInMemory struct {
	reconcile.Source
	logs []reconcile.Log
}

func (s logsInMemory) ShopState(context.Context, chain.Address) (reconcile.ShopState, error) {
	return reconcile.ShopState{Time: sample.Start.AddDate(100, 0, 0)}, nil
}

func (s logsInMemory) ScanPaid(context.Context, chain.Address, uint64, uint64, func(uint64)) (reconcile.Scan, error) {
	return reconcile.Scan{Blocks: 1, Logs: s.logs}, nil
}

func (b *bench) paidAsRecorded(journal *proof.Journal) (source logsInMemory) {
	for entry, err := range journal.Entries(b.ctx, chain.Query{Kind: "PAYMENT"}) {
		if p := must(decision.ReadPayment(must(entry, err))); p.Status == "COMPLETE" {
			units, _ := p.Amount.Units(6)
			source.logs = append(source.logs, reconcile.Log{
				Ref: reconcile.Hash(common.HexToHash(p.InvoiceRef)), Payee: must(chain.ParseAddress(p.Payee)), Units: units,
				By: chain.Address{2}, Tx: reconcile.Hash(common.HexToHash(p.TxHash)), Time: sample.Start.Add(time.Hour),
			})
		}
	}
	return source
}
