// Bench times every feature beside its peer or floor, and prints the tables of docs/performance.md.
//
//	go run -C internal/dev ./bench [-only REGEXP] [-most ENTRIES] [-dir FOLDER] [-reference reference.py]
//
// Each file holds one section, which it registers from init. A section calls bench.compare for each
// row, and takes its inputs from bench.journal. It needs openssl, and GNU time for a command's memory.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"slices"
)

type section struct {
	order int
	title string
	run   func(*bench)
}

var sections []section

// register adds a table. Tables are printed by their order.
func register(order int, title string, run func(*bench)) {
	sections = append(sections, section{order, title, run})
}

// A bench is one run.
type bench struct {
	ctx       context.Context
	dir       string // keeps generated inputs between runs
	scratch   string // is removed at the end
	most      int
	rounds    int
	reference string
	cleanups  []func()
	built     map[string]string
}

func main() {
	b := &bench{ctx: context.Background(), built: map[string]string{}}
	only := flag.String("only", "", "run the sections whose title matches this `regexp`, in any case")
	flag.IntVar(&b.most, "most", 2_000_000, "leave out journals of more `entries` than this")
	flag.IntVar(&b.rounds, "rounds", 7, "most timed runs of each row")
	flag.StringVar(&b.dir, "dir", "", "keep the generated inputs in this `folder` (about 8 GB), to use them again")
	flag.StringVar(&b.reference, "reference", "", "the `path` of the format's Python reference, for the rows that need it")
	flag.Parse()
	log.SetFlags(0)

	b.scratch = must(os.MkdirTemp("", "anchorlog-bench-"))
	defer os.RemoveAll(b.scratch)
	if b.dir == "" {
		b.dir = b.scratch
	}
	check(os.MkdirAll(b.dir, 0o750))
	fmt.Printf("%s, %s/%s, %d cores.\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0))
	slices.SortFunc(sections, func(a, b section) int { return a.order - b.order })
	for _, s := range sections {
		if regexp.MustCompile("(?i)" + *only).MatchString(s.title) {
			b.runSection(s)
		}
	}
}

func (b *bench) runSection(s section) {
	defer func() {
		for _, cleanup := range slices.Backward(b.cleanups) {
			cleanup()
		}
		b.cleanups = nil
	}()
	fmt.Printf("\n### %s\n\n| Work | Time | Peak memory | Beside | Its time | Ours ÷ its | Target |\n|---|--:|--:|---|--:|--:|---|\n", s.title)
	s.run(b)
}

// later runs cleanup at the end of the section.
func (b *bench) later(cleanup func()) { b.cleanups = append(b.cleanups, cleanup) }

// sizes returns those of the given numbers of entries that -most allows; by default, the usual three.
func (b *bench) sizes(sizes ...int) []int {
	if sizes == nil {
		sizes = []int{1200, 200_000, 2_000_000}
	}
	return slices.DeleteFunc(sizes, func(size int) bool { return size > b.most })
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
