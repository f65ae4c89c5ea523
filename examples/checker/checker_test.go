package main

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/anchorlog/anchorlog/internal/testenv"
	"github.com/anchorlog/anchorlog/proof/conformance"
)

func TestPassesTheKit(t *testing.T) {
	for _, c := range conformance.Cases() {
		var q question
		check(t, json.Unmarshal(must(json.Marshal(c.Question)), &q))
		output, f := tasks[c.Task](q, c.Bytes())
		answer := conformance.Answer{Verdict: "verified", Output: output}
		if f != nil {
			answer = conformance.Answer{Verdict: f.verdict, Code: f.code}
		}
		if err := c.Judge(answer); err != nil {
			t.Errorf("%s: %v", c.Name, err)
		}
	}
}

func TestUsesOnlyMerkleAndChain(t *testing.T) {
	for name, file := range sources(t, token.NewFileSet()) {
		for _, spec := range file.Imports {
			ours, found := strings.CutPrefix(spec.Path.Value, `"github.com/anchorlog/anchorlog/`)
			if found && ours != `merkle"` && ours != `chain"` {
				t.Errorf("%s imports %s", name, spec.Path.Value)
			}
		}
	}
}

// The kit has teeth if, with any one of the checker's checks taken out, some case fails.
//
// A check is a condition under which a function returns a fault; each side of an || is a check of its own. The test
// builds one copy of the program in which an environment variable switches a check off.
func TestEveryCheckIsNeeded(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	program, checks := buildWithSwitches(t, folder)
	if len(checks) < 70 {
		t.Fatalf("found only %d checks", len(checks))
	}
	cases := conformance.Cases()
	run := func(c conformance.Case, off int) (answer conformance.Answer, crashed bool) {
		input, question := filepath.Join(folder, "input"), filepath.Join(folder, "question")
		check(t, os.WriteFile(input, c.Bytes(), 0o600))
		check(t, os.WriteFile(question, must(json.Marshal(c.Question)), 0o600))
		cmd := exec.Command(program, c.Task, input, question)
		cmd.Env = append(os.Environ(), fmt.Sprint("CHECK_OFF=", off))
		output, err := cmd.Output()
		return answer, err != nil || json.Unmarshal(output, &answer) != nil
	}

	var onlyByCode int
	for off, taken := range checks {
		// Only a case that expects this check's code can depend on it. Small ones go first.
		candidates := slices.DeleteFunc(slices.Clone(cases), func(c conformance.Case) bool {
			return c.Expect.Code == "" || taken.code != "" && c.Expect.Code != taken.code
		})
		slices.SortStableFunc(candidates, func(a, b conformance.Case) int { return cmp.Compare(len(a.Input), len(b.Input)) })
		var witness *conformance.Case
		byVerdict := false
		for _, c := range candidates {
			if witness != nil && len(c.Input) > 1 {
				break
			}
			if answer, crashed := run(c, off); crashed || c.Judge(answer) != nil {
				if witness, byVerdict = &c, crashed || answer.Verdict != c.Expect.Verdict; byVerdict {
					break
				}
			}
		}
		if witness == nil {
			t.Errorf("no case fails without the check at %s", taken.place)
			continue
		}
		if answer, crashed := run(*witness, -1); crashed || witness.Judge(answer) != nil {
			t.Fatalf("%s fails with every check in place", witness.Name)
		}
		if !byVerdict {
			onlyByCode++
			t.Logf("without the check at %s, a later one gives the same verdict, and %s fails by its code", taken.place, witness.Name)
		}
	}
	t.Logf("%d checks; %d are missed only by their code", len(checks), onlyByCode)
}

type switchedCheck struct{ place, code string }

func buildWithSwitches(t *testing.T, folder string) (program string, checks []switchedCheck) {
	files := token.NewFileSet()
	var addSwitches func(condition ast.Expr, code string) ast.Expr
	addSwitches = func(condition ast.Expr, code string) ast.Expr {
		if or, ok := condition.(*ast.BinaryExpr); ok && or.Op == token.LOR {
			return &ast.BinaryExpr{X: addSwitches(or.X, code), Op: token.LOR, Y: addSwitches(or.Y, code)}
		}
		checks = append(checks, switchedCheck{fmt.Sprintf("%v (%s)", files.Position(condition.Pos()), types.ExprString(condition)), code})
		return &ast.BinaryExpr{X: ast.NewIdent(fmt.Sprintf("(checkOff != %q)", fmt.Sprint(len(checks)-1))), Op: token.LAND, Y: condition}
	}

	overlay := map[string]string{}
	replace := func(name string, text []byte) {
		overlay[name] = filepath.Join(folder, name)
		check(t, os.WriteFile(overlay[name], text, 0o600))
	}
	for name, file := range sources(t, files) {
		ast.Inspect(file, func(node ast.Node) bool {
			if statement, ok := node.(*ast.IfStmt); ok {
				if code, found := returnedFault(statement.Body); found {
					statement.Cond = addSwitches(statement.Cond, code)
				}
			}
			return true
		})
		var text bytes.Buffer
		check(t, format.Node(&text, files, file))
		replace(name, text.Bytes())
	}
	replace("switch.go", []byte(`package main; import "os"; var checkOff = os.Getenv("CHECK_OFF")`))

	program, settings := filepath.Join(folder, "checker.exe"), filepath.Join(folder, "overlay.json")
	check(t, os.WriteFile(settings, must(json.Marshal(map[string]any{"Replace": overlay})), 0o600))
	if output, err := exec.Command(testenv.Program(t, "go"), "build", "-buildvcs=false", "-overlay", settings, "-o", program, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return program, checks
}

// returnedFault reports whether a block ends by returning a new fault, and gives its code if that is a literal.
func returnedFault(block *ast.BlockStmt) (code string, found bool) {
	ret, ok := block.List[len(block.List)-1].(*ast.ReturnStmt)
	if !ok || len(ret.Results) == 0 {
		return "", false
	}
	call, ok := ret.Results[len(ret.Results)-1].(*ast.CallExpr)
	if !ok || !slices.Contains([]string{"mismatch", "malformed", "unverified"}, types.ExprString(call.Fun)) {
		return "", false
	}
	code, _ = strconv.Unquote(types.ExprString(call.Args[0]))
	return code, true
}

func sources(t *testing.T, files *token.FileSet) map[string]*ast.File {
	parsed := map[string]*ast.File{}
	for _, name := range must(filepath.Glob("*.go")) {
		if !strings.HasSuffix(name, "_test.go") {
			file, err := parser.ParseFile(files, name, nil, 0)
			check(t, err)
			parsed[name] = file
		}
	}
	return parsed
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
