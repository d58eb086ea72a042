package tunnel

import (
	"context"
	"errors"
	"net"
	"os"
	"slices"
	"strings"

	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"keyplan/internal/texts"
	"keyplan/providers"
)

// checkHostKey makes config accept only the key that known_hosts has for the hop.
func (h hop) checkHostKey(config *ssh.ClientConfig) error {
	known, err := knownhosts.NewDB(slices.DeleteFunc(slices.Clone(h.knownHosts), func(path string) bool {
		_, err := os.Stat(path)
		return err != nil
	})...)
	if err != nil {
		return providers.Errorf(providers.CodeInvalid, "The known hosts cannot be read (%s). Correct that line and try again.", texts.Escape(err.Error()))
	}
	filedAs := h.address
	if h.keyAlias != "" {
		filedAs = net.JoinHostPort(h.keyAlias, "22")
	}
	// Otherwise the host may offer a key of another type, which looks like a changed one.
	config.HostKeyAlgorithms = known.HostKeyAlgorithms(filedAs)
	config.HostKeyCallback = func(_ string, remote net.Addr, key ssh.PublicKey) error {
		name, print := texts.Name(h.address), ssh.FingerprintSHA256(key)
		switch err := known.HostKeyCallback()(filedAs, remote, key); {
		case err == nil:
			return nil
		case knownhosts.IsHostUnknown(err):
			return providers.Errorf(providers.CodeConnection, "The SSH host %s is not in known_hosts; its key is %s. Connect once with ssh to check and record it.", name, print)
		}
		return providers.Errorf(providers.CodeConnection, "The host key of %s has changed or is revoked; it is now %s. Someone may be intercepting the connection. If the change is expected, remove the old key with ssh-keygen -R and connect once with ssh.", name, print)
	}
	return nil
}

// signIn is one attempt to authenticate.
type signIn struct {
	secret     string
	asPassword bool

	// locked is a key file that the secret did not open.
	locked string
}

// offer gives config the chosen key, the agent's keys, the configured ones and
// then the password.
func (s *signIn) offer(ctx context.Context, h hop, config *ssh.ClientConfig) error {
	var signers []ssh.Signer
	if h.keyFile != "" {
		signer, err := s.load(h.keyFile)
		if err != nil && s.locked == "" {
			return providers.Errorf(providers.CodeInvalid, "The SSH key %s cannot be used (%s). Choose a private key file.", texts.Name(h.keyFile), texts.Escape(err.Error()))
		} else if err == nil {
			signers = append(signers, signer)
		}
		// With a chosen key that is encrypted, the secret is its passphrase even if mistyped.
		s.asPassword = s.asPassword && s.locked == ""
	}
	signers = append(signers, agentKeys(ctx, h.agent)...)
	for _, path := range h.identities {
		if signer, err := s.load(path); err == nil {
			signers = append(signers, signer)
		}
	}
	config.Auth = []ssh.AuthMethod{ssh.PublicKeys(signers...)}
	if s.asPassword && s.secret != "" {
		answer := func(_, _ string, questions []string, _ []bool) ([]string, error) {
			return slices.Repeat([]string{s.secret}, len(questions)), nil
		}
		config.Auth = append(config.Auth, ssh.Password(s.secret), ssh.KeyboardInteractive(answer))
	}
	return nil
}

func (s *signIn) load(path string) (ssh.Signer, error) {
	pem, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	signer, err := ssh.ParsePrivateKey(pem)
	if _, encrypted := errors.AsType[*ssh.PassphraseMissingError](err); !encrypted {
		return signer, err
	}
	if signer, err = ssh.ParsePrivateKeyWithPassphrase(pem, []byte(s.secret)); err != nil {
		s.locked = path
	} else {
		// A passphrase never leaves this machine.
		s.asPassword = false
	}
	return signer, err
}

// agentKeys returns none if there is no agent to ask. They sign until ctx ends.
func agentKeys(ctx context.Context, socket string) []ssh.Signer {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return nil
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	signers, _ := agent.NewClient(conn).Signers()
	return signers
}

func (s *signIn) explain(who string, err error) error {
	who = texts.Name(who)
	switch {
	case !strings.Contains(err.Error(), "unable to authenticate"):
		return providers.Errorf(providers.CodeConnection, "The SSH connection to %s failed (%s). Check that an SSH server listens there.", who, texts.Escape(err.Error()))
	case s.locked != "" && s.secret != "":
		return providers.Errorf(providers.CodeAuth, "SSH did not let %s in, and what you gave is not the passphrase of the key %s. Type the passphrase or the SSH password again.", who, texts.Name(s.locked))
	case s.locked != "":
		return providers.Errorf(providers.CodeAuth, "SSH did not let %s in, and the key %s is locked. Give its passphrase or the SSH password, or add the key to your agent.", who, texts.Name(s.locked))
	}
	return providers.Errorf(providers.CodeAuth, "SSH did not let %s in. Check the SSH user, and the key or password.", who)
}
