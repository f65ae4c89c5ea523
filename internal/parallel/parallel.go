// Package parallel spreads work over the processor's cores.
package parallel

import (
	"iter"
	"runtime"
	"sync"
)

// Ranges splits [0, n) into at most one range a core, none shorter than grain, and calls do on all at once.
func Ranges(n, grain int, do func(start, end int)) {
	parts := min(runtime.GOMAXPROCS(0), n/grain)
	if parts <= 1 {
		do(0, n)
		return
	}
	var wg sync.WaitGroup
	for part := range parts {
		wg.Go(func() { do(n*part/parts, n*(part+1)/parts) })
	}
	wg.Wait()
}

// Map yields do's result for each job, in the order of the jobs, working a few jobs ahead.
// No goroutine outlives the loop.
func Map[Job, Result any](jobs iter.Seq[Job], do func(Job) Result) iter.Seq[Result] {
	return func(yield func(Result) bool) {
		var wg sync.WaitGroup
		defer wg.Wait()
		var pending []chan Result
		ahead := 2 * runtime.GOMAXPROCS(0)
		for job := range jobs {
			done := make(chan Result, 1)
			pending = append(pending, done)
			wg.Go(func() { done <- do(job) })
			if len(pending) > ahead {
				if !yield(<-pending[0]) {
					return
				}
				pending = pending[1:]
			}
		}
		for _, done := range pending {
			if !yield(<-done) {
				return
			}
		}
	}
}
