package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"github.com/anchorlog/anchorlog/proof"
)

var commands []func() *cobra.Command

// register adds a command. Each command's file calls it from init.
func register(newCommand func() *cobra.Command) { commands = append(commands, newCommand) }

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "anchorlog",
		Short: "Check what an AI agent saw and decided, without trusting its operator",
		Long: `Check what an AI agent saw and decided, without trusting its operator.

Every check ends in one of four verdicts, which is also the exit code:
  0 verified     all that was asked was checked against the chain, and holds
  1 mismatch     the evidence contradicts itself or the chain
  2 malformed    not that kind of file, past a limit, or wrong usage
  3 unverified   it could not be checked; this is not a pass

A file named - is standard input.`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	for _, newCommand := range commands {
		root.AddCommand(newCommand())
	}
	return root
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// run returns the exit code.
func run(ctx context.Context, args []string) int {
	root := newRootCommand()
	root.SetArgs(args)
	var started bool
	noteStart(root, &started)
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !started {
		err = usageError("%s; see %s --help", hideSecrets(err.Error()), cmd.CommandPath())
	}
	if _, done := errors.AsType[reported](err); err != nil && !done {
		out := newOutput(cmd)
		out.json = out.json || !started && slices.Contains(args, "--json")
		out.fail(err)
	}
	return exitCodes[proof.VerdictOf(err)]
}

var exitCodes = map[proof.Verdict]int{proof.Verified: 0, proof.Mismatch: 1, proof.Malformed: 2, proof.Unverified: 3}

// noteStart tells cobra's own errors, which are wrong usage, from those of a command that ran.
// It also makes a group of commands fail without one of them: cobra would exit 0, which is a pass.
func noteStart(cmd *cobra.Command, started *bool) {
	if runE := cmd.RunE; runE != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			if err := refuseEmptyFlags(cmd); err != nil {
				return err
			}
			*started = true
			return runE(cmd, args)
		}
	} else {
		if cmd.HasParent() {
			cmd.Args = cobra.NoArgs
		}
		cmd.RunE = func(cmd *cobra.Command, _ []string) error {
			cmd.PrintErrln(cmd.UsageString())
			return errors.New("name a command")
		}
	}
	for _, sub := range cmd.Commands() {
		noteStart(sub, started)
	}
}

// refuseEmptyFlags keeps --shop "$SHOP", with the variable unset, from dropping a check without a word.
func refuseEmptyFlags(cmd *cobra.Command) error {
	for _, name := range []string{"shop", "contract", "network"} {
		if flag := cmd.Flag(name); flag != nil && flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	return nil
}

// usageError is the error for wrong flags or arguments.
func usageError(format string, args ...any) error {
	return proof.Malformed.Errorf("usage", format, args...)
}

// hideSecrets cuts each URL in text to its host, and hides what may be a private key. It is for
// messages that quote an argument, which may be a secret typed in the wrong place.
func hideSecrets(text string) string {
	// An @ after a slash may end a password or lie in a path, so no part is known to be the host.
	text = regexp.MustCompile(`(\w+://)\S*[/?#]\S*@[^\s"]*`).ReplaceAllString(text, "$1…")
	text = regexp.MustCompile(`(\w+://)(?:\S*@)?([^\s/?#"]*)[^\s"]*`).ReplaceAllString(text, "$1$2")
	return regexp.MustCompile(`[[:xdigit:]]{64}|AGE-SECRET-KEY-[^\s"]+`).ReplaceAllString(text, "…")
}
