package main

import (
	"bytes"
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/proof"
)

func init() { scriptCommands["misreading"] = misreadingCommand }

// misreading OLD NEW starts a node, at $MISREADING, whose contracts say NEW for OLD.
func misreadingCommand(ts *testscript.TestScript, _ bool, args []string) {
	upstream := scriptChain(ts).URL
	node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		response, err := http.Post(upstream, "application/json", r.Body)
		if err != nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		defer response.Body.Close()
		answer, _ := io.ReadAll(response.Body)
		_, _ = w.Write(bytes.ReplaceAll(answer, hex.AppendEncode(nil, []byte(args[0])), hex.AppendEncode(nil, []byte(args[1]))))
	}))
	ts.Defer(node.Close)
	ts.Setenv("MISREADING", node.URL)
}

// A chain without the anchor stands for a node that falls behind once the proof has been verified.
func TestALateNodesRefusalIsNoPass(t *testing.T) {
	j := sample.New(1, 20, 1)
	journal, err := j.Verifier().Open(t.Context(), j)
	if err != nil {
		t.Fatal(err)
	}
	p, err := journal.Prove(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	evm, err := arctest.Start(arctest.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer evm.Close()
	if err := askContract(t.Context(), newOutput(new(cobra.Command)), evm.Reader(), p); err == nil || proof.Classify(err).Code != "node-behind" {
		t.Errorf("got %v", err)
	}
}
