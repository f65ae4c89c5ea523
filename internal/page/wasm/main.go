//go:build js && wasm

// Wasm is the program in the audit page's worker. It only carries requests from worker.js to package view.
package main

import (
	"context"
	"errors"
	"fmt"
	"syscall/js"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/anchorlog/anchorlog/internal/page/view"
)

// host is what worker.js provides.
var host = js.Global().Get("anchorlogHost")

// A request names an operation. Requests in web/types.d.ts says which fields each one takes.
type request struct {
	Op     string     `json:"op"`
	Link   string     `json:"link"`
	Trust  view.Trust `json:"trust"`
	Query  string     `json:"query"`
	Skip   int        `json:"skip"`
	Limit  int        `json:"limit"`
	Number int        `json:"number"`
	Page   string     `json:"page"`
}

// A worker serves one file or link. The page starts another for the next, which also frees the memory.
type worker struct {
	evidence *view.Evidence
	check    *view.Check
	// ctx ends when the reader changes the node or the shop, and with it all work for the earlier choice.
	ctx    context.Context
	cancel context.CancelFunc
}

func main() {
	w := new(worker)
	w.ctx, w.cancel = context.WithCancel(context.Background())
	host.Call("serve", js.FuncOf(func(_ js.Value, args []js.Value) any {
		go func() { // a callback must not block
			text, file, reply := args[0].String(), args[1], args[2]
			if answer, err := w.answer(text, file); err != nil {
				reply.Invoke(nil, err.Error())
			} else {
				reply.Invoke(string(answer), nil)
			}
		}()
		return nil
	}))
	select {}
}

func (w *worker) answer(text string, file js.Value) ([]byte, error) {
	var r request
	if err := json.Unmarshal([]byte(text), &r, jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil, err
	}
	result, err := w.do(r, file)
	if err != nil {
		return nil, err
	}
	return json.Marshal(result, jsontext.AllowInvalidUTF8(true))
}

func (w *worker) do(r request, file js.Value) (any, error) {
	switch {
	case r.Op == "read" && file.Truthy():
		w.evidence = view.ReadFile(w.ctx, open(file))
		return nil, nil
	case r.Op == "read":
		w.evidence = view.ReadLink(r.Link)
		return nil, nil
	case r.Op == "check" && w.evidence != nil:
		return w.checkAgain(r.Trust)
	case w.check == nil:
		return nil, errors.New("nothing has been checked")
	case r.Op == "decisions":
		return w.check.Decisions(w.ctx), nil
	case r.Op == "search":
		return w.check.Search(w.ctx, r.Query, r.Skip, r.Limit)
	case r.Op == "compare":
		return w.check.Compare(w.ctx, open(file)), nil
	}
	d, err := w.check.Decision(w.ctx, r.Number)
	switch {
	case err != nil:
		return nil, err
	case r.Op == "open":
		return d.Report, nil
	case r.Op == "ask":
		return d.Ask(w.ctx), nil
	case r.Op == "share":
		return d.Share(r.Page)
	}
	return nil, fmt.Errorf("there is no operation %q", r.Op)
}

func (w *worker) checkAgain(trust view.Trust) (view.Report, error) {
	w.cancel()
	ctx, cancel := context.WithCancel(context.Background())
	w.ctx, w.cancel, w.check = ctx, cancel, nil
	check := w.evidence.Check(ctx, trust, post)
	if ctx.Err() == nil {
		w.check = check
	}
	return check.Report, ctx.Err()
}
