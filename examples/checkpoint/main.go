// Command checkpoint shows a checkpoint's whole life, on a chain that runs in the process. An agent pays invoices
// and is killed in the middle of one; its guardians approve a recovery; a new agent resumes, and pays nothing twice.
//
//	go run ./examples/checkpoint
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"filippo.io/age"

	"github.com/anchorlog/anchorlog/arc/anchorer"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/arc/ledger"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof/checkpoint"
)

func main() {
	log.SetFlags(0)
	run := func(ctx context.Context) error { return story(ctx, os.Stdout) }
	if isAgent() {
		run = agentMain
	}
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func story(ctx context.Context, out io.Writer) error {
	dir, err := os.MkdirTemp("", "checkpoint-example-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	evm, err := arctest.Start(arctest.Config{})
	if err != nil {
		return err
	}
	defer evm.Close()
	var people [4]arctest.Account
	for i := range people {
		if people[i], err = evm.NewAccount(); err != nil {
			return err
		}
	}
	first, second, ann, bob := people[0], people[1], people[2], people[3]
	key, err := age.GenerateHybridIdentity()
	if err != nil {
		return err
	}

	reader := evm.Reader()
	wallet := anchorer.NewWallet(reader, anchorer.Key(evm.Owner.Key))
	contract, err := ledger.Deploy(ctx, reader, wallet)
	if err != nil {
		return err
	}
	owner, err := ledger.Register(ctx, reader, wallet, contract, ledger.Roles{
		Executors: []chain.Address{first.Address},
		Guardians: []chain.Address{ann.Address, bob.Address},
		Policy:    ledger.Policy{GuardianThreshold: 2, Timelock: time.Hour, ApprovalWindow: 24 * time.Hour, ExecutionWindow: 24 * time.Hour},
	}, "")
	if err != nil {
		return err
	}
	settings := []string{"AGENT_FOLDER=" + dir, "AGENT_NODE=" + evm.URL, "AGENT_LEDGER=" + contract.String(), "AGENT_STATE_KEY=" + key.String()}

	fmt.Fprintln(out, "The agent starts.")
	if err := runAgent(ctx, out, append(settings, "AGENT_KEY="+first.KeyHex(), "AGENT_HANGS_ON=INV-3")); err != nil {
		return err
	}

	workflow := ledger.Open(reader, owner.Config())
	guardian := func(a arctest.Account) *ledger.Account {
		return workflow.As(anchorer.NewWallet(reader, anchorer.Key(a.Key)))
	}
	id, err := approveRecovery(ctx, guardian(ann), guardian(bob), second.Address)
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "Two guardians pause the workflow, and approve a recovery to checkpoint 2 with a new executor.")
	fmt.Fprintln(out, "At once:", guardian(ann).Execute(ctx, id))
	if err := evm.Advance(time.Hour); err != nil {
		return err
	}
	if err := guardian(ann).Execute(ctx, id); err != nil {
		return err
	}

	fmt.Fprintln(out, "An hour later the recovery is executed, and the new agent starts.")
	if err := runAgent(ctx, out, append(settings, "AGENT_KEY="+second.KeyHex())); err != nil {
		return err
	}
	payments, err := bank(dir).payments()
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "The bank has made these payments:", payments)
	return audit(ctx, out, workflow, checkpoint.Folder(filepath.Join(dir, "objects")))
}

func approveRecovery(ctx context.Context, ann, bob *ledger.Account, executor chain.Address) (uint64, error) {
	if err := ann.Pause(ctx); err != nil {
		return 0, err
	}
	id, err := ann.Propose(ctx, ledger.Recovery{Sequence: 2, Executors: []chain.Address{executor}})
	if err != nil {
		return 0, err
	}
	return id, bob.Approve(ctx, id)
}

// audit is what anyone can do, with no key.
func audit(ctx context.Context, out io.Writer, workflow *ledger.Workflow, storage checkpoint.Storage) error {
	report, err := checkpoint.NewVerifier(workflow, storage).Verify(ctx, checkpoint.Options{})
	if err != nil {
		return err
	}
	for _, r := range report.Results {
		fmt.Fprintf(out, "Verified checkpoint %d: parent %d, declares %v, abandoned %v\n",
			r.Commitment.Sequence, r.Commitment.ParentSequence, r.Checkpoint.Manifest().Actions, r.Abandoned)
	}
	return nil
}

// runAgent runs this program again as the agent, and kills it if it hangs.
func runAgent(ctx context.Context, out io.Writer, settings []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	agent := exec.CommandContext(ctx, self)
	agent.Env, agent.Stderr = append(os.Environ(), settings...), os.Stderr
	pipe, err := agent.StdoutPipe()
	if err == nil {
		err = agent.Start()
	}
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(pipe)
	for lines.Scan() {
		fmt.Fprintln(out, "  "+lines.Text())
		if strings.HasSuffix(lines.Text(), "hangs") {
			fmt.Fprintln(out, "The agent is killed.")
			err := agent.Process.Kill()
			_ = agent.Wait() // which reports the kill
			return err
		}
	}
	return errors.Join(lines.Err(), agent.Wait())
}
