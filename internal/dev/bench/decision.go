package main

import (
	"fmt"
	"runtime"
	"sync"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/proof"
)

func init() { register(30, "Decisions and proofs", benchDecisions) }

func benchDecisions(b *bench) {
	for _, size := range b.sizes(20_000, 200_000) {
		b.decisionRows(b.journal(size), thousands(size)+" entries", 0)
	}
	if b.reference != "" && b.most >= 200_000 {
		b.decisionRows(b.referenceJournal(200_000), "the reference's 200,000 entries", 8)
	}
}

// decisionRows times each job from the unread file on.
func (b *bench) decisionRows(in input, of string, target float64) {
	open := func() *proof.Journal {
		return must(in.verifier().AuditFile(b.ctx, must(chain.Open(b.ctx, b.open(in))))).Journal
	}
	results := must(decision.ReadIndex(b.ctx, open())).Results()
	all := fmt.Sprintf("all %s decisions of %s", thousands(len(results)), of)
	node := b.node(in).URL
	for _, r := range []row{
		{target: target, ours: b.anchorlog("`audit --decisions`, "+all, "audit", in.Path, "--decisions", "--rpc-url", node)},
		{target: target, ours: call("Index, check and prove "+all, func() {
			for _, err := range decision.ProveAll(b.ctx, open()) {
				check(err)
			}
		})},
		{ours: call("The same, then check each proof again as its receiver would", func() { b.checkEach(in, open()) })},
	} {
		r.beside = openssl(in.Path)
		b.compare(r)
	}

	last := results[len(results)-1]
	audit := b.anchorlog("`audit`", "audit", in.Path, "--rpc-url", node)
	prove := func(what string, args ...string) work {
		return b.anchorlog(fmt.Sprintf("`prove %s`, %s", what, of), append([]string{"prove", in.Path, "--rpc-url", node, what}, args...)...)
	}
	b.compare(row{ours: prove("--entry", "1000"), beside: audit, target: 1.5})
	b.compare(row{ours: prove("--invoice", last.Invoice), beside: audit, target: 1.5})
	for _, r := range results {
		if r.Tx != "" {
			last = r
		}
	}
	b.compare(row{ours: prove("--tx", last.Tx), beside: audit, target: 1.5})
}

func (b *bench) checkEach(in input, journal *proof.Journal) {
	verifier, proofs := in.verifier(), make(chan decision.Proof, 256)
	var checkers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		checkers.Go(func() {
			for p := range proofs {
				must(decision.Check(b.ctx, verifier, p))
			}
		})
	}
	for p, err := range decision.ProveAll(b.ctx, journal) {
		proofs <- must(p, err)
	}
	close(proofs)
	checkers.Wait()
}
