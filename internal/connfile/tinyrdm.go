package connfile

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"

	"go.yaml.in/yaml/v3"

	"keyplan/providers"
)

// tinyEntry is a connection or a group in the connections.yaml that Tiny RDM exports in a zip.
// A part that is switched off keeps what was typed into it.
type tinyEntry struct {
	Name, Type, Network, Sock, Addr, Username, Password string
	Port                                                int
	LastDB                                              number `yaml:"last_db"`
	KeySeparator                                        string `yaml:"key_separator"`
	MarkColor                                           string `yaml:"mark_color"`
	Connections                                         []tinyEntry

	SSL struct {
		Enable                         bool
		KeyFile, CertFile, CAFile, SNI string
		AllowInsecure                  bool `yaml:"allow_insecure"`
	}
	SSH struct {
		Enable                               bool
		Addr, Username, Password, Passphrase string
		Port                                 number
		LoginType                            string `yaml:"login_type"`
		PKFile                               string `yaml:"pk_file"`
	}
	Sentinel struct {
		Enable                     bool
		Master, Username, Password string
	}
	// Proxy has the type 0 for none.
	Proxy struct{ Type int }
}

func unzip(data []byte) ([]byte, error) {
	errDamaged := errors.New("its zip archive is damaged or cut short")
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, errDamaged
	}
	for _, file := range archive.File {
		if path.Base(file.Name) != "connections.yaml" {
			continue
		}
		content, err := file.Open()
		if err == nil {
			data, err = readBounded(content)
		}
		if err != nil && !errors.Is(err, errTooLarge) {
			err = errDamaged
		}
		return data, err
	}
	return nil, errors.New("it is a zip archive without Tiny RDM's connections.yaml")
}

func readTinyRDM(data []byte) (File, error) {
	if !regexp.MustCompile(`(?m)^\s*- +name:`).Match(data) {
		return File{}, errUnknown
	}
	var entries []tinyEntry
	if err := yaml.Unmarshal(data, &entries); err != nil {
		// The library's words may quote a value.
		line := regexp.MustCompile(`line \d+`).FindString(err.Error())
		return File{}, fmt.Errorf("its YAML cannot be read at %s", cmp.Or(line, "its start"))
	}
	return File{Program: "Tiny RDM", Connections: tinyConnections(entries, "")}, nil
}

func tinyConnections(entries []tinyEntry, group string) (connections []Connection) {
	for _, entry := range entries {
		if entry.Type == "group" {
			connections = append(connections, tinyConnections(entry.Connections, entry.Name)...)
		} else {
			connections = append(connections, entry.connection(group))
		}
	}
	return connections
}

func (t tinyEntry) connection(group string) (c Connection) {
	c.Name, c.Group, c.Separator, c.Colour = t.Name, group, separatorOf(t.KeySeparator), colourOf(t.MarkColor)
	c.Config = providers.Config{
		Host: t.Addr, Port: t.Port, User: t.Username, Database: t.LastDB.database(),
		Secrets: providers.Secrets{Password: t.Password},
	}
	if t.Network == "unix" {
		c.Config.Host, c.Config.Port, c.Config.Socket = "", 0, cmp.Or(t.Sock, "/tmp/redis.sock")
	}
	if sentinel := t.Sentinel; sentinel.Enable {
		throughSentinel(&c.Config, sentinel.Master, sentinel.Username, sentinel.Password)
	}
	if ssl := t.SSL; ssl.Enable {
		c.Config.TLS = &providers.TLS{
			CAFile: ssl.CAFile, CertFile: ssl.CertFile, KeyFile: ssl.KeyFile, ServerName: ssl.SNI, SkipVerify: ssl.AllowInsecure,
		}
		if ssl.AllowInsecure {
			c.Remark = notVerified
		}
	}
	if ssh := t.SSH; ssh.Enable {
		c.Config.SSH = &providers.SSH{Host: sshHost(ssh.Addr, ssh.Port), User: ssh.Username}
		switch ssh.LoginType {
		case "pwd":
			c.Config.Secrets.SSH = ssh.Password
		case "pkfile":
			c.Config.SSH.KeyFile, c.Config.Secrets.SSH = ssh.PKFile, ssh.Passphrase
		}
	}
	if t.Proxy.Type != 0 {
		// Without the proxy, the same address may be another server.
		c.Unusable, c.Remark = true, "It goes through a proxy, which Keyplan cannot do."
	}
	return c
}
