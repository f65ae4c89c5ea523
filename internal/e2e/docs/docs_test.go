// Package docs holds the manual against the code.
package docs

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/anchorlog/anchorlog/internal/testenv"
)

var checkout = os.DirFS(testenv.Root())

// read returns the text of each file with that ending, by path.
func read(t *testing.T, ending string) map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(checkout, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == "node_modules" || entry.Name() == ".git") && entry.IsDir() {
			return fs.SkipDir
		}
		if err == nil && strings.HasSuffix(name, ending) {
			var text []byte
			text, err = fs.ReadFile(checkout, name)
			files[name] = string(text)
		}
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("reading %s files: %v", ending, err)
	}
	return files
}

func matches(pattern, text string) [][]string {
	return regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1)
}

var space = regexp.MustCompile(`\s+`)

func TestGoSnippetsAreCompiled(t *testing.T) {
	var code strings.Builder
	for _, text := range read(t, ".go") {
		code.WriteString(space.ReplaceAllString(text, " "))
	}
	for name, text := range read(t, ".md") {
		for _, block := range matches("(?s)```go\n(.*?)```", text) {
			if !strings.Contains(code.String(), strings.TrimSpace(space.ReplaceAllString(block[1], " "))) {
				t.Errorf("%s: no Go file holds\n%s", name, block[1])
			}
		}
	}
}

func TestLinksResolve(t *testing.T) {
	pages := read(t, ".md")
	for name, text := range pages {
		prose := regexp.MustCompile("(?s)```.*?```").ReplaceAllString(text, "")
		for _, link := range matches(`\]\(([^):#]*)(?:#([^)]*))?\)`, prose) {
			target := name
			if link[1] != "" {
				target = path.Join(path.Dir(name), link[1])
			}
			isHeading := func(heading []string) bool {
				words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
				return strings.ReplaceAll(words, " ", "-") == link[2]
			}
			if _, err := fs.Stat(checkout, target); err != nil || link[2] != "" && !slices.ContainsFunc(matches(`(?m)^#+ (.*)$`, pages[target]), isHeading) {
				t.Errorf("%s: the link %s leads nowhere", name, link[0])
			}
		}
		if page := path.Base(name); path.Dir(name) == "docs" && !strings.Contains(pages["README.md"], "(docs/"+page+")") {
			t.Errorf("the README does not list %s", name)
		}
	}
}

func TestEveryCodeIsListedOnce(t *testing.T) {
	listed := map[string]string{}
	for name, text := range read(t, ".md") {
		for _, table := range matches(`(?s)\n## Codes\n(.*?)(?:\n## |$)`, text) {
			for _, row := range matches("(?m)^\\| `([a-z0-9-]+)` \\| (mismatch|malformed|unverified) \\|", table[1]) {
				if listed[row[1]] != "" {
					t.Errorf("%s lists %s again", name, row[1])
				}
				listed[row[1]] = row[2]
			}
		}
	}
	var product strings.Builder
	for name, text := range read(t, ".go") {
		if strings.HasSuffix(name, "_test.go") || strings.HasPrefix(name, "examples/") || strings.Contains(name, "conformance/") {
			continue
		}
		product.WriteString(text)
		for _, use := range matches(`\b(Mismatch|Malformed|Unverified)\.Errorf\("([^"]+)"`, text) {
			if listed[use[2]] != strings.ToLower(use[1]) {
				t.Errorf("%s gives %s as %s, and the manual as %q", name, use[2], use[1], listed[use[2]])
			}
		}
	}
	for code := range listed {
		if !strings.Contains(product.String(), `"`+code+`"`) {
			t.Errorf("the manual lists %s, which nothing gives", code)
		}
	}
}
