// Command gen compiles the Solidity files of one package, and writes their bindings and bytecode to its contracts.gen.go.
// It needs Node.js, for the compiler. The package names its own folder, from the root of the checkout:
//
//	//go:generate go -C ../../../internal/dev run ./gen arc/internal/contracts
package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const compiler = "solc@0.8.39"

// The oldest EVM since the merge keeps the bytecode deployable on any chain. With no metadata hash,
// a change to a comment leaves it the same.
const settings = `{
	"evmVersion": "paris",
	"viaIR": true,
	"optimizer": {"enabled": true, "runs": 1000},
	"metadata": {"bytecodeHash": "none"},
	"outputSelection": {"*": {"*": ["abi", "evm.bytecode.object"]}}
}`

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: gen PACKAGE_FOLDER")
	}
	dir := filepath.Join("..", "..", os.Args[1])
	compiled, err := compile(dir)
	if err == nil {
		err = bind(dir, compiled)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// contract is one item of solc's combined JSON, which abigen reads.
type contract struct {
	ABI jsontext.Value `json:"abi"`
	Bin string         `json:"bin"`
}

func compile(dir string) (map[string]contract, error) {
	files, _ := filepath.Glob(filepath.Join(dir, "*.sol"))
	if len(files) == 0 {
		return nil, fmt.Errorf("no Solidity file in %s", dir)
	}
	sources := map[string]any{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		sources[filepath.Base(file)] = map[string]string{"content": string(text)}
	}
	input, err := json.Marshal(map[string]any{"language": "Solidity", "sources": sources, "settings": jsontext.Value(settings)})
	if err != nil {
		return nil, err
	}
	answer, err := solc(input)
	if err != nil {
		return nil, err
	}
	var output struct {
		Errors    []struct{ FormattedMessage string }
		Contracts map[string]map[string]struct {
			ABI jsontext.Value
			EVM struct{ Bytecode struct{ Object string } }
		}
	}
	if err := json.Unmarshal(answer, &output, json.MatchCaseInsensitiveNames(true)); err != nil {
		return nil, fmt.Errorf("reading solc's output: %w", err)
	}
	for _, e := range output.Errors { // warnings too
		err = errors.Join(err, errors.New(e.FormattedMessage))
	}
	compiled := map[string]contract{}
	for file, contracts := range output.Contracts {
		for name, c := range contracts {
			if code := c.EVM.Bytecode.Object; code != "" { // an abstract contract's bindings would repeat those of its heir
				compiled[file+":"+name] = contract{c.ABI, code}
			}
		}
	}
	return compiled, err
}

// solc runs the compiler. Its output goes to a file, since it exits before a pipe has drained.
func solc(input []byte) ([]byte, error) {
	out, err := os.CreateTemp("", "solc")
	if err != nil {
		return nil, err
	}
	defer os.Remove(out.Name())
	defer out.Close()
	cmd := exec.Command("npx", "--yes", "--package", compiler, "solcjs", "--standard-json")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), out, os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("running %s: %w", compiler, err)
	}
	answer, err := os.ReadFile(out.Name())
	return answer[max(0, bytes.IndexByte(answer, '{')):], err // after a notice about SMT solvers
}

func bind(dir string, compiled map[string]contract) error {
	input, err := json.Marshal(map[string]any{"contracts": compiled}, json.Deterministic(true))
	if err != nil {
		return err
	}
	cmd := exec.Command("go", "tool", "abigen", "--v2", "--combined-json", "-",
		"--pkg", filepath.Base(dir), "--out", filepath.Join(dir, "contracts.gen.go"))
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), os.Stdout, os.Stderr
	return cmd.Run()
}
