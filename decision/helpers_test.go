package decision_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/proof"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expect requires a verdict and a code, written as "mismatch no-agent" or "verified".
func expect(t testing.TB, err error, want string) {
	t.Helper()
	if got := outcome(err); got != want {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
}

func outcome(err error) string {
	if err == nil {
		return "verified"
	}
	if e, ok := errors.AsType[*proof.Error](err); ok {
		return e.Verdict.String() + " " + e.Code
	}
	return "an error with no verdict"
}

func open(t testing.TB, s *sample.Journal) *proof.Journal {
	t.Helper()
	f, err := chain.Open(t.Context(), bytes.NewReader(s.Download()))
	must(t, err)
	j, err := s.Verifier().Open(t.Context(), f)
	must(t, err)
	return j
}

func file(t testing.TB, p decision.Proof) []byte {
	t.Helper()
	var b bytes.Buffer
	_, err := p.WriteTo(&b)
	must(t, err)
	return b.Bytes()
}

func numbers(d *decision.Decision) (list []uint64) {
	for _, e := range d.Entries() {
		list = append(list, e.Record().Number)
	}
	return list
}

var (
	ours   = decision.ID{Session: "s", Invoice: "I-1"}
	paidTx = "0x" + strings.Repeat("ab", 32)
)

// A line is an entry to write. Its body is given as text, so that it can be one that no writer of ours makes.
type line struct {
	kind, invoice string
	run           int64
	body          string
}

// lines are the entries that tests build journals from, by name. Those of honest are one decision.
var lines = map[string]line{
	"policy":    {"POLICY", "", 1, `{"policy":"p","values":{"max_per_payment":"5000","max_price_increase":"0.15","region":"EU"}}`},
	"run":       {"RUN", "", 1, `{"policy":"p"}`},
	"check":     {"DECISION", "I-1", 1, `{"action":"ASK","amount":"125.50","currency":"EUR","due_date":null,"findings":[["duplicate","PASS","none found"]],"fingerprint":"f","invoice_amount":"116","rate":"1.0819","reasons":["new wallet"],"supplier":"Añil \"&\" Co"}`},
	"answer":    {"ANSWER", "I-1", 0, `{"answered_by":"owner","fingerprint":"f","note":"fine","verdict":"APPROVE"}`},
	"submitted": {"PAYMENT", "I-1", 0, `{"amount":"125.5","payee":"0xabc","session":"s","status":"SUBMITTED","tx_hash":null}`},
	"complete":  {"PAYMENT", "I-1", 0, `{"amount":"125.5","invoice_ref":"0x01","payee":"0xabc","session":"s","status":"COMPLETE","tx_hash":"` + paidTx + `"}`},
	"session":   {"SESSION", "", 0, `{"finished":true,"id":"s","model":"m","trace":[{"args":{"n":1},"ok":true,"saw":"{\"cut","tool":"open"},{"args":{},"ok":false,"refused":"over budget","tool":"move"}],"wakes":[{"kind":"start","text":"morning"}]}`},
	"agent":     {"AGENT", "I-1", 0, `{"choice":"PAY_NOW","fingerprint":"f","pay_on":null,"reason":"due","session":"s"}`},
	"manifest": {"MANIFEST", "I-1", 0, `{"amount":"125.50","choice":"PAY_NOW","entries":[LIST],"payment":"COMPLETE","reason_hex":"647565","session":"s","supplier_hex":"` +
		hex.EncodeToString([]byte(`Añil "&" Co`)) + `","tx":"` + paidTx + `"}`},
	"recorded": {"PAYMENT", "I-1", 0, `{"amount":"125.5","session":"s","status":"RECORDED","tx_hash":null}`},

	"early-manifest": {"MANIFEST", "I-1", 0, `{"entries":[LIST],"session":"s"}`},
	"note":           {"EXPLANATION", "I-1", 0, `{"fingerprint":"f","session":"s"}`},
}

const honest = "policy run check answer submitted complete session agent manifest recorded"

// write builds a journal from the words of a script, and returns the numbers of the entries for a proof.
//
//	name            that line; it is in the proof, and each later MANIFEST lists it
//	-name           the same, but no MANIFEST lists it
//	~name           the same, but it is left out of the proof
//	-~name          neither listed nor in the proof
//	name/old/new    with that change to its body, invoice or run
//	|               an anchor; a script with none gets one at its end
func write(script string) (s *sample.Journal, proved []uint64) {
	s = &sample.Journal{Shop: chain.Address{0x5c}}
	var listed []string
	for word := range strings.FieldsSeq(script) {
		if word == "|" {
			s.Anchor(s.Size())
			continue
		}
		word, unlisted := strings.CutPrefix(word, "-")
		word, leftOut := strings.CutPrefix(word, "~")
		parts := strings.Split(word, "/")
		l, ok := lines[parts[0]]
		if !ok {
			panic("no line is named " + parts[0])
		}
		for parts = parts[1:]; len(parts) > 0; parts = parts[2:] {
			switch old, change := parts[0], parts[1]; {
			case old == "INVOICE":
				l.invoice = change
			case old == "RUN":
				l.run = int64(change[0] - '0')
			case old == "BODY":
				l.body = change
			case strings.Contains(l.body, old):
				l.body = strings.ReplaceAll(l.body, old, change)
			default:
				panic(old + " is not in " + l.body)
			}
		}
		e := chain.Entry{
			Kind: l.kind, At: sample.Start.Add(time.Duration(s.Size()) * time.Second).Format(time.RFC3339),
			Body: strings.ReplaceAll(l.body, "LIST", strings.Join(listed, ",")),
		}
		if l.invoice != "" {
			e.Invoice = &l.invoice
		}
		if l.run != 0 {
			e.Run = &l.run
		}
		s.Records = append(s.Records, e)
		s.Rehash()
		if !unlisted {
			listed = append(listed, `"`+s.Records[s.Size()-1].Hash.String()+`"`)
		}
		if !leftOut {
			proved = append(proved, s.Size())
		}
	}
	if s.Anchors == nil {
		s.Anchor(s.Size())
	}
	return s, proved
}

// bundle proves the entries one by one, as someone would who wants to pass them off as a decision.
func bundle(t testing.TB, s *sample.Journal, entries []uint64) decision.Proof {
	t.Helper()
	j := open(t, s)
	p := decision.Proof{Shop: s.Shop, Session: ours.Session, Invoice: ours.Invoice}
	for _, number := range entries {
		inner, err := j.Prove(t.Context(), number)
		must(t, err)
		p.Proofs = append(p.Proofs, inner)
	}
	return p
}

// honestProof returns a proof that verifies, under three anchors.
func honestProof(t testing.TB) (*sample.Journal, decision.Proof) {
	s, entries := write("policy run check | answer submitted complete session agent manifest | recorded -~note |")
	return s, bundle(t, s, entries)
}

func index(t testing.TB, j *proof.Journal) *decision.Index {
	t.Helper()
	x, err := decision.ReadIndex(t.Context(), j)
	must(t, err)
	return x
}
