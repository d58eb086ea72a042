package tunnel

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/netip"
	"os"

	"keyplan/internal/texts"
	"keyplan/providers"
)

// TLSConfig reads the files that options name.
func TLSConfig(options *providers.TLS) (*tls.Config, error) {
	config := &tls.Config{ServerName: options.ServerName, InsecureSkipVerify: options.SkipVerify}
	if options.CAFile != "" {
		pem, err := os.ReadFile(options.CAFile)
		if err != nil {
			return nil, providers.Errorf(providers.CodeInvalid, "The CA file %s cannot be read (%s). Check its path.", texts.Name(options.CAFile), Cause(err))
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, providers.Errorf(providers.CodeInvalid, "The CA file %s holds no certificate. Choose one in PEM form.", texts.Name(options.CAFile))
		}
	}
	if options.CertFile != "" || options.KeyFile != "" {
		pair, err := tls.LoadX509KeyPair(options.CertFile, cmp.Or(options.KeyFile, options.CertFile))
		if err != nil {
			return nil, providers.Errorf(providers.CodeInvalid, "The client certificate cannot be loaded (%s). Give a PEM certificate and its unencrypted key.", texts.Escape(err.Error()))
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// tlsClient encrypts the connections to one deployment.
type tlsClient struct {
	config *tls.Config
	// host is the one that the user gave.
	host string
}

// handshake closes conn if it fails.
func (c *tlsClient) handshake(ctx context.Context, conn net.Conn, address string) (net.Conn, error) {
	config := c.config.Clone()
	host, _, _ := net.SplitHostPort(address)
	// Clusters and sentinels announce bare IP addresses, while their certificates
	// are for the name that the user gave.
	if host == "" || (isIP(host) && !isIP(c.host)) {
		host = c.host
	}
	config.ServerName = cmp.Or(config.ServerName, host)
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	secured := tls.Client(conn, config)
	if err := secured.HandshakeContext(ctx); err != nil {
		conn.Close()
		return nil, handshakeError(address, err)
	}
	return secured, nil
}

func isIP(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}

func handshakeError(address string, err error) error {
	name := texts.Name(address)
	if bad, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return providers.Errorf(providers.CodeConnection, "The certificate of %s was not accepted (%s). Give the CA file that signed it, or the server name that it is for.", name, texts.Escape(bad.Err.Error()))
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("no answer")
	}
	return providers.Errorf(providers.CodeConnection, "The TLS handshake with %s failed (%s). Check that this port uses TLS, whether it needs a client certificate, and whether the server is at its limit of clients.", name, Cause(err))
}
