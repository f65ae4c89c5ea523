package browser_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/internal/dev/browser"
	"github.com/anchorlog/anchorlog/internal/faultnode"
	"github.com/anchorlog/anchorlog/internal/page"
	"github.com/anchorlog/anchorlog/internal/page/view"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/internal/testenv"
	"github.com/anchorlog/anchorlog/proof"
)

// All tests share one browser and one build.
var (
	stopBrowser = func() {}
	chromium    = sync.OnceValues(func() (ctx context.Context, err error) {
		ctx, stop, err := browser.Start(context.Background())
		if err == nil {
			stopBrowser = stop
		}
		return ctx, err
	})
	built = sync.OnceValues(func() (page.Files, error) { return page.Build(context.Background(), view.Site{}) })
)

func TestMain(m *testing.M) {
	defer func() { stopBrowser() }()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A tab is a reader at a site of its own, whose node has the anchors of some journals.
type tab struct {
	*testing.T
	ctx  context.Context
	dir  string
	url  string
	evm  *arctest.Chain
	node *faultnode.Proxy
}

func visit(t *testing.T, journals ...*sample.Journal) *tab {
	b := newSite(t, journals...)
	b.start()
	return b
}

// newSite writes the site to a folder, which a plain file server serves under a path.
func newSite(t *testing.T, journals ...*sample.Journal) *tab {
	testenv.Program(t, "chromium")
	shops := map[chain.Address][]proof.Anchor{}
	for _, j := range journals {
		shops[j.Shop] = j.Anchors
	}
	config := arctest.Config{Shops: shops}
	if len(journals) > 0 && len(journals[0].Anchors) > 0 {
		config.Time = journals[0].Anchors[len(journals[0].Anchors)-1].Time.Add(time.Hour)
	}
	b := &tab{T: t, evm: arctest.New(t, config)}
	b.node = faultnode.New(t, b.evm.URL)
	files := must(must(built()).With(view.Site{
		Network: "Local test chain", ChainID: b.evm.ChainID, Contract: b.evm.Contract, Verifier: b.evm.Verifier,
		VerifierURL: "https://explorer.example/address/" + b.evm.Verifier.String() + "?tab=read_contract", Nodes: []string{b.node.URL}, Version: "(devel)",
	}))
	root := t.TempDir()
	b.dir = filepath.Join(root, "any", "audit")
	if err := files.Write(b.dir); err != nil {
		t.Fatal(err)
	}
	host := httptest.NewServer(http.FileServer(http.Dir(root)))
	t.Cleanup(host.Close)
	b.url = host.URL + "/any/audit/"
	return b
}

// start opens the page. An exception in it, or a breach of its security policy, fails the test.
func (b *tab) start(options ...chromedp.ContextOption) {
	ctx, closeTab := chromedp.NewContext(must(chromium()), options...)
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for m, err := range messages {
			if err != nil {
				return
			}
			if m.IsException() || m.Type == "error" && m.Source != "network" && !strings.Contains(m.Text, "CORS") && !strings.Contains(m.Text, "TrustedHTML") {
				b.Errorf("in the page: %s", m)
			}
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	b.ctx = ctx
	b.Cleanup(func() {
		closeTab()
		cancel()
		<-done
	})
	b.do(chromedp.EmulateViewport(1100, 900), chromedp.Navigate(b.url))
	b.waitText("#start", "Choose a file")
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func eval[T any](b *tab, format string, args ...any) T {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	if err != nil {
		b.Fatal(err)
	}
	return value
}

// text returns what the reader can see of the elements.
func (b *tab) text(selector string) string {
	b.Helper()
	return eval[string](b, `[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.innerText).join("\n")`, selector)
}

func (b *tab) count(selector string) int {
	b.Helper()
	return eval[int](b, `[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).length`, selector)
}

func (b *tab) until(what string, holds func() bool) {
	b.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatalf("waited in vain for %s. The page says:\n%.3000s", what, b.text("main"))
		}
	}
}

func (b *tab) waitText(selector, phrase string) {
	b.Helper()
	b.until(fmt.Sprintf("%q in %s", phrase, selector), func() bool { return strings.Contains(b.text(selector), phrase) })
}

func (b *tab) shows(selector string, phrases ...string) {
	b.Helper()
	text := b.text(selector)
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			b.Errorf("%s lacks %q:\n%.3000s", selector, phrase, text)
		}
	}
}

func (b *tab) hides(selectors ...string) {
	b.Helper()
	for _, selector := range selectors {
		if b.count(selector) > 0 {
			b.Errorf("%s is shown:\n%.1000s", selector, b.text(selector))
		}
	}
}

var headings = map[proof.Verdict]string{proof.Verified: "Verified", proof.Mismatch: "Mismatch", proof.Unverified: "Not verified", proof.Malformed: "Unreadable"}

// ends waits for a verdict, which must be this one.
func (b *tab) ends(verdict proof.Verdict, code string) {
	b.Helper()
	b.until("a verdict", func() bool { return b.count(`#verdict[data-verdict]:not([data-verdict="working"])`) > 0 })
	if b.count("#verdict."+verdict.String()) != 1 || b.text("#verdict code") != code {
		b.Fatalf("want %s (%s), but the page says:\n%s", verdict, code, b.text("#verdict"))
	}
	b.shows("#verdict", headings[verdict], "What to do: ")
}

// contract waits for the contract's answer, which must be this one.
func (b *tab) contract(state string) {
	b.Helper()
	b.until("the contract", func() bool { return b.count(`#contract:not([data-state=""])`) > 0 })
	if b.count(fmt.Sprintf(`#contract[data-state=%q]`, state)) != 1 || (b.count("#contradiction") == 1) != (state == "contradicts") {
		b.Fatalf("want the contract's %q, but the page says:\n%s", state, b.text("#contract, #contradiction"))
	}
}

// act does something that starts a check, and waits until the last verdict is gone.
func (b *tab) act(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	eval[bool](b, `delete document.querySelector("#verdict").dataset.verdict`)
	b.do(steps...)
	b.until("a check to begin", func() bool { return b.count("#verdict[data-verdict]") > 0 })
}

func (b *tab) save(name string, content []byte) string {
	path := filepath.Join(b.TempDir(), name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		b.Fatal(err)
	}
	return path
}

func (b *tab) choose(content []byte) {
	b.Helper()
	b.act(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{b.save("evidence.json", content)}))
}

func (b *tab) compare(content []byte) {
	b.Helper()
	eval[bool](b, `delete document.querySelector("#comparison").dataset.verdict`)
	b.do(chromedp.SetUploadFiles(chromedp.CSS("#older"), []string{b.save("older.json", content)}))
	b.until("the comparison", func() bool { return b.count("#comparison[data-verdict]") > 0 })
}

// follow opens a link in a fresh document.
func (b *tab) follow(link string) {
	b.Helper()
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(link))
}

func (b *tab) submit(field, text string) {
	b.Helper()
	eval[string](b, `document.querySelector(%q).value = %q`, field, text)
	b.act(chromedp.Focus(chromedp.CSS(field)), chromedp.KeyEvent(kb.Enter))
}

func click(selector string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(chromedp.CSS(selector))
}

// opened gives the journal as one who makes proofs has it.
func opened(j *sample.Journal) *proof.Journal {
	return must(j.Verifier().Open(context.Background(), j))
}

func proofOf(j *sample.Journal, invoice string) decision.Proof {
	ctx, journal := context.Background(), opened(j)
	return must(decision.Prove(ctx, journal, must(decision.Find(ctx, journal, invoice))[0]))
}

func fileOf(p io.WriterTo) []byte {
	var file bytes.Buffer
	must(p.WriteTo(&file))
	return file.Bytes()
}

// forged returns a copy of the journal's first entries, edited and with its hashes redone.
func forged(j *sample.Journal, size int, edit func(entries []chain.Entry)) *sample.Journal {
	forgery := &sample.Journal{Shop: j.Shop, Records: slices.Clone(j.Records[:size])}
	edit(forgery.Records)
	forgery.Rehash()
	return forgery
}

// withTail adds entries that no anchor covers.
func withTail(j *sample.Journal, entries int) *sample.Journal {
	for i := range entries {
		j.Add(chain.Draft{Kind: "NOTE", At: sample.Start, Body: i})
	}
	return j
}

// decide adds a decision of the fewest entries, and anchors it.
func decide(j *sample.Journal, session, invoice, supplier, reason, saw string, manifest bool) {
	type object = map[string]any
	var listed []string
	add := func(kind string, run *int64, invoice *string, body object) {
		listed = append(listed, j.Add(chain.Draft{Kind: kind, Run: run, Invoice: invoice, At: sample.Start, Body: body}).Hash.String())
	}
	run := new(int64(j.Size()) + 1000)
	add("POLICY", run, nil, object{"policy": session, "values": object{"max_per_payment": "100"}})
	add("RUN", run, nil, object{"policy": session})
	add("DECISION", run, &invoice, object{"supplier": supplier, "amount": "5", "action": "HOLD", "fingerprint": session})
	add("SESSION", nil, nil, object{"id": session, "finished": true, "trace": []object{{"tool": "read_mail", "ok": true, "saw": saw}}})
	add("AGENT", nil, &invoice, object{"fingerprint": session, "choice": "HOLD", "reason": reason, "session": session})
	if manifest {
		add("MANIFEST", nil, &invoice, object{
			"amount": "5", "choice": "HOLD", "entries": listed, "payment": "", "session": session, "tx": "",
			"reason_hex": fmt.Sprintf("%x", reason), "supplier_hex": fmt.Sprintf("%x", supplier),
		})
	}
	j.Anchor(j.Size())
}
