package browser_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/faultnode"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/proof"
)

func TestComparingTheShop(t *testing.T) {
	j, forger := sample.New(1, 30, 1), sample.New(2, 30, 1)
	b := visit(t, j, forger)
	b.choose(fileOf(proofOf(forger, "INV-00001")))
	b.ends(proof.Verified, "")
	b.shows("#shop", "Not compared yet")

	b.submit("#expected", j.Shop.String())
	b.ends(proof.Mismatch, "wrong-shop")
	b.contract("silent")
	b.shows("#shop", forger.Shop.String(), "Another shop")
	b.hides("#story")

	b.choose(forger.Download()) // the address holds for the next file too
	b.ends(proof.Mismatch, "wrong-shop")
	b.hides(".covered", "#decisions")

	b.choose(j.Download())
	b.ends(proof.Verified, "")
	b.shows("#shop", "The same")

	b.submit("#expected", j.Shop.String()[:41])
	b.ends(proof.Malformed, "bad-address")
	b.submit("#expected", " "+j.Shop.String()+" ")
	b.ends(proof.Verified, "")
}

func TestChoosingANode(t *testing.T) {
	j := sample.New(1, 30, 2)
	b := visit(t, j)
	b.node.Set(faultnode.Raw(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	b.choose(fileOf(proofOf(j, "INV-00001")))
	b.ends(proof.Unverified, "node-unreachable")
	b.contract("silent")
	b.hides(".verified", "#story")
	b.node.Set()
	b.act(click("#verdict button"))
	b.ends(proof.Verified, "")
	b.contract("accepts")

	const key = "s3cr3t-api-key"
	mine := faultnode.New(t, b.evm.URL)
	b.node.Set()
	b.do(click("#nodes summary"))
	b.submit("#node", mine.URL+"/v2/"+key)
	b.contract("accepts")
	b.shows("#facts", strings.TrimPrefix(mine.URL, "http://")+" (your choice)")
	if len(b.node.Requests()) > 0 {
		t.Error("the site's node was asked too")
	}
	mine.Set(faultnode.Refuse(http.StatusUnauthorized, -32000, "unknown key "+key))
	b.submit("#node", mine.URL+"/v2/"+key)
	if b.ends(proof.Unverified, "node-refused"); strings.Contains(b.text("body"), key) {
		t.Error("the report shows the node's key")
	}

	// A slow answer to an earlier choice must not land on a later one.
	mine.Set(faultnode.Hang())
	b.submit("#node", mine.URL)
	b.submit("#node", arctest.New(t, arctest.Config{ChainID: arc.Mainnet().ChainID}).URL)
	b.ends(proof.Unverified, "wrong-chain")

	other := sample.New(2, 30, 2)
	b.submit("#node", b.node.URL+" "+arctest.New(t, arctest.Config{Shops: map[chain.Address][]proof.Anchor{j.Shop: other.Anchors}}).URL)
	b.ends(proof.Unverified, "nodes-disagree")

	mine.Set(faultnode.Endless())
	b.submit("#node", mine.URL)
	b.ends(proof.Unverified, "node-limit")

	b.submit("#node", "my node")
	b.ends(proof.Malformed, "bad-node-url")
	b.submit("#node", "")
	b.ends(proof.Verified, "")
}

func TestEvidenceCannotChooseTheNode(t *testing.T) {
	forgery := sample.New(1, 30, 1)
	b := visit(t)
	liar := faultnode.New(t, arctest.New(t, arctest.Config{Shops: forgery.Source()}).URL)
	query := fmt.Sprintf("rpc=%[1]s&node=%[1]s&nodes=%[1]s&rpc-url=%[1]s", liar.URL)
	b.follow(must(proofOf(forgery, "INV-00001").Link(b.url+"?"+query)) + "&" + query)
	b.ends(proof.Unverified, "no-anchors")
	b.choose(bytes.Replace(forgery.Download(), []byte("{"), fmt.Appendf(nil, `{"nodes": %[1]q, "trust": {"nodes": %[1]q},`, liar.URL), 1))
	b.ends(proof.Unverified, "no-anchors")

	b.node.Set(faultnode.Raw(http.RedirectHandler(liar.URL, http.StatusTemporaryRedirect).ServeHTTP))
	b.choose(forgery.Download())
	b.ends(proof.Unverified, "node-unreachable")
	if len(liar.Requests()) > 0 {
		t.Error("the other node was asked")
	}
}

func TestASiteThatLacksAFilePassesNothing(t *testing.T) {
	j := sample.New(1, 30, 1)
	for _, name := range []string{"anchorlog.wasm.bin", "wasm_exec.js"} {
		b := newSite(t, j)
		if err := os.Remove(filepath.Join(b.dir, name)); err != nil {
			t.Fatal(err)
		}
		b.start()
		b.choose(j.Download())
		b.ends(proof.Unverified, "checker-failed")
		b.hides("#journal")

		if err := os.WriteFile(filepath.Join(b.dir, name), must(built())[name], 0o600); err != nil {
			t.Fatal(err)
		}
		b.act(click("#verdict button"))
		b.ends(proof.Verified, "")
	}
}

// A wiretap is the browser's proxy, so it sees each request of the page and its worker. It passes on
// only those for the test's own servers.
type wiretap struct {
	mu       sync.Mutex
	requests []tapped
}

type tapped struct {
	*http.Request
	body string
}

func (w *wiretap) take() []tapped {
	w.mu.Lock()
	defer w.mu.Unlock()
	requests := w.requests
	w.requests = nil
	return requests
}

func tap(b *tab) *wiretap {
	w, forward := new(wiretap), &httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}}
	proxy := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		w.mu.Lock()
		w.requests = append(w.requests, tapped{r, string(body)})
		w.mu.Unlock()
		if url := r.URL.String(); strings.HasPrefix(url, b.url) || url == b.node.URL+"/" {
			forward.ServeHTTP(response, r)
		} else {
			http.Error(response, "not a server of this test", http.StatusForbidden)
		}
	}))
	b.Cleanup(proxy.Close)
	b.start(chromedp.WithNewBrowserContext(func(p *target.CreateBrowserContextParams) {
		p.ProxyServer, p.ProxyBypassList = proxy.URL, "<-loopback>"
	}))
	return w
}

func TestOnlyTheManifestLeavesTheBrowser(t *testing.T) {
	const private = "what only the session saw"
	j := sample.New(1, 30, 2)
	decide(j, "s", "INV-SHARED", "Quill", "Wait.", private, true)
	p := proofOf(j, "INV-SHARED")
	b := newSite(t, j)
	wire := tap(b)
	files := must(built())

	// sent returns the kinds of the entries whose text or hash went to the node.
	sent := func() (kinds string) {
		var all strings.Builder
		for _, r := range wire.take() {
			name, own := strings.CutPrefix(r.URL.String(), b.url)
			switch {
			case own && r.Method == http.MethodGet && (name == "" || files[name] != nil):
			case r.URL.String() == b.node.URL+"/":
				all.WriteString(r.body)
			default:
				t.Errorf("the page asked for %s %s", r.Method, r.URL)
			}
			if r.Referer() != "" || len(r.Cookies()) > 0 {
				t.Errorf("the request for %s has the headers %v", r.URL, r.Header)
			}
		}
		if !strings.Contains(all.String(), j.Shop.String()[2:]) || strings.Contains(all.String(), private) {
			t.Errorf("the node was sent: %s", &all)
		}
		for _, e := range j.Records {
			if part := fmt.Sprintf("%x", strings.ReplaceAll(e.Body, `"`, `\"`)); strings.Contains(all.String(), part[:min(len(part), 160)]) {
				kinds += e.Kind
			}
		}
		return kinds
	}
	for _, file := range [][]byte{j.Download(), fileOf(p.Proofs[len(p.Proofs)-1])} {
		b.choose(file)
		b.ends(proof.Verified, "")
		if kinds := sent(); kinds != "" {
			t.Errorf("the node was sent: %s", kinds)
		}
	}
	b.follow(must(p.Link(b.url)))
	b.contract("accepts")
	b.shows("#method", "it is also sent the MANIFEST")
	if kinds := sent(); kinds != "MANIFEST" {
		t.Errorf("for a decision, the node was sent %q", kinds)
	}
}

func TestNoTextIsHidden(t *testing.T) {
	// Tag characters spell words that a model reads and a person does not see. The marks reorder digits.
	const tags, marks, joined = "\U000e0050\U000e0041\U000e0059", "\u200f12 \u061c34\u200e\u00ad", "👩\u200d💻 می\u200cروم"
	j := sample.New(1, 20, 1)
	decide(j, "s", "INV", marks, joined, "Regards"+tags, true)
	b := visit(t, j)
	b.choose(fileOf(proofOf(j, "INV")))
	b.ends(proof.Verified, "")
	b.shows("#story", "Regards‹U+E0050›‹U+E0041›‹U+E0059›", "‹U+200F›12 ‹U+061C›34‹U+200E›‹U+00AD›", joined)
}

func TestTextStaysText(t *testing.T) {
	const markup = `<img src=x onerror="document.title='ran'"><script>document.title='ran'</script><b>Acme</b>`
	j := sample.New(1, 20, 1)
	decide(j, "s", "<i>INV</i>", markup+"\u202egpj.exe", markup+"\x1b[2J", markup+strings.Repeat("long ", 400_000)+"the end", true)
	b := visit(t, j)
	inert := func() {
		t.Helper()
		if b.count("main :is(img, script, b, i)") > 0 || eval[string](b, "document.title") == "ran" {
			t.Errorf("markup from the file took effect: %s", eval[string](b, `document.querySelector("main").innerHTML`))
		}
	}
	b.act(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{b.save("<b>name.json", j.Download())}))
	b.ends(proof.Verified, "")
	b.shows("#source", "<b>name.json")
	b.shows("#rows", "<i>INV</i>", markup+"‹U+202E›gpj.exe")
	b.compare(forged(j, len(j.Records), func(e []chain.Entry) { e[0].Kind = "<b>KIND</b>" }).Download())
	b.shows("#comparison", "<b>KIND</b>")
	inert()

	b.act(click("#rows tr:last-child button"))
	b.contract("accepts")
	b.shows("#story", "hold <i>INV</i>", markup+"‹U+202E›gpj.exe", markup+"‹U+001B›[2J", "more characters not shown")
	before := len(b.text(".topic-tools pre"))
	if b.do(click(".topic-tools .more:not([hidden]) button")); before > 2000 || len(b.text(".topic-tools pre")) < 100_000 {
		t.Errorf("of 2 MB, %d bytes are shown, and then %d", before, len(b.text(".topic-tools pre")))
	}
	inert()

	b.node.Set(faultnode.Refuse(http.StatusForbidden, -32000, markup))
	b.choose(j.Download())
	b.ends(proof.Unverified, "node-refused")
	b.shows("#verdict", "<img src=x")
	inert()

	// Should a later change hand a string to the HTML parser, the security policy refuses it.
	if refusal := eval[string](b, `(() => { try { document.body.innerHTML = "<b>" } catch (e) { return e.name } })()`); refusal != "TypeError" {
		t.Errorf("setting innerHTML gave %q", refusal)
	}
}
