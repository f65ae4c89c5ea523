package chain

import (
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/anchorlog/anchorlog/merkle"
)

// A scan reads the list of entries on all cores. Each entry carries its hash, so chunks can be
// checked apart. A worker takes a chunk, parses it, waits its turn to join it to the file, and then
// checks its hashes.
//
// Where a chunk ends is a guess. It was right if the chunk, begun at a true boundary, parses to
// its last byte. If not, the rest is carried over and the next chunk is parsed again behind it.
type scan struct {
	file *File
	stop atomic.Bool

	reading  sync.Mutex // guards the next three
	in       *window
	previous chan struct{} // closed once the last chunk taken has been joined
	drained  bool

	// These belong to the worker whose turn it is.
	carry   []byte
	retryAt int   // the carry is parsed again at this length, so that the work stays linear
	offset  int64 // of the first byte that no entry has used
	closed  bool
	err     error

	breaking sync.Mutex // guards file.broken
}

// maxWorkers bounds memory on large machines, where reading is the limit anyway.
const maxWorkers = 12

// scanEntries consumes a list that is not empty, from after its opening bracket.
func (f *File) scanEntries(in *window) error {
	s := &scan{file: f, in: in, previous: make(chan struct{}), offset: in.offset}
	close(s.previous)
	var wg sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), maxWorkers) {
		wg.Go(s.work)
	}
	wg.Wait()
	if s.err == nil && !s.closed {
		s.err = io.ErrUnexpectedEOF
	}
	if s.err != nil {
		return describe(f.Size()+1, s.err)
	}
	in.text, in.offset = append(s.carry, in.text...), s.offset
	return nil
}

func (s *scan) work() {
	var c chunk
	var tags []tag
	h := hashers.Get().(*hasher)
	defer hashers.Put(h)
	for {
		s.reading.Lock()
		if s.drained || s.stop.Load() {
			s.reading.Unlock()
			return
		}
		text, err := s.take(&c.buffer)
		last, turn, done := s.drained, s.previous, make(chan struct{})
		s.previous = done
		s.reading.Unlock()

		c.parse(text)
		if s.file.indexed {
			tags = appendTags(tags[:0], c.entries)
		}
		<-turn
		if s.join(&c, text, last, err) && s.file.indexed {
			tags = appendTags(tags[:0], c.entries)
		}
		number, previous := s.file.Size()+1, s.file.hash(s.file.Size())
		s.add(&c, tags)
		close(done)
		s.check(h, c.entries, number, previous)
	}
}

// take returns the next chunk's text, read into *buffer.
func (s *scan) take(buffer *[]byte) ([]byte, error) {
	in := s.in
	for !in.eof {
		if err := in.fill(buffer); err != nil {
			s.drained = true
			return nil, err
		}
		if in.eof {
			break
		}
		// Without a boundary in so much, this is no list of entries any more, or one over the limit.
		if n := lastBoundary(in.text); n > 0 || len(in.text) > MaxEntrySize {
			if n == 0 {
				n = len(in.text)
			}
			text := in.consume(n)
			in.buffer = append(in.buffer[:0], in.text...)
			in.text = in.buffer
			// Where entries are long, a chunk must hold several, or the search for its end would pass over most of it.
			in.least = min(8*len(in.text), 16*chunkSize)
			return text, nil
		}
	}
	s.drained = true
	return in.consume(len(in.text)), nil
}

// join leaves in c the entries that truly come next, and reports whether it had to parse again.
func (s *scan) join(c *chunk, text []byte, last bool, readErr error) (reparsed bool) {
	if s.err == nil {
		s.err = readErr
	}
	if reparsed = len(s.carry) > 0; reparsed || s.closed {
		if !s.closed && len(s.carry) > MaxEntrySize {
			// Room for all that can come, or refusing a huge value would leave a trail of outgrown copies.
			s.carry = slices.Grow(s.carry, max(0, maxValueSize+2*MaxEntrySize-len(s.carry)))
		}
		s.carry = append(s.carry, text...)
		text = s.carry
	}
	if s.err != nil || s.closed || reparsed && !last && len(text) < s.retryAt {
		c.parse(nil)
	} else {
		if reparsed {
			c.parse(text)
		}
		if c.used > 0 || !reparsed { // the entries may lie in the old carry, so the new one is a copy
			s.carry = slices.Clone(text[c.used:])
		}
		s.closed, s.err = c.closed, c.err
		s.retryAt = min(2*len(s.carry), maxValueSize)
		if s.err == nil && !s.closed && len(s.carry) > maxValueSize {
			s.err = errValueSize
		}
	}
	s.stop.Store(s.closed || s.err != nil)
	return reparsed
}

func (s *scan) add(c *chunk, tags []tag) {
	if len(c.entries) == 0 {
		return
	}
	f := s.file
	f.spans = append(f.spans, span{first: f.Size() + 1, count: len(c.entries), offset: s.offset, length: c.used, tags: slices.Clone(tags)})
	s.offset += int64(c.used)
	for i := range c.entries {
		f.hashes.append(c.entries[i].hash)
	}
}

func (s *scan) check(h *hasher, entries []spelled, number uint64, previous merkle.Hash) {
	for i := range entries {
		if h.sum(&entries[i], previous) != entries[i].hash {
			s.breaking.Lock()
			defer s.breaking.Unlock()
			if broken := number + uint64(i); s.file.broken == 0 || broken < s.file.broken {
				s.file.broken = broken
			}
			return
		}
		previous = entries[i].hash
	}
}
