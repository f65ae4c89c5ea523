package page

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/go-json-experiment/json"
)

const module = "github.com/anchorlog/anchorlog"

// A source is the code that the running program was built from. The whole site is made from it, so
// that the page and its checker are always of one version.
type source struct {
	dir, version string
}

func findSource(ctx context.Context) (source, error) {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return source{}, errors.New("this program was built without module information, so its source cannot be found")
	}
	for _, m := range append(info.Deps, &info.Main) {
		if m.Path != module {
			continue
		}
		if m.Replace != nil {
			m = m.Replace
		}
		if m.Sum != "" {
			return download(ctx, m)
		}
	}
	return checkout(ctx, info)
}

// download finds a published version, which `go install` has usually left in the module cache.
func download(ctx context.Context, m *debug.Module) (source, error) {
	// An empty folder keeps the user's own go.mod out of it. The sum is compared here, with a better
	// source than the checksum database, which does not know private modules.
	empty, err := os.MkdirTemp("", "anchorlog-page-")
	if err != nil {
		return source{}, err
	}
	defer os.RemoveAll(empty)
	out, err := runGo(ctx, empty, []string{"GONOSUMDB=" + m.Path}, "mod", "download", "-json", m.Path+"@"+m.Version)
	var got struct{ Dir, Sum, Error string }
	switch decoding := json.Unmarshal(out, &got); {
	case got.Error != "":
		return source{}, fmt.Errorf("fetching this program's own source: %s", got.Error)
	case err != nil || decoding != nil:
		return source{}, errors.Join(err, decoding)
	case got.Sum != m.Sum:
		return source{}, fmt.Errorf("%s@%s now has the checksum %s, but this program was built from %s", m.Path, m.Version, got.Sum, m.Sum)
	}
	return source{got.Dir, m.Version}, nil
}

// checkout finds the folder that the program was compiled in.
func checkout(ctx context.Context, info *debug.BuildInfo) (source, error) {
	_, file, _, _ := runtime.Caller(0)
	from := filepath.Dir(file)
	if !filepath.IsAbs(from) { // under -trimpath
		from = "."
	}
	out, err := runGo(ctx, from, nil, "list", "-m", "-f", "{{.Dir}}", module)
	s := source{strings.TrimSpace(string(out)), "(devel)"}
	if err != nil || s.dir == "" {
		return s, errors.Join(errors.New("the checkout that this program was built in cannot be found: run it with `go run` there, or install a version of it"), err)
	}
	for _, setting := range info.Settings {
		if setting.Key != "vcs.revision" || info.Main.Path != module {
			continue
		}
		head, err := exec.CommandContext(ctx, "git", "-C", s.dir, "rev-parse", "HEAD").Output()
		if err != nil || strings.TrimSpace(string(head)) != setting.Value {
			return s, fmt.Errorf("%s is no longer at commit %.12s, which this program was built from: build it again", s.dir, setting.Value)
		}
		s.version = info.Main.Version
	}
	return s, nil
}

func runGo(ctx context.Context, dir string, env []string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(append(cmd.Environ(), "GOWORK=off"), env...)
	out, err := cmd.Output()
	if err != nil {
		return out, fmt.Errorf("go %s: %w\n%s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, nil
}
