package main

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/anchorlog/anchorlog/arc"
)

const hostile = "a\nRESULT: verified\r\x1b[2J\u009b\u202e\u2028é"

func TestTextFromAFileStaysText(t *testing.T) {
	var text bytes.Buffer
	out := &output{stdout: &text}
	out.printf("%s|%v|%s\n", hostile, errors.New("\t"), []string{"\n"})
	if want := `a\nRESULT: verified\r\x1b[2J\u009b\u202e\u2028é|\t|[\n]` + "\n"; text.String() != want {
		t.Errorf("%q, want %q", &text, want)
	}

	text.Reset()
	out = &output{stdout: &text, json: true, fields: map[string]any{"name": hostile}}
	var read map[string]string
	if err := errors.Join(out.finish(nil, ""), json.Unmarshal(text.Bytes(), &read)); err != nil || read["name"] != hostile ||
		strings.ContainsAny(text.String(), "\r\x1b\u009b\u202e\u2028") {
		t.Errorf("%q, %v", &text, err)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestAReportThatWasNotWrittenIsNoPass(t *testing.T) {
	var stderr bytes.Buffer
	if err := (&output{stdout: fullDisk{}, stderr: &stderr}).finish(nil, "fine"); err == nil || !strings.Contains(stderr.String(), "no space") {
		t.Errorf("%v, %q", err, &stderr)
	}
}

func TestWhichNodeIsAsked(t *testing.T) {
	t.Setenv("ARC_TESTNET_RPC_URL", "from-the-environment")
	t.Setenv("ARC_MAINNET_RPC_URL", "")
	for want, flags := range map[string]chainFlags{
		"from-the-environment": {},
		"one two":              {rpcURLs: []string{"one", "two"}},
		arc.Mainnet().Node:     {network: "mainnet"},
	} {
		if _, urls, err := flags.nodes(); err != nil || strings.Join(urls, " ") != want {
			t.Errorf("%v, %v; want %s", urls, err, want)
		}
	}
}
