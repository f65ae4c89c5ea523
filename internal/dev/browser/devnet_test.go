package browser_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/anchorlog/anchorlog/internal/testenv"
	"github.com/anchorlog/anchorlog/proof"
)

func TestTheDevnetsLinkOpens(t *testing.T) {
	b := visit(t)
	program := filepath.Join(t.TempDir(), "devnet")
	if out, err := exec.Command("go", "build", "-C", testenv.Root(), "-buildvcs=false", "-o", program, "./examples/devnet").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	devnet := exec.CommandContext(t.Context(), program)
	devnet.Stderr, devnet.Cancel = os.Stderr, func() error { return devnet.Process.Signal(os.Interrupt) }
	lines := bufio.NewScanner(must(devnet.StdoutPipe()))
	if err := devnet.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = devnet.Wait() }) // its error is the interruption
	for !strings.Contains(lines.Text(), "#proof=") {
		if !lines.Scan() {
			t.Fatal("the devnet printed no link")
		}
	}
	b.follow(lines.Text())
	b.ends(proof.Verified, "")
	b.contract("accepts")
	b.shows("#story", "INV-1042", "Riverside Freight", "Approved by owner")
	b.hides("#repeat a") // it has no explorer
}
