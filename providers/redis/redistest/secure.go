package redistest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"keyplan/providers"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/process"
)

// StartTLS runs a server that takes only TLS, with a certificate for 127.0.0.1, and
// demands one of its clients. Its Config has both.
func StartTLS(t testing.TB) *Server {
	t.Helper()
	files := Certificate(t)
	s := launch(t, func(port int) []string {
		return append(process.Args(t.TempDir(), 0), "--tls-port", strconv.Itoa(port),
			"--tls-cert-file", files.CertFile, "--tls-key-file", files.KeyFile, "--tls-ca-cert-file", files.CAFile)
	})
	s.config.TLS = &files
	return s
}

// Certificate makes a new self-signed certificate, which is its own CA.
func Certificate(t testing.TB) providers.TLS {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	providertest.Must(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: rand.Text()}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	providertest.Must(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	providertest.Must(t, err)
	save := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "tls.pem")
		providertest.Must(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	path := save("CERTIFICATE", certificate)
	return providers.TLS{CAFile: path, CertFile: path, KeyFile: save("PRIVATE KEY", private)}
}
