package main

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/systeminfo"
	"github.com/chromedp/chromedp"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/internal/dev/browser"
	"github.com/anchorlog/anchorlog/internal/page"
	"github.com/anchorlog/anchorlog/internal/page/view"
)

func init() { register(60, "The audit page, in Chromium", benchPage) }

// pageScript holds the peer, and the clocks for both.
//
//go:embed page.js
var pageScript string

// A pageRun is the page for one journal's chain.
type pageRun struct {
	chromium context.Context
	url      string
	anchors  []byte
}

func benchPage(b *bench) {
	chromium, stop, err := browser.Start(b.ctx)
	check(err)
	b.later(stop)
	files := must(page.Build(b.ctx, view.Site{}))
	for i, size := range b.sizes(1200, 60_000, 200_000) {
		in := b.journal(size)
		evm := b.node(in)
		url, stop, err := must(files.With(view.Site{ChainID: evm.ChainID, Contract: evm.Contract, Verifier: evm.Verifier, Nodes: []string{evm.URL}})).Serve(0)
		check(err)
		b.later(func() { check(stop()) })
		p := pageRun{chromium, url, must(json.Marshal(in.Anchors))}

		name := fmt.Sprintf("%s entries (%.0f MB)", thousands(size), float64(must(os.Stat(in.Path)).Size())/1e6)
		b.compare(row{ours: p.choose(name+": the hash chain and the anchors", in.Path, "anchors"), beside: p.plain("journal", in.Path, "")})
		b.compare(row{ours: p.choose(name+": and every decision", in.Path, "verified")})
		if i == 0 {
			p.benchProof(b, in)
		}
	}
}

func (p pageRun) benchProof(b *bench, in input) {
	journal := must(in.verifier().Open(b.ctx, must(chain.Open(b.ctx, b.open(in)))))
	proof := must(decision.Prove(b.ctx, journal, must(decision.Find(b.ctx, journal, "INV-00001"))[0]))
	file := must(os.Create(filepath.Join(b.scratch, "page-decision.json")))
	must(proof.WriteTo(file))
	check(file.Close())
	link := must(proof.Link(p.url))
	b.compare(row{ours: p.choose("A decision's proof", file.Name(), "verified"), beside: p.plain("proof", file.Name(), "")})
	b.compare(row{ours: p.work("A link, with loading the page", link, `timePage("verified")`), beside: p.plain("proof", file.Name(), link)})
}

func (p pageRun) choose(name, path, until string) work {
	// A reader takes a moment to choose a file, in which the worker starts.
	return p.work(name, p.url, fmt.Sprintf("timePage(%q)", until), chromedp.Sleep(500*time.Millisecond), chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{path}))
}

func (p pageRun) plain(kind, path, link string) work {
	return p.work("Plain JavaScript on WebCrypto", p.url, fmt.Sprintf("timePlain(%q, %s, %q)", kind, p.anchors, link),
		chromedp.Sleep(500*time.Millisecond), chromedp.SetUploadFiles(chromedp.CSS("#older"), []string{path}))
}

// work opens a new tab, takes the steps, and reads the milliseconds from a clock in page.js.
func (p pageRun) work(name, url, clock string, steps ...chromedp.Action[chromedp.Void]) work {
	return work{name: name, timed: func() (time.Duration, int64) {
		before := renderers(p.chromium)
		tab, closeTab := chromedp.NewContext(p.chromium)
		defer closeTab()
		must(chromedp.Call(tab, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: pageScript}))
		check(chromedp.Do(tab, chromedp.Navigate(url), chromedp.WaitVisible(chromedp.CSS("#method")), chromedp.Steps(steps...)))
		took := must(chromedp.Run(tab, chromedp.Evaluate[float64](clock, chromedp.EvalAwaitPromise)))
		return time.Duration(took * float64(time.Millisecond)), tabMemory(before, renderers(tab))
	}}
}

// renderers returns the processor time that each renderer process has used so far.
func renderers(chromium context.Context) map[int64]float64 {
	seconds := map[int64]float64{}
	for _, p := range must(chromedp.CallBrowser(chromium, systeminfo.GetProcessInfo, cdp.Empty{})).ProcessInfo {
		if p.Type == "renderer" {
			seconds[p.ID] = p.CPUTime
		}
	}
	return seconds
}

// tabMemory returns the largest resident set of the tab's process, which its worker runs in too. Each tab
// gets a new one, and the protocol does not say which: it is the renderer that did the work.
func tabMemory(before, after map[int64]float64) int64 {
	busiest := slices.MaxFunc(slices.Collect(maps.Keys(after)), func(a, b int64) int {
		return cmp.Compare(after[a]-before[a], after[b]-before[b])
	})
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", busiest)))
	return must(strconv.ParseInt(string(regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)[1]), 10, 64)) << 10
}
