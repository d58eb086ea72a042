package tunnel_test

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"net"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"keyplan/providers"
	"keyplan/providers/tunnel"
)

func TestTLSIsVerifiedDirectlyAndThroughSSH(t *testing.T) {
	// The standard library's test certificate is for 127.0.0.1 and example.com.
	web := httptest.NewTLSServer(nil)
	web.Close()
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: web.TLS.Certificates})
	must(t, err)
	f, address := newFixture(t), serveEcho(t, listener)
	f.append("ca", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw})))
	trusting := &providers.TLS{CAFile: filepath.Join(f.dir, "ca")}

	expectEcho(t, newDialer(t, providers.Config{Host: "127.0.0.1", TLS: trusting}), address)
	through := &providers.SSH{Host: f.knownHost(farAddress, address).Address, User: "ann", KeyFile: "~/.ssh/work"}
	_, err = newDialer(t, providers.Config{TLS: trusting, SSH: through}).Dial(t.Context(), farAddress)
	expectError(t, err, providers.CodeConnection, "certificate of "+farAddress)
	trusting.ServerName = "example.com"
	expectEcho(t, newDialer(t, providers.Config{TLS: trusting, SSH: through}), farAddress)

	_, err = newDialer(t, providers.Config{TLS: trusting}).Dial(t.Context(), f.echo)
	expectError(t, err, providers.CodeConnection, "uses TLS")
	_, err = tunnel.NewDialer("Echo", providers.Config{TLS: &providers.TLS{CAFile: filepath.Join(f.dir, "work")}})
	expectError(t, err, providers.CodeInvalid, "holds no certificate")
}

func TestSocketRefusalAndStop(t *testing.T) {
	t.Chdir(t.TempDir())
	listener, err := net.Listen("unix", "echo.sock")
	must(t, err)
	dialer := newDialer(t, providers.Config{Socket: serveEcho(t, listener)})
	expectEcho(t, dialer, "echo.sock")

	ctx, stop := context.WithCancel(t.Context())
	stop()
	_, err = dialer.Dial(ctx, "echo.sock")
	expectError(t, err, providers.CodeStopped, "Stopped")
	listener.Close()
	_, err = dialer.Dial(t.Context(), "echo.sock")
	expectError(t, err, providers.CodeConnection, "Check that Echo is running")
}
