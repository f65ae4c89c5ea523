package record

import (
	"regexp"
	"slices"
	"strings"
)

// "token", "key" and "authorization" alone are left out on purpose: in accounts they often name the evidence.
const secretNames = `(?:password|passwd|passphrase|secret|mnemonic|cookie|credential|(?:seed|recovery)[-_ ]?phrase)s?|` +
	`(?:api|priv|private|secret|secret[-_ ]?access|encryption|signing)[-_ ]?keys?|secret[-_]?(?:string|key_base)|db_pass|` +
	`(?:access|refresh|auth|api|session|bearer)[-_ ]?token`

// credential is the value of an Authorization header, as opposed to words such as "approved by the owner".
const credential = `(?:basic|bearer|token|apikey) +[\w.~+/=:|-]+|(?:\w+ +)?[\w.~+/=-]{20,}`

// token is the value of a variable such as CI_TOKEN, as opposed to a coin's address or symbol.
const token = `(?:[1-9A-Za-z]|0[^x\s])[\w.~+/=-]{15,}`

// listOfQuoted is a list or a map as Python, TOML or YAML spells it.
const listOfQuoted = `[{[]+\s*["'](?:[^{}[\]]|[{[][^{}[\]]*[}\]])*[}\]]?`

var (
	secretField     = regexp.MustCompile(`(?i)(?:` + secretNames + `)$`)
	secretFlag      = regexp.MustCompile(`(?i)^--[\w-]*(?:` + secretNames + `)$`)
	credentialValue = regexp.MustCompile(`(?i)^(?:` + credential + `)$`)
	tokenValue      = regexp.MustCompile(`^` + token)

	// Every one of secretNames has one of nameWords in it.
	nameWords = []string{"pass", "secret", "mnemonic", "cookie", "credential", "key", "token", "phrase"}

	// Each pattern keeps its first group and drops the rest. It is tried only on a text that has one of
	// its words, since a search is far slower than that test.
	secretPatterns = []struct {
		words   []string
		pattern *regexp.Regexp
	}{
		{[]string{"private key"}, regexp.MustCompile(`(?s)()-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|$)`)},
		{[]string{"bearer "}, regexp.MustCompile(`(?i)(\bbearer +)(?:\d+\|)?[\w.~+/=-]{16,}`)},
		{[]string{"://"}, regexp.MustCompile(`(://[^\s/:@]*:)[^\s/]+(@)`)},
		{[]string{"authorization"}, regexp.MustCompile(`(?i)(authorization\\?["']? *[:=][ \\"'[]*)(?:` + credential + `)`)},
		{[]string{"mnemonic", "phrase"}, regexp.MustCompile(`(?i)((?:mnemonic|(?:seed|recovery)[-_ ]?phrase)(?: is)?[\s:=]+)` +
			`(?:\pL+(?: \pL+){11,}|(?:[\d.) ]*\pL+[\s,]+){11,23}[\d.) ]*\pL+)`)}, // on one line, or as a list
		{[]string{"passphrase"}, regexp.MustCompile(`(?i)(passphrase: *)[^\s"'\\][^\r\n]*`)},
		{[]string{"--"}, regexp.MustCompile(`(?i)(--[\w-]*?(?:` + secretNames + `) +)(?:"[^"]*"?|'[^']*'?|[^\s-]\S*)`)},
		{[]string{"_token"}, regexp.MustCompile(`([A-Z]_TOKEN["']?[ \t]*[:=][ \t]*["']?)` + token)},
		{
			[]string{"eyj", "sk-", "k_live_", "k_test_", "ghp_", "gho_", "ghs_", "ghu_", "glpat-", "github_pat_", "xox", "age-secret-key-"},
			regexp.MustCompile(`()\b(?:eyJ[\w-]+\.eyJ[\w-]+\.[\w-]+|(?:sk-|[rs]k_(?:live|test)_|gh[posu]_|glpat-|github_pat_|xox[abp]-|AGE-SECRET-KEY-)[\w-]{20,})`),
		},
		{[]string{"</"}, regexp.MustCompile(`(?i)(<[\w:.-]*(?:` + secretNames + `)(?:\s[^<>]*[^<>/])?>)(?:<!\[CDATA\[.*?\]\]>|[^<]+)(</)`)},
		{[]string{"@tcp(", "@unix("}, regexp.MustCompile(`(\w:)[^\s"]+(@(?:tcp|unix)\()`)},
		{[]string{"pwd="}, regexp.MustCompile(`(?i)((?:; *|MYSQL_)pwd=)(?:\{[^}]*\}|[^\s;]+)`)}, // PWD alone is the shell's folder
		{[]string{"curl "}, regexp.MustCompile(`(\s(?:-u *|--user +)["']?[^\s:"']*:)[^\s"']+`)},
		{[]string{"password '", "identified by '"}, regexp.MustCompile(`(?i)(\b(?:password|identified by) ')(?:[^']|'')+(')`)},
		{[]string{"cookie:"}, regexp.MustCompile(`(?i)(cookie: *)[^\r\n]+`)},
		{
			nameWords,
			regexp.MustCompile(`(?i)((?:` + secretNames + `)(?:\\?["']|\*\*)?[ \t]*(?::\*\* |:=|=>|[:=])[ \t]*)` +
				`(?:\[redacted\]|` + listOfQuoted + `|b?"(?:[^"\\]|\\.)*"?|b?'[^']*'?|\\".*?(?:\\"|$)|[^\s&"']+)`),
		},
	}
)

// withoutSecrets removes what is known for a secret from text that is not JSON.
func withoutSecrets(text string) string {
	lower := strings.ToLower(text)
	hasAny := func(words []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(lower, word) })
	}
	for _, secret := range secretPatterns {
		if hasAny(secret.words) {
			text = secret.pattern.ReplaceAllString(text, "${1}"+redacted+"${2}")
		}
	}
	if hasAny(nameWords) { // last, since it would take the first line of a key or a quoted value that has several
		text = withoutSecretSettings(text)
	}
	return text
}

// holdsCredential is for the names that are secret only with a value of the right shape.
func holdsCredential(name, value string) bool {
	return strings.HasSuffix(strings.ToLower(name), "authorization") && credentialValue.MatchString(value) ||
		strings.HasSuffix(name, "_TOKEN") && tokenValue.MatchString(value)
}

func isSecretName(name string) bool { return secretField.MatchString(name[max(len(name)-32, 0):]) }
