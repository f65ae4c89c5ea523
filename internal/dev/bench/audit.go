package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/proof"
)

func init() {
	register(10, "Audit", benchAudit)
	register(11, "Audit of other shapes, through the command", benchShapes)
	register(12, "Audit of the Python reference's journals, through the command", benchReference)
}

func (b *bench) audit(name string, in input) work {
	return b.anchorlog(name, "audit", in.Path, "--rpc-url", b.node(in).URL)
}

func benchAudit(b *bench) {
	for _, size := range b.sizes() {
		in, entries := b.journal(size), thousands(size)+" entries"
		audit := func() *proof.Journal { return must(in.verifier().Audit(b.ctx, b.open(in))).Journal }
		b.compare(row{ours: call("Library, "+entries, func() { audit() }), beside: openssl(in.Path)})
		b.compare(row{ours: b.audit("Command, "+entries, in), beside: openssl(in.Path)})
		b.compare(row{ours: call("Library, and reading every verified entry, "+entries, func() {
			for _, err := range audit().Entries(b.ctx, chain.Query{}) {
				check(err)
			}
		}), beside: openssl(in.Path)})
	}
}

// shaped returns a journal of entries that all have a body from body, and 100 anchors.
func (b *bench) shaped(name string, entries int, body func(*rand.Rand) any) input {
	return b.generated(fmt.Sprint(name, entries), func() *sample.Journal {
		j, random := &sample.Journal{Shop: chain.Address{1}}, rand.New(rand.NewPCG(7, 7))
		for i := range entries {
			if j.Add(chain.Draft{Kind: "NOTE", Body: body(random)}); (i+1)%(entries/100) == 0 {
				j.Anchor(j.Size())
			}
		}
		return j
	})
}

func prose(random *rand.Rand, size int, words ...string) string {
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(words[random.IntN(len(words))])
	}
	return text.String()
}

func benchShapes(b *bench) {
	size := min(b.most, 200_000)
	usual := b.journal(size)
	nonASCII := b.shaped("non-ascii", size, func(r *rand.Rand) any {
		return map[string]string{"note": prose(r, 1200, "請求書", "は", "支払い済み", "。", "счёт ", "оплачен ", "🧾", "días ")}
	})
	for _, shape := range []struct {
		name string
		in   input
	}{
		{thousands(5*size) + " tiny entries", b.shaped("tiny", 5*size, func(r *rand.Rand) any { return r.IntN(100) })},
		{"200 entries of 1 MB", b.shaped("huge", 200, func(r *rand.Rand) any {
			return map[string]string{"saw": prose(r, 900_000, "invoice ", "total ", "\"due\" ", "12.50\n", "{", "}, ")}
		})},
		{"Mostly non-ASCII", nonASCII},
		{"Mostly non-ASCII, saved as ASCII", b.resaved(nonASCII, "ASCII")},
		{thousands(size/10) + " anchors", b.generated(fmt.Sprint("anchors", size), func() *sample.Journal { return sample.New(3, size, size/10) })},
		{"Minified", b.resaved(usual, "minified")},
		{"Sorted, so the shop comes last", b.resaved(usual, "sorted")},
		{"An unknown key in each entry", b.resaved(usual, "an added key")},
		{"An unknown key that holds objects", b.resaved(usual, "unknown keys")},
		{"Saved by Notepad", b.resaved(usual, "Notepad")},
		{"UTF-16", b.resaved(usual, "PowerShell")},
	} {
		b.compare(row{ours: b.audit(shape.name, shape.in), beside: openssl(shape.in.Path)})
	}
	node := b.node(usual)
	b.compare(row{
		ours:   process("From a pipe", "sh", "-c", `cat "$0" | "$1" audit - --rpc-url "$2"`, usual.Path, b.build("./cmd/anchorlog"), node.URL),
		beside: process("`openssl dgst`, from a pipe", "sh", "-c", `cat "$0" | openssl dgst -sha256`, usual.Path),
	})

	const away = 100 * time.Millisecond
	var requests atomic.Int64
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(node.URL)))
	distant := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		time.Sleep(away)
		proxy.ServeHTTP(w, r)
	}))
	b.later(distant.Close)
	far := b.anchorlog("", "audit", usual.Path, "--rpc-url", distant.URL)
	far.run()
	far.name = fmt.Sprintf("A node 100 ms away (%d requests)", requests.Load())
	b.compare(row{ours: far, beside: call("4 round trips", func() { time.Sleep(4 * away) }), target: 1})
}

func benchReference(b *bench) {
	if b.reference == "" {
		return
	}
	small, anchors := b.referenceJournal(1200), filepath.Join(b.scratch, "anchors.json")
	check(os.WriteFile(anchors, must(json.Marshal(small.Anchors)), 0o600))
	b.compare(row{
		ours:   b.audit("1,200 entries", small),
		beside: process("Python, in embco's manner", "python3", b.reference, "audit", small.Path, anchors, "--root-per-anchor"),
		target: 0.2,
	})
	for _, size := range b.sizes(200_000) {
		in := b.referenceJournal(size)
		b.compare(row{ours: b.audit("200,000 entries", in), beside: openssl(in.Path), target: 1})
		in = b.resaved(in, "minified, sorted and ASCII")
		b.compare(row{ours: b.audit("The same, minified, sorted and ASCII-escaped", in), beside: openssl(in.Path), target: 2.5})
		in = b.referenceJournal(size, "--with-decisions")
		b.compare(row{ours: b.audit("The same, with every decision's proof in the file", in), beside: openssl(in.Path)})
	}
}
