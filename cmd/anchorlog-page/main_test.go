package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/page/view"
)

const one, two = "0x0100000000000000000000000000000000000000", "0x0200000000000000000000000000000000000000"

func TestWhatTheSiteTrusts(t *testing.T) {
	testnet, mainnet := arc.Testnet(), arc.Mainnet()
	on := func(n arc.Network, nodes ...string) view.Site {
		return view.Site{Network: "Arc " + n.Name, ChainID: n.ChainID, Contract: n.Contract, Verifier: n.Verifier, VerifierURL: n.VerifierURL(), Nodes: nodes}
	}
	for _, c := range []struct {
		flags siteFlags
		want  view.Site
	}{
		{siteFlags{}, on(testnet, testnet.Node)},
		{siteFlags{network: "mainnet"}, on(mainnet, mainnet.Node)},
		{siteFlags{chainID: mainnet.ChainID, nodes: []string{"/rpc", " https://node.example/"}}, on(mainnet, "/rpc", "https://node.example/")},
		{siteFlags{nodes: []string{"https://node.example/arc"}, publishURL: true}, on(testnet, "https://node.example/arc")},
		{siteFlags{contract: one}, view.Site{Network: "Arc testnet", ChainID: testnet.ChainID, Contract: chain.Address{1}, Nodes: []string{testnet.Node}}},
		{
			siteFlags{chainID: 7, contract: one, verifier: two, nodes: []string{"http://127.0.0.1:1"}},
			view.Site{Network: "chain 7", ChainID: 7, Contract: chain.Address{1}, Verifier: chain.Address{2}, Nodes: []string{"http://127.0.0.1:1"}},
		},
	} {
		got, err := c.flags.site()
		if diff := cmp.Diff(c.want, got); err != nil || diff != "" {
			t.Errorf("%+v: %v\n%s", c.flags, err, diff)
		}
	}
}

func TestWrongUsageWritesNothingAndQuotesNoKey(t *testing.T) {
	for args, want := range map[string]string{
		"https://node.example/SECRET":                   "no argument",
		"--network arc":                                 "testnet or mainnet",
		"--network mainnet --chain-id 7":                "not both",
		"--chain-id 7 --contract " + one:                "needs --rpc-url and --contract",
		"--chain-id 7 --rpc-url /rpc":                   "needs --rpc-url and --contract",
		"--contract 0x1234":                             "40 hex digits",
		"--verifier 0x" + strings.Repeat("0", 40):       "zero address",
		"--rpc-url https://node.example/v2/SECRET":      "every visitor",
		"--rpc-url /rpc?key=SECRET":                     "every visitor",
		"--rpc-url https://me:SECRET@node.example":      "user or a password",
		"--rpc-url http://node.example/SECRET":          "starts with https://",
		"--rpc-url //node.example/SECRET --publish-url": "starts with https://",
		"--publish-url=https://node.example/SECRET":     "--publish-url",
		"-rpc-url=https://node.example/SECRET":          "unknown shorthand flag",
		"--network=":                                    "--network is empty",
		"--contract=":                                   "--contract is empty",
		"--verifier=":                                   "--verifier is empty",
	} {
		var output strings.Builder
		dir := filepath.Join(t.TempDir(), "site")
		code := run(t.Context(), append(strings.Fields(args), "--out", dir), &output, &output)
		if _, err := os.Stat(dir); code != 2 || err == nil || !strings.Contains(output.String(), want) || strings.Contains(output.String(), "SECRET") {
			t.Errorf("%s: exit %d, %s", args, code, &output)
		}
	}
}

func readFile(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestOutAndServe(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("ARC_TESTNET_RPC_URL", "http://127.0.0.1:1/SECRET")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	printed, stdout := io.Pipe()
	code := make(chan int, 1)
	go func() {
		defer stdout.Close()
		code <- run(ctx, []string{"--out", "new/site", "--serve"}, stdout, t.Output())
	}()
	var url string
	for lines := bufio.NewScanner(printed); url == ""; url = regexp.MustCompile(`http://127\.0\.0\.1:\d+/`).FindString(lines.Text()) {
		if !lines.Scan() {
			t.Fatalf("exit %d", <-code)
		}
	}

	var site view.Site
	if err := json.Unmarshal(readFile(t, "new/site/config.json"), &site); err != nil || !cmp.Equal(site.Nodes, []string{arc.Testnet().Node}) || site.Version == "" {
		t.Errorf("the configuration is %+v: %v", site, err)
	}
	entries, _ := os.ReadDir("new/site")
	var zipped bytes.Buffer
	for _, entry := range entries {
		written := readFile(t, "new/site", entry.Name())
		if status, served := get(t, url+entry.Name()); status != http.StatusOK || !bytes.Equal(served, written) {
			t.Errorf("%s is served otherwise than it is written (HTTP %d)", entry.Name(), status)
		}
		w := gzip.NewWriter(&zipped)
		_, _ = w.Write(written)
		w.Close()
	}
	if size := zipped.Len(); size < 500_000 || size > 2_500_000 {
		t.Errorf("gzipped, the site has %d bytes", size)
	}
	if status, _ := get(t, url+"tsconfig.json"); status != http.StatusNotFound {
		t.Errorf("a file that is no part of the site: HTTP %d", status)
	}
	if stop(); <-code != 0 {
		t.Error("an interruption is no failure")
	}
}

func get(t *testing.T, url string) (int, []byte) {
	t.Helper()
	response, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, body
}
