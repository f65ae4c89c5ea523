package browser_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/internal/testenv"
	"github.com/anchorlog/anchorlog/proof"
)

var pictures = flag.String("pictures", "", "save screenshots and PDFs in this `folder`")

func (b *tab) keep(name string, take chromedp.Action[[]byte]) {
	if *pictures != "" {
		if err := os.WriteFile(filepath.Join(*pictures, name), must(chromedp.Run(b.ctx, take)), 0o600); err != nil {
			b.Fatal(err)
		}
	}
}

func (b *tab) scheme(name string) {
	must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: name}},
	}))
}

// faintest is the lowest contrast between any text and its background, as WCAG defines it.
const faintest = `(() => {
	const rgb = (color) => color.match(/[\d.]+/g).map(Number);
	const light = (color) => rgb(color).slice(0, 3).map(c => (c /= 255) <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
		.reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
	const behind = (e) => (color => rgb(color)[3] === 0 ? behind(e.parentElement) : color)(getComputedStyle(e).backgroundColor);
	return Math.min(...[...document.body.querySelectorAll("*")]
		.filter(e => e.checkVisibility() && [...e.childNodes].some(n => n.nodeType === Node.TEXT_NODE && n.data.trim()))
		.map(e => light(getComputedStyle(e).color) / light(behind(e))).map(ratio => Math.max(ratio, 1 / ratio)));
})()`

func TestEveryScreenFitsAndIsLegible(t *testing.T) {
	j := withTail(sample.New(1, 1100, 14), 90)
	honest := proofOf(j, "INV-00001")
	b := visit(t, j)
	look := func(screen string) {
		for _, scheme := range []string{"dark", "light"} {
			b.scheme(scheme)
			if contrast := eval[float64](b, "%s", faintest); contrast < 4.5 {
				t.Errorf("%s, %s: some text has a contrast of %.1f", screen, scheme, contrast)
			}
			for _, width := range []int64{320, 390, 760, 1100} {
				b.do(chromedp.EmulateViewport(width, 800))
				if over := eval[int](b, `document.documentElement.scrollWidth - document.documentElement.clientWidth`); over > 0 {
					t.Errorf("%s is %d pixels too wide for %d", screen, over, width)
				}
				b.keep(fmt.Sprintf("%s-%d-%s.png", screen, width, scheme), chromedp.FullScreenshot(100))
			}
		}
		b.keep(screen+".pdf", chromedp.PrintToPDF(chromedp.PDFPaper(chromedp.PaperA4)))
	}
	look("start")
	b.choose(j.Download())
	b.ends(proof.Verified, "")
	look("journal")
	b.act(click("#open-1"))
	b.contract("accepts")
	look("decision")
	b.choose(fileOf(edited(honest, "SESSION", "sample-model", "better-model")))
	b.contract("partial")
	look("forged-decision")
	b.choose(forged(j, len(j.Records), func(e []chain.Entry) {
		i := 600 + slices.IndexFunc(e[600:], func(e chain.Entry) bool { return e.Kind == "PAYMENT" })
		e[i].Body = strings.Replace(e[i].Body, `"amount":"`, `"amount":"1`, 1)
	}).Download())
	b.ends(proof.Mismatch, "anchor-mismatch")
	b.compare(forged(j, 900, func([]chain.Entry) {}).Download())
	look("forged-journal")
	b.choose(forged(j, 900, func([]chain.Entry) {}).Download())
	b.ends(proof.Unverified, "older-copy")
	look("older-copy")
	b.follow(must(honest.Link(b.url))[:900])
	b.ends(proof.Malformed, "bad-link")
	look("cut-link")

	// This one is docs/page.png.
	b.follow(must(honest.Link(b.url)))
	b.contract("accepts")
	b.submit("#expected", j.Shop.String())
	b.contract("accepts")
	b.do(chromedp.EmulateViewport(1060, 826))
	b.keep("page.png", chromedp.CaptureScreenshot())
}

func TestThePDFHasTheReportAndNoControls(t *testing.T) {
	pdftotext := testenv.Program(t, "pdftotext")
	j := sample.New(1, 30, 1)
	b := visit(t, j)
	b.scheme("dark")
	b.choose(fileOf(proofOf(j, "INV-00001")))
	b.contract("accepts")
	pdf := b.save("report.pdf", must(chromedp.Run(b.ctx, chromedp.PrintToPDF(func(p *cdppage.PrintToPDFParams) { p.PreferCSSPageSize = new(true) }))))
	text := strings.Join(strings.Fields(string(must(exec.Command(pdftotext, pdf, "-").Output()))), "")
	for phrase, want := range map[string]bool{
		"Verified for the shop that it names": true, j.Shop.String(): true, "It agrees": true, "Alder Timber Supply": true,
		"list_open_invoices": true, "Node asked": true, "Page 1 of": true,
		"Copy a link": false, "Check another": false, "Use another node": false, "Show more": false,
	} {
		if strings.Contains(text, strings.ReplaceAll(phrase, " ", "")) != want {
			t.Errorf("%q in the PDF: want %v", phrase, want)
		}
	}
}

func TestKeyboardAlone(t *testing.T) {
	j := sample.New(1, 30, 1)
	b := visit(t, j)
	focused := func() string { return eval[string](b, `document.activeElement.id`) }
	tabTo := func(id string) {
		t.Helper()
		for presses := 0; focused() != id; presses++ {
			if b.do(chromedp.KeyEvent(kb.Tab)); presses == 30 {
				t.Fatalf("the Tab key does not reach #%s", id)
			}
		}
	}
	must(chromedp.Call(b.ctx, cdppage.SetInterceptFileChooserDialog, cdppage.SetInterceptFileChooserDialogParams{Enabled: true}))
	tabTo("choose")
	must(chromedp.Run(b.ctx, chromedp.WaitEvent(cdppage.FileChooserOpened, nil, chromedp.KeyEvent(kb.Enter))))
	b.choose(j.Download())
	if b.ends(proof.Verified, ""); focused() != "verdict" {
		t.Errorf("the keyboard is at %q, not at the verdict", focused())
	}
	tabTo("expected")
	b.act(chromedp.KeyEvent(j.Shop.String() + kb.Enter))
	b.ends(proof.Verified, "")
	tabTo("open-1")
	b.act(chromedp.KeyEvent(kb.Enter))
	b.contract("accepts")
	b.shows("#verdict", "for the shop that you expect")
	tabTo("copy-link")
}
