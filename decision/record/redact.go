package record

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const redacted = "[redacted]"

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

// maxEmbedding bounds JSON inside a string inside JSON, where each level is read again.
const maxEmbedding = 8

var (
	secretField     = regexp.MustCompile(`(?i)(?:` + secretNames + `)$`)
	secretFlag      = regexp.MustCompile(`(?i)^--[\w-]*(?:` + secretNames + `)$`)
	credentialValue = regexp.MustCompile(`(?i)^(?:` + credential + `)$`)
	tokenValue      = regexp.MustCompile(`^` + token)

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
			[]string{"pass", "secret", "mnemonic", "cookie", "credential", "key", "token", "phrase"},
			regexp.MustCompile(`(?i)((?:` + secretNames + `)(?:\\?["']|\*\*)?[ \t]*(?::\*\* |:=|=>|[:=])[ \t]*)` +
				`(?:\[redacted\]|` + listOfQuoted + `|b?"(?:[^"\\]|\\.)*"?|b?'[^']*'?|\\".*?(?:\\"|$)|[^\s&"']+)`),
		},
	}
)

// A redactor makes text fit to be written for good.
type redactor struct {
	hook     func(field, text string) string
	embedded int
}

// note is text for a field that has no room of its own.
func (r redactor) note(field, text string) string { return cut(r.text(field, text), noteRoom) }

// text returns valid UTF-8 without secrets. JSON is searched value by value, so that escapes hide nothing, and
// stays as it was spelt unless something is removed.
func (r redactor) text(field, text string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	if r.embedded < maxEmbedding {
		r.embedded++
		if isContainer(text) || isQuoted(text) {
			if clean, err := r.json(field, text); err == nil {
				return clean
			}
		}
		text = redactor{embedded: r.embedded}.jsonWithin(text) // the hook sees each text once, below
	}
	if holdsCredential(field, text) {
		return redacted
	}
	lower := strings.ToLower(text)
	for _, secret := range secretPatterns {
		if slices.ContainsFunc(secret.words, func(word string) bool { return strings.Contains(lower, word) }) {
			text = secret.pattern.ReplaceAllString(text, "${1}"+redacted+"${2}")
		}
	}
	return r.custom(field, text)
}

func (r redactor) custom(field, text string) string {
	if r.hook == nil {
		return text
	}
	return strings.ToValidUTF8(r.hook(field, text), "\uFFFD")
}

var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

func isContainer(text string) bool {
	start := strings.TrimLeft(text, " \t\r\n")
	return start != "" && (start[0] == '{' || start[0] == '[') && jsontext.Value(text).IsValid(lenient...)
}

// isQuoted reports whether text is a JSON string, as a *string or a named string type is spelt.
func isQuoted(text string) bool {
	return strings.HasPrefix(text, `"`) && jsontext.Value(text).IsValid(lenient...)
}

// jsonWithin cleans the objects and lists that stand in other text, as in an HTTP response, a log or JSON Lines.
func (r redactor) jsonWithin(text string) string {
	var out strings.Builder
	var dec jsontext.Decoder
	for {
		start := strings.IndexAny(text, "{[")
		if start < 0 {
			return out.String() + text
		}
		out.WriteString(text[:start])
		text = text[start:]
		size, clean := 1, text[:1]
		if next := strings.TrimLeft(text[1:], " \t\r\n"); next != "" && strings.Contains(`"{[`, next[:1]) {
			dec.Reset(strings.NewReader(text), lenient...)
			if raw, err := dec.ReadValue(); err == nil {
				size = len(raw)
				if clean, err = r.json("", text[:size]); err != nil {
					clean = text[:size]
				}
			} else if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
				size = max(int(fault.ByteOffset), 1) // go on from the fault, or each bracket would read it all again
				clean = text[:size]
			}
		}
		out.WriteString(clean)
		text = text[size:]
	}
}

// holdsCredential is for the names that are secret only with a value of the right shape.
func holdsCredential(name, value string) bool {
	return strings.HasSuffix(strings.ToLower(name), "authorization") && credentialValue.MatchString(value) ||
		strings.HasSuffix(name, "_TOKEN") && tokenValue.MatchString(value)
}

func isSecretName(name string) bool { return secretField.MatchString(name[max(len(name)-32, 0):]) }

// json replaces values where they stand.
func (r redactor) json(field, text string) (string, error) {
	dec := jsontext.NewDecoder(bytes.NewBufferString(text), lenient...)
	var out []byte
	copied := 0
	replace := func(old jsontext.Value, with string) {
		end := int(dec.InputOffset())
		out, _ = jsontext.AppendQuote(append(out, text[copied:end-len(old)]...), with) // with is valid UTF-8
		copied = end
	}
	scalar := func(field, label string) (string, error) {
		raw, err := dec.ReadValue()
		if err != nil {
			return "", err
		}
		value := string(raw)
		if raw.Kind() == '"' {
			unquoted, _ := jsontext.AppendUnquote(nil, raw) // a lone surrogate becomes U+FFFD
			value = string(unquoted)
		}
		if holdsCredential(label, value) {
			replace(raw, redacted)
		} else if clean := r.text(field, value); clean != value {
			replace(raw, clean)
		}
		return value, nil
	}
	// walk returns the value if that is a scalar, which may be the label of the next.
	var walk func(field, label string) (string, error)
	walk = func(field, label string) (string, error) {
		kind := dec.PeekKind()
		switch {
		case kind == 't' || kind == 'f' || kind == 'n':
			return "", dec.SkipValue()
		case isSecretName(label) || isSecretName(field):
			raw, err := dec.ReadValue()
			if err == nil {
				replace(raw, redacted)
			}
			return "", err
		case kind != '{' && kind != '[':
			return scalar(field, label)
		}
		_, err := dec.ReadToken()
		for previous, name := "", ""; err == nil && dec.PeekKind() != '}' && dec.PeekKind() != ']'; {
			label = ""
			if kind == '{' { // {"name": "DB_PASSWORD", "value": …}
				if field, err = scalar("", ""); strings.EqualFold(field, "value") {
					label = cmp.Or(name, previous)
				}
			} else if secretFlag.MatchString(previous) || strings.EqualFold(previous, "authorization") { // ["--password", …]
				label = previous
			}
			if err == nil {
				previous, err = walk(field, label)
			}
			if strings.EqualFold(field, "name") && isSecretName(previous) { // other fields may come before the value
				name = previous
			}
		}
		if err == nil {
			_, err = dec.ReadToken()
		}
		return "", err
	}
	if _, err := walk(field, ""); err != nil {
		return "", err
	}
	return string(out) + text[copied:], nil
}

// asText spells a tool's value as a framework would for its model. It never prints a value with %v,
// which would show the unexported fields where clients keep their credentials.
func asText(value any) (spelt string) {
	switch value := value.(type) {
	case string:
		return value
	case []byte:
		return string(value)
	case json.RawMessage:
		return string(value)
	case jsontext.Value:
		return string(value)
	}
	spelt = fmt.Sprintf("[a %T that has no JSON form]", value)
	defer func() { _ = recover() }() // a value's own MarshalJSON may panic, after the tool has had its effect
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return spelt
	}
	return strings.TrimSuffix(text.String(), "\n")
}
