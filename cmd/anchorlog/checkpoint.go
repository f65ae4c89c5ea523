package main

import (
	"io"
	"os"
	"strings"

	"filippo.io/age"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/anchorlog/anchorlog/arc/ledger"
	"github.com/anchorlog/anchorlog/internal/jsonfile"
	"github.com/anchorlog/anchorlog/proof"
	"github.com/anchorlog/anchorlog/proof/checkpoint"
	"github.com/anchorlog/anchorlog/proof/checkpoint/arweave"
	"github.com/anchorlog/anchorlog/proof/checkpoint/ipfs"
)

func init() { register(newCheckpointCommand) }

func newCheckpointCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "checkpoint", Short: "Check, list and restore an agent's encrypted checkpoints"}
	cmd.AddCommand(newCheckpointVerifyCommand(), newCheckpointListCommand(), newCheckpointRestoreCommand())
	return cmd
}

// workflowFlags name a workflow, and where its objects and keys are.
type workflowFlags struct {
	node                                chainFlags
	contract                            string
	config                              ledger.Config
	from, to                            uint64
	folder, ipfsGateway, arweaveGateway string
	keyFiles                            []string
}

func (f *workflowFlags) add(cmd *cobra.Command) {
	f.node.addNode(cmd)
	cmd.Flags().StringVar(&f.contract, "ledger", "", "the ledger contract's `address`, which you trust")
	cmd.Flags().Uint64Var(&f.config.Workflow, "workflow", 0, "the workflow's `id`")
	cmd.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == "rpc" { // as Upoch spells it
			return "rpc-url"
		}
		return pflag.NormalizedName(name)
	})
	addJSONFlag(cmd)
}

func (f *workflowFlags) addRange(cmd *cobra.Command) {
	cmd.Flags().Uint64Var(&f.from, "from", 0, "the first checkpoint's `sequence` (default the oldest)")
	cmd.Flags().Uint64Var(&f.to, "to", 0, "the last checkpoint's `sequence` (default the newest)")
}

func (f *workflowFlags) addStorage(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.folder, "folder", "", "read local objects from this `folder`")
	cmd.Flags().StringVar(&f.ipfsGateway, "ipfs-gateway", "", "read IPFS objects from this `URL`")
	cmd.Flags().StringVar(&f.arweaveGateway, "arweave-gateway", "", "read Arweave objects from this `URL`")
	cmd.Flags().StringArrayVar(&f.keyFiles, "key", nil, "a `file` of age secret keys, or - for standard input; may be repeated")
}

func (f *workflowFlags) workflow() (*ledger.Workflow, error) {
	if f.contract == "" || f.config.Workflow == 0 {
		return nil, usageError("name the workflow with --ledger ADDRESS and --workflow ID; ids start at 1")
	}
	var err error
	if f.config.Contract, err = parseAddress("--ledger", f.contract); err != nil {
		return nil, err
	}
	reader, err := f.node.reader()
	if err != nil {
		return nil, err
	}
	return ledger.Open(reader, f.config), nil
}

func (f *workflowFlags) verifier(cmd *cobra.Command) (*checkpoint.Verifier, error) {
	workflow, workflowErr := f.workflow()
	storage, storageErr := f.storage()
	keys, keysErr := f.keys(cmd)
	if err := proof.Worst(workflowErr, storageErr, keysErr); err != nil {
		return nil, err
	}
	return checkpoint.NewVerifier(workflow, storage, keys...), nil
}

func (f *workflowFlags) storage() (all checkpoint.Storages, err error) {
	if f.folder != "" {
		if info, err := os.Stat(f.folder); err != nil || !info.IsDir() {
			return nil, usageError("--folder does not name a folder")
		}
		all = append(all, checkpoint.Folder(f.folder))
	}
	if f.ipfsGateway != "" {
		s, err := ipfs.New(ipfs.Config{Gateway: f.ipfsGateway})
		if err != nil {
			return nil, usageError("--ipfs-gateway: %v", err)
		}
		all = append(all, s)
	}
	if f.arweaveGateway != "" {
		s, err := arweave.New(arweave.Config{Gateway: f.arweaveGateway})
		if err != nil {
			return nil, usageError("--arweave-gateway: %v", err)
		}
		all = append(all, s)
	}
	if len(all) == 0 {
		return nil, usageError("say where the objects are, with --ipfs-gateway, --arweave-gateway or --folder")
	}
	return all, nil
}

// keys quotes neither a file's name nor its content, since either may be the secret.
func (f *workflowFlags) keys(cmd *cobra.Command) (keys []age.Identity, err error) {
	const limit = 1 << 20
	for _, name := range f.keyFiles {
		in, err := openInput(cmd, name)
		if err != nil {
			return nil, proof.Malformed.Errorf("cannot-open", "--key takes the name of a file that can be read, not the key itself")
		}
		text, err := io.ReadAll(io.LimitReader(jsonfile.Text(in), limit+1))
		in.Close()
		var some []age.Identity
		if err == nil && len(text) <= limit {
			lines := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
			for i := range lines {
				lines[i] = strings.TrimSpace(lines[i])
			}
			some, _ = age.ParseIdentities(strings.NewReader(strings.Join(lines, "\n")))
		}
		if len(some) == 0 {
			return nil, proof.Malformed.Errorf("bad-key-file", "a --key file has one AGE-SECRET-KEY-… on each line, apart from # comments, in at most 1 MiB")
		}
		keys = append(keys, some...)
	}
	return keys, nil
}
