package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/examples/internal/demo"
	"github.com/anchorlog/anchorlog/internal/testenv"
)

func TestThePrintedCommandsAndLinkWork(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	printed, out := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		err := run(ctx, "", out)
		out.CloseWithError(err)
		ended <- err
	}()
	var commands [][]string
	var link string
	lines := bufio.NewScanner(printed)
	for link == "" && lines.Scan() {
		if line := lines.Text(); strings.HasPrefix(line, "  ") {
			commands = append(commands, strings.SplitN(strings.TrimSpace(line), " ", 2))
		} else if strings.Contains(line, "#proof=") {
			link = line
		}
	}
	if link == "" {
		t.Fatalf("no link was printed: %v", lines.Err())
	}

	bin, dir, verified := t.TempDir(), testenv.Root(), 0
	env := append(os.Environ(), "GOBIN="+bin)
	for _, command := range commands {
		switch program, rest := command[0], command[1]; program {
		case "export":
			env = append(env, rest)
		case "cd":
			dir = rest
		default:
			if program == "anchorlog" {
				program, verified = filepath.Join(bin, program), verified+1
			}
			cmd := exec.Command(program, strings.Fields(rest)...)
			cmd.Dir, cmd.Env = dir, env
			if output, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%s: %v\n%s", command, err, output)
			}
		}
	}
	if verified < 6 {
		t.Errorf("only %d commands were run", verified)
	}

	if p, err := decision.ParseLink(link); err != nil || p.Invoice != demo.Invoice {
		t.Errorf("the link holds %q: %v", p.Invoice, err)
	}
	response, err := http.Get(link)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if html, _ := io.ReadAll(response.Body); !strings.Contains(string(html), "Audit an agent") {
		t.Errorf("the link leads to: %.200s", html)
	}

	stop()
	if err := <-ended; err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(dir); err == nil {
		t.Errorf("%s was left behind", dir)
	}
}
