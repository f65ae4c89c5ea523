package browser_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/google/go-cmp/cmp"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/internal/faultnode"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/internal/testenv"
	"github.com/anchorlog/anchorlog/proof"
)

func TestEntryProofVerdicts(t *testing.T) {
	j, elsewhere := sample.New(1, 60, 3), sample.New(2, 20, 1)
	b := visit(t, j)
	file := fileOf(must(opened(j).Prove(t.Context(), 3)))

	b.choose(file)
	b.ends(proof.Verified, "")
	b.shows("#story", "Entry 3 of the journal: DECISION", "Alder Timber Supply", "by anchor 1")
	b.hides("#contract", "#share")

	b.choose(bytes.Replace(file, []byte("Alder"), []byte("Elder"), 1))
	b.ends(proof.Mismatch, "wrong-hash")
	b.hides("#story")

	b.choose(fileOf(must(opened(elsewhere).Prove(t.Context(), 3))))
	b.ends(proof.Unverified, "no-anchors")
	b.hides("#story")

	b.choose(bytes.Replace(file, []byte(`"index"`), []byte(`"place"`), 1))
	b.ends(proof.Malformed, "missing-field")
}

func edited(p decision.Proof, kind, old, text string) decision.Proof {
	p.Proofs = slices.Clone(p.Proofs)
	entry := &p.Proofs[slices.IndexFunc(p.Proofs, func(p proof.Proof) bool { return p.Entry.Kind == kind })].Entry
	entry.Body = strings.Replace(entry.Body, old, text, 1)
	return p
}

func TestDecisionVerdictsAsFileAndLink(t *testing.T) {
	j := sample.New(1, 60, 3)
	decide(j, "quoted", `INV "7"`, "Quill", "Wait.", "", true)
	decide(j, "early", "INV-EARLY", "Quill", "Wait.", "", false)
	honest := proofOf(j, "INV-00001")
	b := visit(t, j)
	for _, c := range []struct {
		proof          decision.Proof
		verdict        proof.Verdict
		code, contract string
	}{
		{honest, proof.Verified, "", "accepts"},
		{proofOf(j, `INV "7"`), proof.Verified, "", "abstains"},
		// The contract accepts this one, since it sees only the MANIFEST.
		{edited(honest, "SESSION", "sample-model", "better-model"), proof.Mismatch, "wrong-hash", "partial"},
		{edited(honest, "MANIFEST", "PAY_NOW", "HOLD"), proof.Mismatch, "wrong-hash", "refuses"},
		{proofOf(j, "INV-EARLY"), proof.Unverified, "no-manifest", "silent"},
	} {
		for _, give := range []func(){func() { b.choose(fileOf(c.proof)) }, func() { b.follow(must(c.proof.Link(b.url))) }} {
			give()
			b.ends(c.verdict, c.code)
			b.contract(c.contract)
			if c.verdict != proof.Verified {
				b.hides(".verified", "#share", ".topic-choice", `:has([data-state="partial"]) #repeat`)
				if text := b.text("#contract"); strings.Contains(text, "Verified") {
					t.Errorf("the contract's answer reads as a pass: %s", text)
				}
			}
		}
	}

	b.choose(fileOf(honest))
	b.contract("accepts")
	if hash := eval[string](b, `location.hash`); hash != "" {
		t.Errorf("the address bar still has the last link: %.40s", hash)
	}
	b.shows("#story", "chose to pay INV-00001 at once", "The goods arrived", "three way match", "Largest payment", "Approved by owner", "complete and booked", "list_open_invoices")
	b.shows("#repeat a", "https://explorer.example/address/"+b.evm.Verifier.String())

	b.choose(bytes.Replace(fileOf(honest), []byte(`"session"`), []byte(`"invoice"`), 1))
	b.ends(proof.Malformed, "repeated-key")
	b.hides("#contract", "#story", "#repeat")
}

func TestAContractThatContradictsUsIsAWarning(t *testing.T) {
	j := sample.New(1, 30, 1)
	b := visit(t, j)
	b.node.Set(faultnode.Edit("eth_call", func(_ faultnode.Call, a *faultnode.Answer) {
		a.Result = bytes.Replace(a.Result, fmt.Appendf(nil, "%x", "PAY_NOW"), fmt.Appendf(nil, "%x", "PAY_NOT"), 1)
	}))
	b.choose(fileOf(proofOf(j, "INV-00001")))
	b.ends(proof.Verified, "")
	b.contract("contradicts")
	b.shows("#contract", "another choice")
}

func TestANodeThatFallsBehindTheVerdictGivesNoAnswer(t *testing.T) {
	j := sample.New(1, 30, 1)
	b := visit(t, &sample.Journal{Shop: j.Shop})
	before, _ := b.evm.Head()
	if err := b.evm.Anchor(j.Shop, j.Anchors[0].Head); err != nil {
		t.Fatal(err)
	}
	b.choose(j.Download())
	b.ends(proof.Verified, "")
	b.node.Set(faultnode.Behind(before))
	b.act(click("#open-1"))
	b.ends(proof.Verified, "")
	b.contract("silent")
}

func TestLinks(t *testing.T) {
	j := sample.New(1, 30, 1)
	b := visit(t, j)
	p := proofOf(j, "INV-00001")
	link := must(p.Link(b.url))
	for _, length := range []int{len(link) - 3, len(link) / 2, len(b.url + "#proof="), len(b.url + "#proof")} {
		b.follow(link[:length])
		b.ends(proof.Malformed, "bad-link")
		b.hides("#story", "#shop")
	}
	b.act(chromedp.Evaluate[chromedp.Void](fmt.Sprintf("location.href = %q", link))) // no new document loads
	b.ends(proof.Verified, "")

	b.do(click("#another"))
	b.submit("#link", "<"+must(p.Link("https://audit.example/"))+">")
	b.ends(proof.Verified, "")
	b.shows("#story", "INV-00001")
}

func TestEmbcosLinkAndJournal(t *testing.T) {
	file := testenv.ReadShared(t, "vectors/embco/decision.json")
	var fixture struct {
		Shop     chain.Address
		Anchors  []proof.Anchor
		Bundle   json.RawMessage
		ArcValue string
	}
	if err := json.Unmarshal(file, &fixture); err != nil {
		t.Fatal(err)
	}
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	must(w.Write(fixture.Bundle))
	w.Close()
	for i := range fixture.Anchors {
		fixture.Anchors[i].Time = sample.Start
	}
	b := visit(t, &sample.Journal{Shop: fixture.Shop, Anchors: fixture.Anchors})
	b.follow(b.url + "#proof=" + base64.RawURLEncoding.EncodeToString(zipped.Bytes()))
	b.ends(proof.Verified, "")
	b.contract("accepts")
	if value := b.text("#repeat pre"); value != fixture.ArcValue {
		t.Errorf("the value for the explorer is not embco's:\n%s", value)
	}
	b.choose(file)
	b.ends(proof.Verified, "")
	b.shows("#rows", "PINV-1")
}

func TestPassingADecisionOn(t *testing.T) {
	j := sample.New(1, 30, 1)
	b := visit(t, j)
	downloads := t.TempDir()
	must(chromedp.CallBrowser(b.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: downloads}))
	for _, name := range []string{"clipboard-read", "clipboard-write"} {
		must(chromedp.CallBrowser(b.ctx, cdpbrowser.SetPermission, cdpbrowser.SetPermissionParams{Permission: &cdpbrowser.PermissionDescriptor{Name: name}, Setting: "granted"}))
	}
	b.choose(j.Download())
	b.ends(proof.Verified, "")
	b.act(click("#open-1"))
	b.contract("accepts")
	b.shows("#share", "Anyone who gets one can read")

	want := proofOf(j, "INV-00001")
	b.do(click("#save-proof"))
	b.until("the file", func() bool {
		saved, _ := os.ReadFile(filepath.Join(downloads, "decision.json"))
		return bytes.Equal(saved, fileOf(want))
	})
	b.do(click("#copy-link"))
	b.waitText("#shared", "Copied")
	link := eval[string](b, `navigator.clipboard.readText()`)
	if diff := cmp.Diff(want, must(decision.ParseLink(link))); diff != "" || !strings.HasPrefix(link, b.url+"#proof=") {
		t.Errorf("the link %.80s: %s", link, diff)
	}
	b.follow(link)
	b.ends(proof.Verified, "")
}
