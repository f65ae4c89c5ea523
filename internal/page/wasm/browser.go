//go:build js && wasm

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"syscall/js"

	"github.com/anchorlog/anchorlog/chain"
)

// A blob is a file that the reader chose. It stays on disk, and is read a piece at a time.
type blob struct{ js.Value }

func open(file js.Value) *io.SectionReader {
	return io.NewSectionReader(blob{file}, 0, int64(file.Get("size").Float()))
}

func (b blob) ReadAt(p []byte, offset int64) (int, error) {
	data := host.Call("read", b.Value, offset, len(p))
	if data.IsNull() {
		return 0, fmt.Errorf("%w, or the browser may not read it", chain.ErrChanged)
	}
	if n := js.CopyBytesToGo(p, data); n < len(p) {
		return n, io.EOF
	}
	return len(p), nil
}

// A browser tells a page nothing of why a request failed.
var errNoAnswer = errors.New("it is down, or it does not take calls from web pages")

func post(ctx context.Context, url string, request []byte) (int, io.ReadCloser, error) {
	controller := js.Global().Get("AbortController").New()
	abort := func() { controller.Call("abort") }
	body := &stream{abort: abort, stop: context.AfterFunc(ctx, abort)}
	response, err := await(host.Call("post", url, string(request), controller.Get("signal")))
	if err != nil {
		body.stop()
		return 0, nil, err
	}
	if body.reader = response.Get("body"); !body.reader.IsNull() {
		body.reader = body.reader.Call("getReader")
	}
	return response.Get("status").Int(), body, nil
}

// A stream is the body of a response. It is read as it arrives, so that its length can be bounded.
type stream struct {
	reader js.Value
	rest   bytes.Reader
	abort  func()
	stop   func() bool
}

func (s *stream) Read(p []byte) (int, error) {
	for s.rest.Len() == 0 && !s.reader.IsNull() {
		next, err := await(s.reader.Call("read"))
		if err != nil {
			return 0, err
		}
		if next.Get("done").Bool() {
			s.reader = js.Null()
			break
		}
		data := make([]byte, next.Get("value").Length())
		js.CopyBytesToGo(data, next.Get("value"))
		s.rest.Reset(data)
	}
	return s.rest.Read(p)
}

func (s *stream) Close() error {
	if s.stop(); !s.reader.IsNull() {
		s.abort()
	}
	return nil
}

func await(promise js.Value) (value js.Value, err error) {
	settled := make(chan struct{})
	fulfil := js.FuncOf(func(_ js.Value, args []js.Value) any {
		value = args[0]
		close(settled)
		return nil
	})
	defer fulfil.Release()
	reject := js.FuncOf(func(js.Value, []js.Value) any {
		err = errNoAnswer
		close(settled)
		return nil
	})
	defer reject.Release()
	promise.Call("then", fulfil, reject)
	<-settled
	return value, err
}
