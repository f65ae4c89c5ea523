package record

import (
	"regexp"
	"strings"
)

// setting matches the start of a line of YAML or INI, or a label at a line's start: an indent, a name and a separator.
var setting = regexp.MustCompile(`^([ \t]*(?:- +)?)([\w./-]+(?: [\w./-]+){0,3})(?::(?:[ \t]+|$)| += +)`)

// withoutSecretSettings removes the values that only the layout delimits. A secret setting's value runs to the end
// of its line, and through the lines under it.
func withoutSecretSettings(text string) string {
	var out strings.Builder
	secretIndent := -1 // that of "name: DB_PASSWORD", on the line before its "value:"
	for text != "" {
		lineBreak, line, rest := nextLine(text)
		named := secretIndent
		secretIndent = -1
		if match := setting.FindStringSubmatch(line); match != nil {
			head, indent, name := match[0], len(match[1]), match[2]
			value := line[len(head):]
			switch {
			case name == "name" && isSecretName(strings.Trim(value, `"' `)):
				secretIndent = indent
			case isSecretName(name) || name == "value" && indent == named:
				after := afterValue(rest, indent, value == "")
				if value == "" {
					head = strings.TrimRight(head, " \t") + " "
				}
				if value != "" || len(after) < len(rest) {
					line, rest = head+redacted, after
				}
			}
		}
		out.WriteString(lineBreak + line)
		text = rest
	}
	return out.String()
}

// afterValue skips the lines that belong to a setting: those indented under it and, if its own line had no value,
// a list at its indent or one lone word.
func afterValue(text string, indent int, empty bool) string {
	for first := true; text != ""; first = false {
		_, line, rest := nextLine(text)
		content := strings.TrimLeft(line, " \t")
		depth := len(line) - len(content)
		switch {
		case depth > indent, empty && depth == indent && strings.HasPrefix(content, "- "):
			text = rest
		case empty && first && content != "" && !strings.ContainsAny(strings.TrimSpace(content), " \t") && !strings.HasSuffix(content, ":"):
			return rest
		default:
			return text
		}
	}
	return text
}

// nextLine returns the first line that is not blank, with what comes before it. The rest starts with its line break.
func nextLine(text string) (before, line, rest string) {
	content := len(text) - len(strings.TrimLeft(text, " \t\r\n"))
	start := strings.LastIndexAny(text[:content], "\r\n") + 1
	end := len(text)
	if size := strings.IndexAny(text[content:], "\r\n"); size >= 0 {
		end = content + size
	}
	return text[:start], text[start:end], text[end:]
}
