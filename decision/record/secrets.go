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

	// Every one of secretNames ends in one of these, but for a last s.
	nameEndings = []string{"password", "passwd", "pas", "phrase", "secret", "mnemonic", "cookie", "credential", "key", "string", "base", "token"}

	// Each pattern keeps its first group and drops the rest. A search is slow, so it is tried only if the text,
	// in lower case, passes a quick test.
	secretPatterns = []struct {
		mayFind func(lower string) bool
		pattern *regexp.Regexp
	}{
		{has("private key"), regexp.MustCompile(`(?s)()-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|$)`)},
		{has("bearer "), regexp.MustCompile(`(?i)(\bbearer +)(?:\d+\|)?[\w.~+/=-]{16,}`)},
		{has("://"), regexp.MustCompile(`(://[^\s/:@]*:)[^\s/]+(@)`)},
		{has("authorization"), regexp.MustCompile(`(?i)(authorization\\?["']? *[:=][ \\"'[]*)(?:` + credential + `)`)},
		{has("mnemonic", "phrase"), regexp.MustCompile(`(?i)((?:mnemonic|(?:seed|recovery)[-_ ]?phrase)(?: is)?[\s:=]+)` +
			`(?:\pL+(?: \pL+){11,}|(?:[\d.) ]*\pL+[\s,]+){11,23}[\d.) ]*\pL+)`)}, // on one line, or as a list
		{has("passphrase"), regexp.MustCompile(`(?i)(passphrase: *)[^\s"'\\][^\r\n]*`)},
		{has("--"), regexp.MustCompile(`(?i)(--[\w-]*?(?:` + secretNames + `) +)(?:"[^"]*"?|'[^']*'?|[^\s-]\S*)`)},
		{has("_token"), regexp.MustCompile(`([A-Z]_TOKEN["']?[ \t]*[:=][ \t]*["']?)` + token)},
		{
			hasWordStart("eyj", "sk-", "sk_", "rk_", "ghp_", "gho_", "ghs_", "ghu_", "glpat-", "github_pat_", "xox", "age-secret-key-"),
			regexp.MustCompile(`()\b(?:eyJ[\w-]+\.eyJ[\w-]+\.[\w-]+|(?:sk-|[rs]k_(?:live|test)_|gh[posu]_|glpat-|github_pat_|xox[abp]-|AGE-SECRET-KEY-)[\w-]{20,})`),
		},
		{hasSecretTag, regexp.MustCompile(`(?i)(<[\w:.-]*(?:` + secretNames + `)(?:\s[^<>]*[^<>/])?>)(?:<!\[CDATA\[.*?\]\]>|[^<]+)(</)`)},
		{has("@tcp(", "@unix("), regexp.MustCompile(`(\w:)[^\s"]+(@(?:tcp|unix)\()`)},
		{has("pwd="), regexp.MustCompile(`(?i)((?:; *|MYSQL_)pwd=)(?:\{[^}]*\}|[^\s;]+)`)}, // PWD alone is the shell's folder
		{has("curl "), regexp.MustCompile(`(\s(?:-u *|--user +)["']?[^\s:"']*:)[^\s"']+`)},
		{has("password '", "identified by '"), regexp.MustCompile(`(?i)(\b(?:password|identified by) ')(?:[^']|'')+(')`)},
		{has("cookie:"), regexp.MustCompile(`(?i)(cookie: *)[^\r\n]+`)},
		{
			hasLabel,
			regexp.MustCompile(`(?i)((?:` + secretNames + `)(?:\\?["']|\*\*)?[ \t]*(?::\*\* |:=|=>|[:=])[ \t]*)` +
				`(?:\[redacted\]|` + listOfQuoted + `|b?"(?:[^"\\]|\\.)*"?|b?'[^']*'?|\\".*?(?:\\"|$)|[^\s&"']+)`),
		},
	}
)

// withoutSecrets removes what is known for a secret from text that is not JSON.
func withoutSecrets(text string) string {
	lower := strings.ToLower(text)
	for _, secret := range secretPatterns {
		if secret.mayFind(lower) {
			text = secret.pattern.ReplaceAllString(text, "${1}"+redacted+"${2}")
		}
	}
	// Last, since it would take only the first line of a key or a quoted value that has several.
	if hasLabel(lower) || strings.Contains(lower, "name") && strings.Contains(lower, "value") {
		text = withoutSecretSettings(text)
	}
	return text
}

func has(words ...string) func(string) bool {
	return func(text string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	}
}

// hasWordStart is has, but passes over the "sk-" in "risk-based".
func hasWordStart(starts ...string) func(string) bool {
	return func(text string) bool {
		return slices.ContainsFunc(starts, func(start string) bool {
			before, rest, found := strings.Cut(text, start)
			for found && before != "" && 'a' <= before[len(before)-1] && before[len(before)-1] <= 'z' {
				before, rest, found = strings.Cut(rest, start)
			}
			return found
		})
	}
}

// hasLabel reports whether a secret's name stands before a colon or an equals sign.
func hasLabel(text string) bool {
	for {
		end := strings.IndexAny(text, ":=")
		if end < 0 {
			return false
		}
		if isSecretName(strings.TrimRight(text[:end], " \t\r\n\\\"'*")) {
			return true
		}
		text = text[end+1:]
	}
}

// hasSecretTag reports whether a secret's name ends a word of an XML tag.
func hasSecretTag(text string) bool {
	inTag := false
	for i := range len(text) {
		switch text[i] {
		case '<':
			inTag = true
		case '>', ' ', '\t', '\r', '\n', '\f':
			if inTag && isSecretName(text[:i]) {
				return true
			}
			inTag = inTag && text[i] != '>'
		}
	}
	return false
}

// holdsCredential is for the names that are secret only with a value of the right shape.
func holdsCredential(name, value string) bool {
	return strings.HasSuffix(strings.ToLower(name), "authorization") && credentialValue.MatchString(value) ||
		strings.HasSuffix(name, "_TOKEN") && tokenValue.MatchString(value)
}

func isSecretName(name string) bool {
	name = name[max(len(name)-32, 0):]
	stem := strings.TrimSuffix(strings.ToLower(name), "s")
	return slices.ContainsFunc(nameEndings, func(ending string) bool { return strings.HasSuffix(stem, ending) }) && secretField.MatchString(name)
}
