package record_test

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"net/http"
	"strings"
	"testing"

	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/decision/record"
	"github.com/anchorlog/anchorlog/internal/storetest"
)

func TestBuiltInRedaction(t *testing.T) {
	s := storetest.New(t)
	for _, c := range [][2]string{
		{`{ "user": "a", "DB_Password": "hunter2" }`, `{ "user": "a", "DB_Password": "[redacted]" }`},
		{`[{"api\u005fkey":{"v":[1]},"n":1.50}]`, `[{"api\u005fkey":"[redacted]","n":1.50}]`},
		{`{"out":"{\"clientSecret\":\"a b\"}"}`, `{"out":"{\"clientSecret\":\"[redacted]\"}"}`},
		{`{"password": "a \" b", "cut sho`, `{"password": [redacted], "cut sho`},
		{`{'passphrase': 'a b'}`, `{'passphrase': [redacted]}`},
		{`Get "https://h/v1?api_key=abc&q=1": EOF`, `Get "https://h/v1?api_key=[redacted]&q=1": EOF`},
		{"dial postgres://erp:p@ss@db/erp", "dial postgres://erp:[redacted]@db/erp"},
		{"Authorization: Basic YTpi\nCookie: a=1; b=2\nHost: h", "Authorization: [redacted]\nCookie: [redacted]\nHost: h"},
		{"with Bearer abcdefghij.klmnop now", "with Bearer [redacted] now"},
		{"a -----BEGIN EC PRIVATE KEY-----\nMHc\n-----END EC PRIVATE KEY----- b", "a [redacted] b"},
		{"mnemonic: " + strings.Repeat("word ", 11) + "last\nnext", "mnemonic: [redacted]\nnext"},
		{"cast send --private-key 0xabc --value 1", "cast send --private-key [redacted] --value 1"},
		{"CI_TOKEN=" + strings.Repeat("a1", 8) + " make", "CI_TOKEN=[redacted] make"},
		{`{"token":"eyJhbGci.eyJzdWIi.c2ln","api_keys":["a"]}`, `{"token":"[redacted]","api_keys":"[redacted]"}`},
		{"the key sk-" + strings.Repeat("x", 24) + " is wrong", "the key [redacted] is wrong"},
		{"Your recovery phrase is:\n" + strings.Repeat("1. word\n", 24) + "Done", "Your recovery phrase is:\n[redacted]\nDone"},
		{"Yes, seed phrase: " + strings.Repeat("word, ", 11) + "last.", "Yes, seed phrase: [redacted]."},
		{"passphrase: correct horse\nuser: a", "passphrase: [redacted]\nuser: a"},
		{`["cast","--private-key","0xabc","0x1"]`, `["cast","--private-key","[redacted]","0x1"]`},
		{`[{"name":"DB_PASSWORD","value":"a"},{"name":"HOST","value":"h"}]`, `[{"name":"DB_PASSWORD","value":"[redacted]"},{"name":"HOST","value":"h"}]`},
		{"curl -s -u erp:hunter2 https://h", "curl -s -u erp:[redacted] https://h"},
		{"ALTER ROLE erp PASSWORD 'a''b c';", "ALTER ROLE erp PASSWORD '[redacted]';"},
		{"postgres://erp:123#abc@db", "postgres://erp:[redacted]@db"},
		{"login: password: a limit: 5000", "login: password: [redacted] limit: 5000"},
		{"password=a limit=5000", "password=[redacted] limit=5000"},
		{"AWS_SECRET_ACCESS_KEY=abc/def", "AWS_SECRET_ACCESS_KEY=[redacted]"},
		{"HTTP 200\n" + `{"api_keys":["a","b"],"n":1}`, "HTTP 200\n" + `{"api_keys":[redacted],"n":1}`},
		{`{"n":1}` + "\n" + `{"credentials":{"pin":"a"}}`, `{"n":1}` + "\n" + `{"credentials":[redacted]}`},
		{`[info] env [{"name":"DB_PASSWORD","value":"a"}]`, `[info] env [{"name":"DB_PASSWORD","value":"[redacted]"}]`},
		{`"a\nsk-` + strings.Repeat("x", 24) + `"`, `"a\n[redacted]"`},
		{`{"Proxy-Authorization":["Basic YTpi"]}`, `{"Proxy-Authorization":["[redacted]"]}`},
		{`[{"name":"Authorization","value":"Basic YTpi"}]`, `[{"name":"Authorization","value":"[redacted]"}]`},
		{`[["authorization","Basic YTpi"]]`, `[["authorization","[redacted]"]]`},
		{`{"Authorization":"token 1a2b:3c4d"}`, `{"Authorization":"[redacted]"}`},
		{"with Bearer 12|" + strings.Repeat("a", 40), "with Bearer [redacted]"},
		{`{"CI_TOKEN":"` + strings.Repeat("a1", 8) + `"}`, `{"CI_TOKEN":"[redacted]"}`},
		{"VAULT_TOKEN: " + strings.Repeat("a1", 8), "VAULT_TOKEN: [redacted]"},
		{"password:\ta\nuser:\tb", "password:\t[redacted]\nuser:\tb"},
		{`'password' => 'a', apiKey := "b", secret=b'c'`, `'password' => [redacted], apiKey := [redacted], secret=[redacted]`},
		{"**Password:** a, **API key**: b", "**Password:** [redacted] **API key**: [redacted]"},
		{`{'credentials': {'pins': ['a'], 'b': 'c'}, 'n': 1}`, `{'credentials': [redacted], 'n': 1}`},
		{`n = 1; api_keys = ["a", "b"] # two`, `n = 1; api_keys = [redacted] # two`},
		{"password = a #b", "password = [redacted]"},
		{`<w:User>u</w:User><w:Password Type="t">a b</w:Password>`, `<w:User>u</w:User><w:Password Type="t">[redacted]</w:Password>`},
		{`<w:Password Type="t">a b</w:Pa`, `<w:Password Type="t">[redacted]</w:Pa`},
		{"open erp:a@tcp(db:3306)/erp", "open erp:[redacted]@tcp(db:3306)/erp"},
		{"Server=db;Uid=erp;Pwd=a;Database=erp", "Server=db;Uid=erp;Pwd=[redacted];Database=erp"},
		{"-----BEGIN PGP PRIVATE KEY BLOCK-----\nlQO\n-----END PGP PRIVATE KEY BLOCK----- b", "[redacted] b"},
		{`{"Name":"/db/password","Type":"SecureString","Value":"a"}`, `{"Name":"/db/password","Type":"SecureString","Value":"[redacted]"}`},
		{`{"Name":"erp","SecretString":"a"}`, `{"Name":"erp","SecretString":"[redacted]"}`},
		{"DB_PASS=a SIGNING_KEY=b SECRET_KEY_BASE=c", "DB_PASS=[redacted] SIGNING_KEY=[redacted] SECRET_KEY_BASE=[redacted]"},
		{"rk_live_" + strings.Repeat("x", 24) + " glpat-" + strings.Repeat("x", 20), "[redacted] [redacted]"},
		{"db:\n  password: correct horse\n  user: a", "db:\n  password: [redacted]\n  user: a"},
		{"[db]\r\npassword = correct horse\r\nuser = a", "[db]\r\npassword = [redacted]\r\nuser = a"},
		{"- signing_key: |\n    a\n\n    b\n  user: c\n", "- signing_key: [redacted]\n  user: c\n"},
		{"credentials:\n  pin: a\n  code: b\n\nhost: h", "credentials: [redacted]\n\nhost: h"},
		{"api_keys:\n- a\n- b\nhost: h", "api_keys: [redacted]\nhost: h"},
		{"- api_keys:\n  - a\n- host: h", "- api_keys: [redacted]\n- host: h"},
		{"Your API key:\nhunter2\nKeep it safe", "Your API key: [redacted]\nKeep it safe"},
		{"env:\n- name: DB_PASSWORD\n  value: a b\n- name: HOST\n  value: h", "env:\n- name: DB_PASSWORD\n  value: [redacted]\n- name: HOST\n  value: h"},
		{`[{"value":{"secret":"a"},"secret":"b","name":"DB_PASSWORD"},{"value":"h","name":"HOST"}]`,
			`[{"value":"[redacted]","secret":"[redacted]","name":"DB_PASSWORD"},{"value":"h","name":"HOST"}]`},
		{`{"Value":"Basic YTpi","Key":"Authorization"}`, `{"Value":"[redacted]","Key":"Authorization"}`},
		{`{"name":"secret","n":1,"value":"a","value":"b"}`, `{"name":"secret","n":1,"value":"[redacted]","value":"[redacted]"}`},
		{`{"key":"api_key","type":"text","value":"a"}`, `{"key":"api_key","type":"text","value":"[redacted]"}`},
	} {
		call := called(t, s, record.Options{}, c[0], c[0], nil)
		equal(t, "answer", call.Saw, c[1])
		equal(t, "error", called(t, s, record.Options{}, nil, nil, errors.New(c[0])).Saw, c[1])
		if !strings.Contains(call.Args, "[redacted]") {
			t.Errorf("arguments: %s", call.Args)
		}
	}
	header := http.Header{"Authorization": {"Basic YTpi"}}
	equal(t, "header", called(t, s, record.Options{}, header, nil, nil).Args, `{"Authorization":["[redacted]"]}`)
}

func TestBytesInAStructAreRedactedAsTextIs(t *testing.T) {
	s := storetest.New(t)
	type response struct{ Body []byte }
	options := record.Options{Redact: func(_, text string) string { return strings.ReplaceAll(text, "4111", "[card]") }}
	for _, c := range [][2]string{
		{`{"api_key":"hunter2"}`, `{"api_key":"[redacted]"}`},
		{"USER=a\nPASSWORD=hunter2\n", "USER=a\nPASSWORD=[redacted]\n"},
		{"paid with 4111", "paid with [card]"},
		{"nothing to hide here", "nothing to hide here"},
		{"\x89PNG\r\n\x1a\n is no text", "\x89PNG\r\n\x1a\n is no text"},
	} {
		want := string(must(json.Marshal(response{[]byte(c[1])})))
		call := called(t, s, options, response{[]byte(c[0])}, response{[]byte(c[0])}, nil)
		equal(t, "arguments", call.Args, want)
		equal(t, "answer", call.Saw, want)
	}
}

func TestAHookThatPanicsLosesOnlyItsText(t *testing.T) {
	s := storetest.New(t)
	r := record.New(s, record.Options{Redact: func(_, text string) string {
		if strings.Contains(text, "4111") {
			panic(text)
		}
		return text
	}})
	ids, _ := r.Run(t.Context(), "test", func(_ context.Context, s *record.Session) error {
		must(s.Call("pay", nil))(`{"card":"4111","paid":"5"}`, nil)
		must(0, choose(s))
		return errors.New("card 4111 was refused")
	})
	session := verified(t, s, ids[0]).Session()
	equal(t, "answer", session.Calls[0].Saw, `{"card":"[redacted: the hook panicked]","paid":"5"}`)
	equal(t, "error", session.Error, "[redacted: the hook panicked]")
}

func TestAFailedToolsOutputIsRedactedAsItsAnswerWouldBe(t *testing.T) {
	s := storetest.New(t)
	options := record.Options{Redact: func(field, text string) string {
		if field == "email" {
			return "[email]"
		}
		return text
	}}
	for _, output := range []string{
		`{"credentials":{"user":"erp","pin":"hunter2"}}`, `[{"name":"DB_PASSWORD","value":"hunter2"}]`,
		`["cast","--private-key","hunter2"]`, `{"email":"hunter2@example.com"}`,
	} {
		answered := called(t, s, options, nil, output, nil).Saw
		if strings.Contains(answered, "hunter2") {
			t.Errorf("answer: %s", answered)
		}
		equal(t, "output", called(t, s, options, nil, output, errors.New("exit 1")).Saw, "exit 1\n"+answered)
		equal(t, "error", called(t, s, options, nil, "bye", errors.New(output)).Saw, answered+"\nbye")
	}
}

func TestEvidenceIsNotTakenForASecret(t *testing.T) {
	s := storetest.New(t)
	for _, text := range []string{
		`{"token": "USDC", "key": "INV-1", "input_tokens": 7, "authorization": "approved by the owner", "has_password": true}`,
		"Authorization: approved by the owner. The bearer of this note may reset a password at https://erp:8443/a@b",
		"PAY_TOKEN=0x" + strings.Repeat("ab", 20) + " for task-0123456789-0123456789-01",
		`see [1] and {"a": [1, 2]}, then [{"cut": "sho`,
		`{"PAY_TOKEN":"0x` + strings.Repeat("ab", 20) + `","FEE_TOKEN":"USDC","columns":["authorization","amount"]}`,
		`PWD=/srv/erp <a><password nil="true"/>5000</a>`,
		`{"fields":["password","user"],"name":"limit","value":"5000"}`,
		"password:\nlimit: 5000\nEnter your password:\nThe invoice was paid\n",
		"- name: DB_PASSWORD\n- name: limit\n  value: 5000",
		`{"value":"approved by the owner","name":"Authorization"}`,
		`{"tx":"0x` + strings.Repeat("ab", 32) + `","a":1,"a":"\ud800"}`,
	} {
		equal(t, "answer", called(t, s, record.Options{}, text, text, nil).Saw, text)
	}
}

func TestHookSeesEveryFreeText(t *testing.T) {
	s := storetest.New(t)
	const secret = `4111"1111`
	r := record.New(s, record.Options{Model: secret, Redact: func(field, text string) string {
		if field == "card" {
			return "[card]"
		}
		return strings.ReplaceAll(text, secret, "[gone]")
	}})
	_, err := r.Run(t.Context(), secret, func(ctx context.Context, s *record.Session) error {
		must(s.Call(secret, map[string]any{secret: []any{secret}, "card": 41111111}))(struct{ Text string }{secret}, nil)
		check := must(r.Check(ctx, record.Check{Subject: "S", Action: "ASK", Supplier: secret, Reasons: []string{secret},
			Limits: map[string]string{"l": secret}, Findings: []decision.Finding{{Control: secret, Outcome: secret, Reason: secret}}}))
		must(0, r.Answer(ctx, check, record.Answer{By: secret, Note: secret}))
		id := must(s.Choose(record.Choice{Subject: "S", Action: "A", Check: check, Reason: secret, Question: secret, Recommendation: secret}))
		must(0, r.Pay(ctx, id, record.Payment{Status: record.Failed, Supplier: secret, Reason: secret}))
		s.Summarize(secret)
		return errors.New(secret)
	})
	equal(t, "the caller's error", err.Error(), secret)
	equal(t, "kinds", kinds(s), "POLICY RUN DECISION ANSWER PAYMENT SESSION AGENT MANIFEST")
	for _, r := range records(s) {
		if strings.Contains(r.Body, `4111\`) || strings.Contains(r.Body, "41111111") || strings.Contains(r.Body, "3431313122") {
			t.Errorf("%s: %s", r.Kind, r.Body)
		}
	}
}

func TestAwkwardValuesDoNotFailTheCommit(t *testing.T) {
	s := storetest.New(t)
	cycle := map[string]any{}
	cycle["self"] = cycle
	deep := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for _, c := range []struct{ value, args any }{
		{math.NaN(), `"[a float64 that has no JSON form]"`},
		{struct{ json.Marshaler }{}, `"[a struct { json.Marshaler } that has no JSON form]"`},
		{cycle, `"[a map[string]interface {} that has no JSON form]"`},
		{struct{ password string }{"hunter2"}, `{}`},
		{[]byte("a\xffb"), "\"a\uFFFDb\""},
		{deep(253), deep(253)},
		{deep(254), `"` + deep(254) + `"`},
		{`{"a":1,"a":2}`, `"{\"a\":1,\"a\":2}"`},
	} {
		equal(t, "arguments", called(t, s, record.Options{}, c.value, c.value, nil).Args, c.args)
	}
}

func TestANilPointerAsAnErrorDoesNotLoseTheSession(t *testing.T) {
	s := storetest.New(t)
	var failure *fs.PathError
	const text = "[a *fs.PathError that has no text]"
	equal(t, "the tool's", called(t, s, record.Options{}, nil, nil, failure).Saw, text)
	ids, _ := record.New(s, record.Options{}).Run(t.Context(), "test", func(_ context.Context, s *record.Session) error {
		must(0, choose(s))
		return failure
	})
	equal(t, "the session's", verified(t, s, ids[0]).Session().Error, text)
	record.From(t.Context()).Summarize("outside a session")
}
