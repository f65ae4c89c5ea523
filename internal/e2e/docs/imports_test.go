package docs

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/anchorlog/anchorlog/internal/testenv"
)

const module = "github.com/anchorlog/anchorlog/"

func list(t *testing.T, args ...string) []string {
	cmd := exec.Command(testenv.Program(t, "go"), append([]string{"list"}, args...)...)
	cmd.Dir = testenv.Root()
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(output)), "\n")
}

// The rules are those of CONTRIBUTING.md, and the README's word on who links go-ethereum.
func TestImportRules(t *testing.T) {
	layers := []string{"merkle", "chain", "proof", "decision", "arc"}
	layer := func(pkg string) int {
		return slices.Index(layers, strings.Split(strings.TrimPrefix(pkg, module), "/")[0])
	}
	linksGeth := []string{"arc/anchorer", "arc/arctest", "arc/ledger"}
	for _, line := range list(t, "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./merkle/...", "./chain/...", "./proof/...", "./decision/...", "./arc/...") {
		deps := strings.Fields(line)
		pkg := strings.TrimPrefix(deps[0], module)
		if strings.Contains(pkg, "/internal/") {
			continue
		}
		for _, dep := range deps[1:] {
			switch {
			case layer(dep) > layer(pkg),
				strings.HasPrefix(dep, module+pkg+"/") && !strings.Contains(dep, "/internal/"),
				strings.Contains(dep, "go-ethereum") && !slices.Contains(linksGeth, pkg),
				pkg == "merkle" && strings.Contains(strings.Split(dep, "/")[0], ".") && !strings.HasPrefix(dep, module):
				t.Errorf("%s links %s", pkg, dep)
			}
		}
	}
	for _, dep := range list(t, "-deps", "-test", "./merkle", "./chain", "./proof", "./decision") {
		if dep == "net/http" || dep == "database/sql" || strings.Contains(dep, "go-ethereum") {
			t.Errorf("a core package, or a test of one, links %s", dep)
		}
	}
}
