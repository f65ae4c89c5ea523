package main

import (
	"bytes"
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/rogpeppe/go-internal/testscript"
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
