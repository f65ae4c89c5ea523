package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/anchorlog/anchorlog/internal/testenv"
)

// A work is something to time: a function, or a whole process.
type work struct {
	name   string
	before func() // is not timed
	do     func()
	argv   []string
	exit   int // the code that argv must exit with
	// timed is for work that keeps its own clock, such as a browser's. It also gives its memory, or 0.
	timed func() (time.Duration, int64)
}

func call(name string, do func()) work { return work{name: name, do: do} }

func process(name string, argv ...string) work { return work{name: name, argv: argv} }

// anchorlog is a run of the command.
func (b *bench) anchorlog(name string, args ...string) work {
	return process(name, append([]string{b.build("./cmd/anchorlog")}, args...)...)
}

// openssl is the floor for reading a file.
func openssl(path string) work { return process("`openssl dgst`", "openssl", "dgst", "-sha256", path) }

// build returns the program of a package in the main module.
func (b *bench) build(pkg string) string {
	if b.built[pkg] == "" {
		b.built[pkg] = filepath.Join(b.scratch, filepath.Base(pkg))
		process("", "go", "build", "-C", testenv.Root(), "-o", b.built[pkg], pkg).run()
	}
	return b.built[pkg]
}

// A row holds our work against a peer's or a floor's.
type row struct {
	ours, beside work
	// target is the most that ours ÷ beside may be, or 0.
	target float64
	// per divides both times, for work that repeats one operation.
	per int
}

// compare times the two in turn, after a run that warms the caches, and prints the medians.
// Slow rows get fewer rounds, but never less than three.
func (b *bench) compare(r row) {
	memory := r.ours.peakMemory(b)
	var ours, theirs []time.Duration
	for began := time.Now(); len(ours) < b.rounds && (len(ours) < 3 || time.Since(began) < 5*time.Second); {
		if r.beside.name != "" {
			theirs = append(theirs, r.beside.run())
		}
		ours = append(ours, r.ours.run())
	}
	per := time.Duration(max(r.per, 1))
	cells := []string{r.ours.name, duration(median(ours) / per), "", r.beside.name, "", "", ""}
	if memory > 0 {
		cells[2] = fmt.Sprintf("%.0f MiB", max(1, float64(memory)/(1<<20)))
	}
	if theirs != nil {
		ratio := float64(median(ours)) / float64(median(theirs))
		cells[4], cells[5] = duration(median(theirs)/per), fmt.Sprintf("%.2f", ratio)
		if r.target > 0 {
			cells[6] = fmt.Sprintf("%.2f", r.target)
		}
		if r.target > 0 && ratio > r.target {
			cells[6] += " **missed**"
		}
	}
	fmt.Printf("| %s |\n", strings.Join(cells, " | "))
}

func (w work) run() time.Duration {
	if w.before != nil {
		w.before()
	}
	runtime.GC()
	if w.timed != nil {
		took, _ := w.timed()
		return took
	}
	began := time.Now()
	if w.do != nil {
		w.do()
		return time.Since(began)
	}
	var stderr bytes.Buffer
	cmd := exec.Command(w.argv[0], w.argv[1:]...)
	cmd.Stderr = &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != w.exit {
		log.Panicf("%q: %v: %s", w.argv, err, &stderr)
	}
	return time.Since(began)
}

// peakMemory runs the work once. It gives a process's largest resident set, and for a function how
// far the heap rose.
func (w work) peakMemory(b *bench) int64 {
	var peak int64
	switch do, timed := w.do, w.timed; {
	case timed != nil:
		w.timed = func() (took time.Duration, _ int64) {
			took, peak = timed()
			return took, peak
		}
		w.run()
	case do != nil:
		w.do = func() { peak = heapRise(do) }
		w.run()
	default:
		// A child's own figure would include this large process, which it starts as a copy of.
		report := filepath.Join(b.scratch, "memory")
		w.argv = append([]string{"time", "--quiet", "-f", "%M", "-o", report}, w.argv...)
		w.run()
		peak = must(strconv.ParseInt(strings.TrimSpace(string(must(os.ReadFile(report)))), 10, 64)) << 10
	}
	return peak
}

func heapRise(do func()) int64 {
	heap := func() int64 {
		sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(sample)
		return int64(sample[0].Value.Uint64())
	}
	start, done := heap(), make(chan struct{})
	go func() {
		defer close(done)
		do()
	}()
	for peak := start; ; {
		select {
		case <-done:
			return max(peak, heap()) - start + 1
		case <-time.After(time.Millisecond):
			peak = max(peak, heap())
		}
	}
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

// duration gives three digits.
func duration(d time.Duration) string {
	value, units := float64(d), []string{"ns", "µs", "ms", "s"}
	for value >= 999.5 && len(units) > 1 {
		value, units = value/1000, units[1:]
	}
	return fmt.Sprintf("%.3g %s", value, units[0])
}

// thousands writes 200000 as 200,000.
func thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}
