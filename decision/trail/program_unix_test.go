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
	script := trail.Program(100*time.Millisecond, "sh", "-c", `(sleep 1; touch "$0") & wait`, marker)
	if _, err := script(t.Context(), trail.Inputs{LoadState: []byte("{}"), FetchYields: []byte("{}")}); err == nil {
		t.Fatal("it was not stopped")
	}
	time.Sleep(1200 * time.Millisecond)
	if _, err := os.Stat(marker); err == nil {
		t.Error("the script's child ran on")
	}
}
