//go:build !js

package arc

import (
	"context"
	"io"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/anchorlog/anchorlog/proof"
)

func TestAHandshakeThatNeverEndsIsClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ours, silent := net.Pipe()
		defer silent.Close()
		original := httpClient.Transport.(*http.Transport)
		defer func() { httpClient.Transport = original }()
		transport := original.Clone()
		transport.Proxy, transport.DialContext = nil, func(context.Context, string, string) (net.Conn, error) { return ours, nil }
		httpClient.Transport = transport

		reader, _ := Dial(Config{}, "https://127.0.0.1")
		if _, err := reader.Network(t.Context()); err == nil || proof.Classify(err).Code != "node-timeout" {
			t.Errorf("got %v, want node-timeout", err)
		}
		_ = silent.SetDeadline(time.Now().Add(time.Hour))
		if _, err := io.Copy(io.Discard, silent); err != nil {
			t.Errorf("the connection is still open after an hour: %v", err)
		}
	})
}
