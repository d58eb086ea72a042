package link

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/tunnel"
)

// The ports that an empty Config.Port means.
const (
	DefaultPort         = 6379
	DefaultSentinelPort = 26379
)

// transport opens byte streams as a configuration asks: plain, through SSH, with TLS.
type transport struct {
	host, socket string
	tls          *tls.Config
	tunnel       *tunnel.Tunnel
}

func newTransport(config providers.Config) (t *transport, address string, err error) {
	t = &transport{host: cmp.Or(strings.Trim(strings.TrimSpace(config.Host), "[]"), "localhost"), socket: config.Socket}
	port := cmp.Or(config.Port, DefaultPort)
	if config.Sentinel != nil {
		port = cmp.Or(config.Port, DefaultSentinelPort)
	}
	if port < 0 || port > 65535 {
		return nil, "", providers.Errorf(providers.CodeInvalid, "%d is not a port. Give one from 1 to 65535.", port)
	}
	if config.TLS != nil {
		if t.tls, err = tlsConfig(config.TLS); err != nil {
			return nil, "", err
		}
	}
	if config.SSH != nil {
		t.tunnel = tunnel.New(*config.SSH, config.Secrets.SSH)
	}
	return t, cmp.Or(config.Socket, net.JoinHostPort(t.host, strconv.Itoa(port))), nil
}

func tlsConfig(options *providers.TLS) (*tls.Config, error) {
	config := &tls.Config{ServerName: options.ServerName, InsecureSkipVerify: options.SkipVerify}
	if options.CAFile != "" {
		pem, err := os.ReadFile(options.CAFile)
		if err != nil {
			return nil, providers.Errorf(providers.CodeInvalid, "The CA file %s cannot be read (%s). Check its path.", texts.Name(options.CAFile), brief(err))
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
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

func (t *transport) dial(ctx context.Context, address string) (net.Conn, error) {
	conn, err := t.dialPlain(ctx, address)
	if err == nil && t.tls != nil {
		conn, err = t.secure(ctx, conn, address)
	}
	if err != nil && ctx.Err() != nil {
		return nil, stopped(ctx.Err())
	}
	return conn, err
}

func (t *transport) dialPlain(ctx context.Context, address string) (net.Conn, error) {
	network := "tcp"
	if address == t.socket {
		network = "unix"
	}
	if t.tunnel != nil {
		return t.tunnel.Dial(ctx, network, address)
	}
	conn, err := (&net.Dialer{Timeout: connectTimeout}).DialContext(ctx, network, address)
	if err != nil {
		return nil, dialError(address, err)
	}
	return conn, nil
}

func (t *transport) secure(ctx context.Context, conn net.Conn, address string) (net.Conn, error) {
	config := t.tls.Clone()
	host, _, _ := net.SplitHostPort(address)
	// Clusters and sentinels announce bare IP addresses, while their certificates
	// are for the name that the user gave.
	if host == "" || (isIP(host) && !isIP(t.host)) {
		host = t.host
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

func (t *transport) close() {
	if t.tunnel != nil {
		t.tunnel.Close()
	}
}
