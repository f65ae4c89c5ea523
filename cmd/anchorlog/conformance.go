package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/anchorlog/anchorlog/internal/child"
	"github.com/anchorlog/anchorlog/proof"
	"github.com/anchorlog/anchorlog/proof/conformance"
)

func init() { register(newConformanceCommand) }

// A trial runs a checker over conformance cases.
type trial struct {
	command    []string
	only, skip []string
	timeout    time.Duration
	jobs       int
	keep       string
}

func newConformanceCommand() *cobra.Command {
	var t trial
	cmd := &cobra.Command{
		Use:   "conformance -- COMMAND...",
		Short: "Test another checker against the cases of the conformance kit",
		Long: `Test another checker against the cases of the conformance kit.

For each case it runs   COMMAND... TASK INPUT QUESTION   where the last two are files, and reads
one JSON object, such as {"verdict": "mismatch", "code": "broken-chain"}, from standard output.
It exits with 1 if any answer is wrong. A crash is a wrong answer. See docs/checkers.md.`,
		Example: "  anchorlog conformance --only journal,entry -- python3 checker.py",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			t.command = args
			if t.timeout <= 0 || t.jobs <= 0 {
				return usageError("--timeout and --jobs must be above 0")
			}
			if _, err := exec.LookPath(args[0]); err != nil {
				return usageError("cannot run the checker: %v", err)
			}
			all := conformance.Cases()
			cases, err := t.choose(all)
			if err != nil {
				return err
			}
			wrong, err := t.run(cmd, cases)
			if err != nil {
				return err
			}
			return printTrial(newOutput(cmd), cases, wrong, len(all)-len(cases))
		},
	}
	cmd.Flags().StringSliceVar(&t.only, "only", nil, "run only these tasks or cases, by `name`")
	cmd.Flags().StringSliceVar(&t.skip, "skip", nil, "leave out these tasks or cases, by `name`")
	cmd.Flags().DurationVar(&t.timeout, "timeout", time.Minute, "how long the checker may take over one case")
	cmd.Flags().IntVar(&t.jobs, "jobs", runtime.GOMAXPROCS(0), "how many cases to run at once")
	cmd.Flags().StringVar(&t.keep, "keep", "", "save the files of each failed case under this `folder`")
	addJSONFlag(cmd)
	return cmd
}

func (t *trial) choose(all []conformance.Case) ([]conformance.Case, error) {
	named := func(c conformance.Case, names ...string) bool {
		return slices.Contains(names, c.Task) || slices.Contains(names, c.Name)
	}
	for _, name := range slices.Concat(t.only, t.skip) {
		if !slices.ContainsFunc(all, func(c conformance.Case) bool { return named(c, name) }) {
			return nil, usageError("no task or case is named %q", name)
		}
	}
	cases := slices.DeleteFunc(slices.Clone(all), func(c conformance.Case) bool {
		return len(t.only) > 0 && !named(c, t.only...) || named(c, t.skip...)
	})
	if len(cases) == 0 {
		return nil, usageError("--only and --skip leave no case to run")
	}
	return cases, nil
}

// run returns, for each case, how the checker's answer is wrong, or nil.
func (t *trial) run(cmd *cobra.Command, cases []conformance.Case) ([]error, error) {
	bar := newProgress(cmd, "Running", int64(len(cases)))
	defer bar.finish()
	wrong := make([]error, len(cases))
	group, ctx := errgroup.WithContext(cmd.Context())
	group.SetLimit(t.jobs)
	for i, c := range cases {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			// The folder's name must not give the case away.
			folder, err := os.MkdirTemp("", "anchorlog-case-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(folder)
			files, err := writeCase(folder, c)
			if err != nil {
				return err
			}
			answer, err := t.ask(ctx, append([]string{c.Task}, files...))
			if wrong[i] = err; err == nil {
				wrong[i] = c.Judge(answer)
			}
			if bar.add(1); wrong[i] == nil || t.keep == "" || ctx.Err() != nil {
				return ctx.Err()
			}
			_, err = writeCase(filepath.Join(t.keep, filepath.FromSlash(c.Name)), c)
			return err
		})
	}
	return wrong, group.Wait()
}

// writeCase returns the paths of the input and the question.
func writeCase(folder string, c conformance.Case) ([]string, error) {
	files := []string{filepath.Join(folder, "input"), filepath.Join(folder, "question.json")}
	question, err := json.Marshal(c.Question)
	return files, errors.Join(err, os.MkdirAll(folder, 0o755), os.WriteFile(files[0], c.Bytes(), 0o644), os.WriteFile(files[1], question, 0o644))
}

// ask runs the checker once. The error says why there is no answer.
func (t *trial) ask(ctx context.Context, args []string) (answer conformance.Answer, err error) {
	ctx, cancel := context.WithTimeout(ctx, t.timeout)
	defer cancel()
	stdout, stderr := child.Output{Limit: 1 << 20}, child.Output{Limit: 1 << 20}
	checker := child.Command(ctx, t.command[0], slices.Concat(t.command[1:], args)...)
	checker.Stdout, checker.Stderr = &stdout, &stderr
	exit := checker.Run()

	var verdict proof.Verdict
	known := json.Unmarshal(stdout.Text, &answer) == nil && verdict.UnmarshalText([]byte(answer.Verdict)) == nil
	switch {
	case ctx.Err() != nil:
		return answer, fmt.Errorf("gave no answer within %v", t.timeout)
	case known && (exit == nil || checker.ProcessState.ExitCode() == exitCodes[verdict]):
		return answer, nil
	case known:
		return answer, fmt.Errorf("answered %s, but then ended with %w%s", answer.Verdict, exit, gist(stderr.Text))
	case exit != nil:
		return answer, fmt.Errorf("ended with %w and no answer, and a crash is no rejection%s", exit, gist(stderr.Text))
	}
	return answer, fmt.Errorf("printed %.80q, which is not one JSON object with one of the four verdicts", stdout.Text)
}

// gist gives the first line and the last. Go names a panic in the first, and Python an exception in the last.
func gist(said []byte) string {
	lines := strings.Split(string(bytes.TrimSpace(said)), "\n")
	switch first, last := strings.TrimSpace(lines[0]), strings.TrimSpace(lines[len(lines)-1]); {
	case first == "":
		return ""
	case len(lines) == 1:
		return fmt.Sprintf("; it said: %.160s", first)
	default:
		return fmt.Sprintf("; it said: %.160s … %.160s", first, last)
	}
}

func printTrial(out *output, cases []conformance.Case, wrong []error, skipped int) error {
	type failure struct {
		Name     string             `json:"name"`
		Problem  string             `json:"problem"`
		Expect   conformance.Answer `json:"expect"`
		Scenario string             `json:"scenario"`
		Matters  string             `json:"matters"`
	}
	var failures []failure
	var tasks []string
	run, passed := map[string]int{}, map[string]int{}
	for i, c := range cases {
		if run[c.Task]++; run[c.Task] == 1 {
			tasks = append(tasks, c.Task)
		}
		if wrong[i] == nil {
			passed[c.Task]++
			continue
		}
		failures = append(failures, failure{c.Name, wrong[i].Error(), c.Expect, c.Scenario, c.Matters})
		out.printf("%s %s\n  The case:       %s\n  The checker:    %s\n  Why it matters: %s\n\n",
			out.paint(proof.Mismatch, "WRONG"), c.Name, c.Scenario, sentence(wrong[i].Error()), c.Matters)
	}
	for _, task := range tasks {
		out.printf("%-15s %3d of %d\n", task, passed[task], run[task])
	}
	out.printf("\n")
	out.fields["cases"], out.fields["skipped"], out.fields["failures"] = len(cases), skipped, failures
	if skipped > 0 {
		out.caveat = fmt.Sprintf("It was not given the other %d.", skipped)
	}
	var err error
	if len(failures) > 0 {
		err = proof.Mismatch.Errorf("wrong-answers", "the checker got %d of %s wrong", len(failures), counted(len(cases), "case", "cases"))
	}
	return out.finish(err, "the checker gave the right answer to "+counted(len(cases), "case", "cases"))
}
