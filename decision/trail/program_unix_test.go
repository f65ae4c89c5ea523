//go:build unix

package trail_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/anchorlog/anchorlog/decision/trail"
)

func TestTheTimeLimitEndsAScriptsChildren(t *testing.T) {
	marker := filepath.Join(t.TempDir(), "survived")
	// The child waits for a file, not for a time, which a busy machine could let pass before the limit takes effect.
	script := trail.Program(100*time.Millisecond, "sh", "-c", `(until [ -e "$0.go" ]; do sleep 0.1; done; touch "$0") & wait`, marker)
	if _, err := script(t.Context(), trail.Inputs{LoadState: []byte("{}"), FetchYields: []byte("{}")}); err == nil {
		t.Fatal("it was not stopped")
	}
	if err := os.WriteFile(marker+".go", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	time.Sleep(time.Second)
	if _, err := os.Stat(marker); err == nil {
		t.Error("the script's child ran on")
	}
}
