// Package release uses the last commit as a stranger would: by its git URL, outside the checkout.
package release

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/anchorlog/anchorlog/internal/testenv"
)

const module = "github.com/anchorlog/anchorlog"

// A stranger has a folder of their own, and git's setting from the README.
type stranger struct {
	t            *testing.T
	dir, version string
	env          []string
}

func newStranger(t *testing.T) *stranger {
	s := &stranger{t: t, dir: t.TempDir()}
	repository := filepath.Join(t.TempDir(), "anchorlog.git")
	s.run(testenv.Program(t, "git"), "clone", "--quiet", "--bare", testenv.Root(), repository)
	s.version = strings.TrimSpace(s.run("git", "-C", testenv.Root(), "rev-parse", "HEAD"))
	s.env = []string{
		"GOPRIVATE=" + module, "GOBIN=" + s.dir, "GOWORK=off", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
	}
	return s
}

func (s *stranger) command(argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), s.env...)
	return cmd
}

func (s *stranger) run(argv ...string) string {
	s.t.Helper()
	output, err := s.command(argv...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("%q: %v\n%s", argv, err, output)
	}
	return string(output)
}

func (s *stranger) program(source string) {
	if err := os.WriteFile(filepath.Join(s.dir, "main.go"), []byte(source), 0o600); err != nil {
		s.t.Fatal(err)
	}
	s.run("go", "mod", "init", "stranger")
	s.run("go", "get", module+"@"+s.version)
	s.run("go", "mod", "tidy")
}

const auditor = `package main

import (
	"context"
	"fmt"
	"os"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof"
)

func main() {
	reader, _ := arc.Dial(arc.Testnet().Config(), os.Args[1])
	shop, _ := chain.ParseAddress(os.Args[2])
	file, _ := os.Open(os.Args[3])
	_, err := proof.NewVerifier(reader, shop).Audit(context.Background(), file)
	fmt.Println(proof.VerdictOf(err))
}
`

func TestInstallAndAudit(t *testing.T) {
	s := newStranger(t)
	s.run("go", "install", module+"/cmd/anchorlog@"+s.version, module+"/cmd/anchorlog-page@"+s.version, module+"/examples/devnet@"+s.version)
	if got := s.run("./anchorlog", "--version"); !strings.Contains(got, " v") {
		t.Errorf("the version is %q", got)
	}
	s.run("./anchorlog-page", "--out", "site", "--network", "testnet")
	if wasm, _ := filepath.Glob(filepath.Join(s.dir, "site", "*.wasm*")); len(wasm) == 0 {
		t.Error("the page has no wasm")
	}

	node, shop, journal := s.devnet()
	if got := s.run("./anchorlog", "audit", journal, "--rpc-url", node, "--shop", shop, "--decisions"); !strings.Contains(got, "RESULT: verified") {
		t.Error(got)
	}
	s.program(auditor)
	if got := s.run("go", "run", ".", node, shop, journal); got != "verified\n" {
		t.Error(got)
	}
}

// devnet starts the installed devnet, and takes from its instructions what an audit needs.
func (s *stranger) devnet() (node, shop, journal string) {
	cmd := s.command("./devnet")
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = cmd.Wait() })
	var text string
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		text += lines.Text() + "\n"
		if found := regexp.MustCompile(`(?s)RPC_URL=(\S+).* cd (\S+).*--shop (\S+)`).FindStringSubmatch(text); found != nil {
			return found[1], found[3], filepath.Join(found[2], "journal.json")
		}
	}
	s.t.Fatalf("the devnet stopped after:\n%s", text)
	return "", "", ""
}

func TestAConsumerOfDecisionDownloadsLittle(t *testing.T) {
	s := newStranger(t)
	cache := t.TempDir()
	s.env = append(s.env, "GOMODCACHE="+cache, "GOFLAGS=-modcacherw")
	s.program(fmt.Sprintf("package main\n\nimport _ %q\n\nfunc main() {}\n", module+"/decision"))
	var downloaded []string
	_ = filepath.WalkDir(filepath.Join(cache, "cache", "download"), func(path string, _ os.DirEntry, err error) error {
		if strings.HasSuffix(path, ".zip") {
			downloaded = append(downloaded, strings.TrimPrefix(path, cache))
		}
		return err
	})
	list := strings.Join(downloaded, "\n")
	if t.Logf("%d modules:\n%s", len(downloaded), list); len(downloaded) == 0 || len(downloaded) > 10 || strings.Contains(list, "go-ethereum") {
		t.Fail()
	}
}
