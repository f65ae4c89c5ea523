package browser_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/proof"
)

func TestJournalVerdicts(t *testing.T) {
	j := withTail(sample.New(1, 400, 10), 30)
	unanchored := sample.New(2, 20, 0)
	b := visit(t, j)
	size, covered := len(j.Records), int(j.Anchors[9].Size)

	b.choose(j.Download())
	b.ends(proof.Verified, "")
	b.shows("#verdict", "for the shop that it names", fmt.Sprint("up to entry ", covered))
	b.shows("#coverage", fmt.Sprintf("Entries 1 to %d: anchored and unchanged", covered), fmt.Sprintf("Entries %d to %d: not anchored yet", covered+1, size), "10 anchors")
	b.shows("#shop-address", j.Shop.String())
	b.shows("#facts", strings.TrimPrefix(b.node.URL, "http://")+" (this site’s choice)", "block ")
	if b.do(click("#anchors button")); b.count("#anchors .badge.verified") != 10 {
		t.Errorf("the anchors:\n%s", b.text("#anchors"))
	}
	share := eval[float64](b, `document.querySelector(".track .covered").offsetWidth / document.querySelector(".track").offsetWidth`)
	if want := float64(covered) / float64(size); share < want-0.01 || share > want+0.01 {
		t.Errorf("%.3f of the bar is covered, want %.3f", share, want)
	}

	b.choose(sample.Resaves["PowerShell"](j.Download()))
	b.ends(proof.Verified, "")
	b.act(click("#open-1"))
	b.ends(proof.Verified, "")

	b.choose(bytes.Replace(j.Download(), []byte("Alder"), []byte("Elder"), 1))
	b.ends(proof.Mismatch, "broken-chain")
	b.shows("#coverage", "Entry 3: something here was changed")
	b.hides("#decisions", ".track .covered")

	b.choose(forged(j, size, func(e []chain.Entry) { e[j.Anchors[6].Size+1].At = "yesterday" }).Download())
	b.ends(proof.Mismatch, "anchor-mismatch")
	b.shows("#coverage", fmt.Sprintf("Entries %d to %d: something here was changed", j.Anchors[6].Size+1, j.Anchors[7].Size))
	b.shows("#anchors", "Matches", "Differs")

	b.choose(forged(j, 200, func([]chain.Entry) {}).Download())
	b.ends(proof.Unverified, "older-copy")
	b.shows("#coverage", fmt.Sprintf("Entries 201 to %d: anchored, but missing from this copy", covered))

	b.choose(unanchored.Download())
	b.ends(proof.Unverified, "no-anchors")
	b.hides(".verified", ".covered")

	for content, code := range map[string]string{
		"": "not-json", "%PDF-1.7": "not-json", string(j.Download()[:5000]): "not-json", `{"name": "x"}`: "not-a-proof", `{"entries": []}`: "missing-field",
	} {
		b.choose([]byte(content))
		b.ends(proof.Malformed, code)
		b.hides("#journal", "#shop", "#story")
		b.shows("#facts", "none")
	}
}

func TestDecisionsOfAJournal(t *testing.T) {
	j := sample.New(1, 400, 5)
	decide(j, "late", "INV-LATE", "Quill", "It can wait.", "", true)
	j.Anchors = j.Anchors[:5]
	b := visit(t, j)
	b.choose(j.Download())
	b.ends(proof.Verified, "")
	b.shows("#tally", "1 not anchored yet")
	if b.count("#rows tbody tr") != 25 {
		t.Errorf("the first rows:\n%s", b.text("#rows"))
	}
	b.do(click("#more"))
	b.waitText("#rows", "INV-LATE")
	b.hides("#more")

	b.do(chromedp.SendKeys(chromedp.CSS("#search"), "PEÑA inv-00002"))
	b.waitText("#shown", "Showing 1 of 1 that match “PEÑA inv-00002”")
	b.act(click("#rows button"))
	b.ends(proof.Verified, "")
	b.contract("accepts")
	b.shows("#story", "INV-00002", "Tornillería Peña S.L.")
	b.hides("#journal")

	b.submit("#expected", j.Shop.String())
	b.waitText("#story", "INV-00002")
	b.shows("#verdict", "for the shop that you expect")

	b.act(click("#back"))
	b.shows("#shown", "Showing 1 of 1")
	b.hides("#story", "#contract", "#share", "#repeat")
	if focused := eval[string](b, `document.activeElement.id`); focused != "open-2" {
		t.Errorf("the keyboard is at %q, not back at the row", focused)
	}
}

func TestAJournalIsNoBetterThanItsWorstDecision(t *testing.T) {
	twice, early := sample.New(1, 300, 2), sample.New(2, 20, 1)
	decide(twice, "s", "INV-TWICE", "Quill", "Wait.", "", true)
	twice.Add(chain.Draft{Kind: "AGENT", Invoice: new("INV-TWICE"), Body: map[string]any{"fingerprint": "s", "choice": "PAY_NOW", "session": "s"}})
	twice.Anchor(twice.Size())
	decide(early, "s", "INV-EARLY", "Quill", "Wait.", "", false)
	b := visit(t, twice, early)

	b.choose(twice.Download())
	b.ends(proof.Mismatch, "second-entry")
	b.shows("#rows tbody tr:first-child", "INV-TWICE", "Mismatch")
	b.act(click("#open-1"))
	b.ends(proof.Mismatch, "second-entry")
	b.contract("silent")
	b.hides("#story", "#share")

	b.choose(early.Download())
	b.ends(proof.Unverified, "no-manifest")
	b.act(click("#open-1"))
	b.ends(proof.Unverified, "no-manifest")
	b.shows("#story", "Each entry is anchored")
}

func TestOlderCopy(t *testing.T) {
	j := sample.New(1, 200, 4)
	b := visit(t, j)
	older := forged(j, 150, func([]chain.Entry) {}).Download()

	b.choose(j.Download())
	b.ends(proof.Verified, "")
	b.compare(older)
	b.shows("#comparison", "Nothing was rewritten", fmt.Sprintf("only adds %d entries", len(j.Records)-150))
	b.compare([]byte("a letter"))
	b.shows("#comparison", "Not compared", "The older copy: ")

	b.choose(forged(j, len(j.Records), func(e []chain.Entry) { e[2].Body = strings.Replace(e[2].Body, "Alder", "Elder", 1) }).Download())
	b.ends(proof.Mismatch, "anchor-mismatch")
	b.hides("#comparison")
	b.drop("#compare", b.save("older.json", older))
	b.waitText("#comparison", "The copies conflict")
	b.shows("#comparison", "Changed entry 3", "/body/supplier")
	b.shows("#comparison del", "Alder Timber")
	b.shows("#comparison ins", "Elder Timber")
}

func (b *tab) drop(selector string, paths ...string) {
	b.Helper()
	at := eval[[]float64](b, `(e => (e.scrollIntoView(), [e.getBoundingClientRect().x + 9, e.getBoundingClientRect().y + 9]))(document.querySelector(%q))`, selector)
	for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		data := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: 1}
		must(chromedp.Call(b.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: at[0], Y: at[1], Data: data}))
	}
}

func TestDroppedFiles(t *testing.T) {
	j := sample.New(1, 50, 2)
	b := visit(t, j)
	path := b.save("journal.json", j.Download())
	b.drop(".drop", path, b.save("other.json", nil))
	b.waitText("#notice", "one file at a time")
	b.drop(".drop", path)
	b.ends(proof.Verified, "")
	b.shows("#source", "journal.json")
	b.hides("#notice")

	// The file stays on disk, where it can change after its audit.
	if err := os.WriteFile(path, bytes.ReplaceAll(j.Download(), []byte("Alder"), []byte("Elder")), 0o600); err != nil {
		t.Fatal(err)
	}
	b.act(click("#open-1"))
	b.ends(proof.Unverified, "file-changed")
	b.hides("#story")
}

func TestA100MBJournalCompletesOffTheMainThread(t *testing.T) {
	j := sample.New(1, 80_000, 100)
	file := j.Download()
	if len(file) < 100<<20 {
		t.Fatalf("the journal has only %d bytes", len(file))
	}
	b := visit(t, j)
	// Only a page that is not frozen can see the bar part of the way along.
	eval[int](b, `globalThis.seen = new Set, setInterval(() => seen.add(document.querySelector("#verdict progress")?.value ?? 0), 20)`)
	b.choose(file)
	b.ends(proof.Verified, "")
	if steps := eval[int](b, `[...seen].filter(value => value > 0 && value < 1).length`); steps < 3 {
		t.Errorf("the page saw %d steps of progress", steps)
	}

	// A check under way gives way to the next file.
	b.choose(file)
	b.choose([]byte("{}"))
	b.ends(proof.Malformed, "not-a-proof")
}
