package record

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/anchorlog/anchorlog/chain"
)

// Whatever a tool returns, it can be written in the room that was counted for it, JSON stays JSON,
// and a password beside it is gone.
func FuzzToolText(f *testing.F) {
	for _, seed := range []string{"", `{"a":[1,"\u0000",{"secret":"x"}]}`, "\xff", `["[\"://a:b@\"]"]`, "api_key='", strings.Repeat("é\x01\"", 40)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		clean := redactor{}.text("saw", text)
		if isContainer(text) && !isContainer(clean) {
			t.Fatalf("%q is no longer JSON", clean)
		}
		kept := cut(clean, leastRoom)
		body, err := chain.Canonical(kept)
		if err != nil {
			t.Fatal(err)
		}
		hashed, err := chain.Canonical(string(body))
		if size := len(hashed) - len(`"\"\""`); err != nil || size > writtenSize(kept) || size > leastRoom {
			t.Fatalf("%q takes %d bytes: %v", kept, size, err)
		}
		if _, err := chain.Canonical([]any{[]any{[]any{asValue(clean)}}}); err != nil {
			t.Fatal(err)
		}
		secret := "hunter" + strings.Repeat("2", len(text)+1)
		if saw := (redactor{}).text("saw", asText(map[string]string{"note": text, "password": secret})); strings.Contains(saw, secret) {
			t.Fatalf("the password is in %q", saw)
		}
	})
}

// The quick tests only save time: they pass whatever the search behind them would find.
func TestQuickTestsHideNoSecret(t *testing.T) {
	names := rapid.StringMatching(`[a-z_]{0,3}(?:` + secretNames + `)`)
	rapid.Check(t, func(t *rapid.T) {
		for _, name := range rapid.SliceOfN(names, 20, 20).Draw(t, "names") {
			if !isSecretName(name) || !isSecretName(strings.ToUpper(name)) {
				t.Fatalf("%q is not known for a secret's name", name)
			}
		}
		for _, secret := range secretPatterns {
			text := rapid.StringMatching(strings.ReplaceAll(secret.pattern.String(), "(?i)", "")).Draw(t, "text")
			if strings.Contains(secret.pattern.String(), "--user") { // which takes its command for granted
				text = "curl " + text
			}
			if !secret.mayFind(strings.ToLower(text)) {
				t.Fatalf("%q is not searched for %s", text, secret.pattern)
			}
		}
	})
}
