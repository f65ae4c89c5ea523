package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/merkle"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"anchorlog": main})
}

// sharedChain serves every script, each of which makes shops of its own. Its URL is $NODE.
var sharedChain = sync.OnceValues(func() (*arctest.Chain, error) { return arctest.Start(arctest.Config{}) })

// scriptCommands can be used in testdata/*.txtar. Other test files add theirs from init.
var scriptCommands = map[string]func(ts *testscript.TestScript, neg bool, args []string){
	"exits":   exitsCommand,
	"sample":  sampleCommand,
	"newshop": newShopCommand,
	"replace": replaceCommand,
	"rehash":  rewriting(func(j *sample.Journal, _ int) { j.Rehash() }),
	"keep":    rewriting(func(j *sample.Journal, n int) { j.Records = j.Records[:n]; j.Rehash() }),
	"anchor":  anchorCommand,
	"resave":  resaveCommand,
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata", Cmds: scriptCommands, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			evm, err := sharedChain()
			if err == nil {
				env.Setenv("NODE", evm.URL)
			}
			return err
		},
	})
}

func scriptChain(ts *testscript.TestScript) *arctest.Chain {
	evm, err := sharedChain()
	ts.Check(err)
	return evm
}

func scriptNumber(ts *testscript.TestScript, text string) int {
	n, err := strconv.Atoi(text)
	ts.Check(err)
	return n
}

func writeScriptFile(ts *testscript.TestScript, name string, data []byte) {
	ts.Check(os.WriteFile(ts.MkAbs(name), data, 0o600))
}

// exits CODE PROGRAM ARGS… runs a program and requires that exit code.
func exitsCommand(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if code != scriptNumber(ts, args[0]) {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// newshop [VARIABLE] deploys a shop with no anchors, and puts its address in $SHOP or the variable.
func newShopCommand(ts *testscript.TestScript, _ bool, args []string) {
	shop, err := scriptChain(ts).NewShop()
	ts.Check(err)
	ts.Setenv(append(args, "SHOP")[0], shop.String())
}

// sample FILE ENTRIES ANCHORS writes the made-up journal of seed 1 for a new $SHOP, and anchors it.
func sampleCommand(ts *testscript.TestScript, _ bool, args []string) {
	j := sample.New(1, scriptNumber(ts, args[1]), scriptNumber(ts, args[2]))
	newShopCommand(ts, false, nil)
	ts.Check(j.Shop.UnmarshalText([]byte(ts.Getenv("SHOP"))))
	for _, anchor := range j.Anchors {
		ts.Check(scriptChain(ts).Anchor(j.Shop, anchor.Head))
	}
	writeScriptFile(ts, args[0], j.Download())
}

// replace FILE OLD NEW changes the first OLD, which must be there.
func replaceCommand(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	writeScriptFile(ts, args[0], []byte(strings.Replace(text, args[1], args[2], 1)))
}

func loadScriptJournal(ts *testscript.TestScript, name string) *sample.Journal {
	var file struct {
		Shop    chain.Address `json:"shop"`
		Entries []chain.Entry `json:"entries"`
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(name)), &file))
	return &sample.Journal{Shop: file.Shop, Records: file.Entries}
}

// rewriting makes "rehash FILE", which redoes the hashes as a forger would, and "keep FILE N".
func rewriting(edit func(j *sample.Journal, n int)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) {
		j := loadScriptJournal(ts, args[0])
		edit(j, scriptNumber(ts, append(args, "0")[1]))
		writeScriptFile(ts, args[0], j.Download())
	}
}

// anchor FILE [SIZE] anchors a journal's first entries, or all, for the shop that it names.
func anchorCommand(ts *testscript.TestScript, _ bool, args []string) {
	j := loadScriptJournal(ts, args[0])
	var tree merkle.Stream
	for _, entry := range j.Records[:scriptNumber(ts, append(args, fmt.Sprint(j.Size()))[1])] {
		tree.Append(merkle.LeafHash(entry.Hash[:]))
	}
	ts.Check(scriptChain(ts).Anchor(j.Shop, tree.Head()))
}

// resave WAY FILE COPY saves a copy in one of the ways of sample.Resaves.
func resaveCommand(ts *testscript.TestScript, _ bool, args []string) {
	writeScriptFile(ts, args[2], sample.Resaves[args[0]](bytes.Clone([]byte(ts.ReadFile(args[1])))))
}
