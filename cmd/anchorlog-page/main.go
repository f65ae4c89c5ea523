// Anchorlog-page builds the audit page: a folder of static files that checks journals and proofs in
// the reader's browser. Run it with --help, or see docs/page.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/anchorlog/anchorlog/internal/page"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}

type options struct {
	siteFlags
	out   string
	serve bool
	port  uint16
}

// run returns 2 for wrong usage, and 1 for any other failure.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	var o options
	code := 2
	cmd := &cobra.Command{
		Use:   "anchorlog-page {--out DIR | --serve}",
		Short: "Build the audit page, which checks journals and proofs in a browser",
		Long: `Build the audit page, which checks journals and proofs in a browser.

The result is a folder of static files that any host can serve under any path. Building it needs
the go command, and contacts no node.`,
		Example: `  anchorlog-page --serve
  anchorlog-page --out site --network mainnet
  anchorlog-page --out site --chain-id 8453 --contract 0x… --rpc-url https://node.example`,
		SilenceErrors: true, SilenceUsage: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 || o.out == "" && !o.serve {
				return errors.New("give --out DIR or --serve, and no argument; --help lists the flags")
			}
			for _, name := range []string{"network", "contract", "verifier"} { // an unset variable must not choose what the site trusts
				if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" {
					return fmt.Errorf("--%s is empty", name)
				}
			}
			site, err := o.site()
			if err != nil {
				return err
			}
			code = 1
			fmt.Fprintf(stderr, "Compiling the checker, for %s…\n", site.Network)
			files, err := page.Build(ctx, site)
			if err != nil {
				return err
			}
			return o.deliver(ctx, files, stdout)
		},
	}
	cmd.Flags().StringVar(&o.out, "out", "", "write the site to this `folder`")
	cmd.Flags().BoolVar(&o.serve, "serve", false, "serve the site on 127.0.0.1 until interrupted")
	cmd.Flags().Uint16Var(&o.port, "port", 0, "the `port` for --serve (default a free one)")
	o.add(cmd)
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { // which quotes the value, perhaps a URL with its key
		return errors.New(regexp.MustCompile(`://[^\s"]*`).ReplaceAllString(err.Error(), "://…"))
	})
	cmd.SetArgs(args)
	cmd.SetOut(stdout)
	if err := cmd.Execute(); err != nil {
		fmt.Fprintln(stderr, "anchorlog-page:", err)
		return code
	}
	return 0
}

func (o options) deliver(ctx context.Context, files page.Files, stdout io.Writer) error {
	if o.out != "" {
		if err := files.Write(o.out); err != nil {
			return err
		}
		fmt.Fprintf(stdout, "Wrote the audit page to %s. Copy that folder to any web host.\n", o.out)
	}
	if !o.serve {
		return nil
	}
	url, stop, err := files.Serve(o.port)
	if err != nil {
		return err
	}
	fmt.Fprintf(stdout, "The audit page is at %s until you press Ctrl-C.\n", url)
	<-ctx.Done()
	return stop()
}
