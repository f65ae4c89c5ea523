// Checker is a whole checker of journals and proofs, written from docs/format.md. Of anchorlog it uses only merkle and
// chain. It is meant to be read: it is neither fast nor talkative. To check real evidence, use packages proof and decision.
//
// It speaks the protocol of docs/checkers.md:
//
//	go build -o checker ./examples/checker
//	anchorlog conformance -- ./checker
package main

import (
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
)

// A question is all that the checker trusts. A real one would take the shop from its user and the anchors from a node.
type question struct {
	Shop    chain.Address `json:"shop"`
	Anchors []anchor      `json:"anchors"` // nil if the node is down

	Number  uint64 `json:"number"`
	Invoice string `json:"invoice"`
	Session string `json:"session"`

	Record    *string       `json:"record"`
	ChainID   uint64        `json:"chain_id"`
	Contract  chain.Address `json:"contract"`
	Block     uint64        `json:"block"`
	BlockTime int64         `json:"block_time"`
}

type anchor struct {
	merkle.Head
	AnchoredAt int64 `json:"anchored_at"`
}

// A fault is any verdict but verified. Functions return a nil *fault when all holds.
type fault struct{ verdict, code string }

func unverified(code string) *fault { return &fault{"unverified", code} }
func mismatch(code string) *fault   { return &fault{"mismatch", code} }
func malformed(code string) *fault  { return &fault{"malformed", code} }

// worst returns the first of the faults that rank highest.
func worst(faults ...*fault) (found *fault) {
	ranks := []string{"unverified", "mismatch", "malformed"}
	for _, f := range faults {
		if f != nil && (found == nil || slices.Index(ranks, f.verdict) > slices.Index(ranks, found.verdict)) {
			found = f
		}
	}
	return found
}

var tasks = map[string]func(q question, input []byte) (output string, f *fault){
	"canonical":      canonical,
	"root":           root,
	"inclusion":      inclusion,
	"journal":        audit,
	"entry":          checkEntryFile,
	"decision":       checkDecisionFile,
	"link":           checkLink,
	"prove-entry":    proveEntry,
	"prove-decision": proveDecision,
	"arc-proof":      arcProof,
	"witness":        witness,
}

func main() {
	if len(os.Args) != 4 || tasks[os.Args[1]] == nil {
		log.Fatal("usage: checker TASK INPUT QUESTION")
	}
	var q question
	if err := json.Unmarshal(must(os.ReadFile(os.Args[3])), &q); err != nil {
		log.Fatal(err)
	}
	output, f := tasks[os.Args[1]](q, must(os.ReadFile(os.Args[2])))
	answer := map[string]string{"verdict": "verified", "output": output}
	if f != nil {
		answer = map[string]string{"verdict": f.verdict, "code": f.code}
	}
	fmt.Printf("%s\n", must(json.Marshal(answer)))
}

// must is for what no evidence can make fail.
func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
