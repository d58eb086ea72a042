package connfile

import (
	"bytes"
	"cmp"

	"keyplan/providers"
)

// anotherBundle is the export of Another Redis Desktop Manager. Before it had groups,
// the export was the list of connections alone.
type anotherBundle struct {
	Connections []anotherConnection
	Groups      []struct{ ID, Name string }
}

// anotherConnection has options only for what is switched on.
type anotherConnection struct {
	Name, Host, Username, Auth, Separator, Color, GroupID string
	Port                                                  number
	ConnectionReadOnly                                    bool

	SSHOptions *struct {
		Host, Username, Password, Privatekey, Passphrase string
		Port                                             number
	}
	SSLOptions      *struct{ Key, Cert, CA, Servername string }
	SentinelOptions *struct{ MasterName, NodePassword string }
}

func readAnother(data []byte) (file File, err error) {
	var bundle anotherBundle
	if bytes.TrimSpace(data)[0] == '[' {
		err = unmarshal(data, &bundle.Connections)
	} else {
		err = unmarshal(data, &bundle)
	}
	groups := map[string]string{}
	for _, group := range bundle.Groups {
		groups[group.ID] = group.Name
	}
	file.Program = "Another Redis Desktop Manager"
	for _, listed := range bundle.Connections {
		connection := listed.connection()
		connection.Group = groups[listed.GroupID]
		file.Connections = append(file.Connections, connection)
	}
	return file, err
}

func (a anotherConnection) connection() (c Connection) {
	c.Name, c.Separator, c.Colour = a.Name, separatorOf(a.Separator), colourOf(a.Color)
	c.Config = providers.Config{
		Host: a.Host, Port: int(a.Port), User: a.Username, ReadOnly: a.ConnectionReadOnly,
		Secrets: providers.Secrets{Password: a.Auth},
	}
	if sentinel := a.SentinelOptions; sentinel != nil {
		// Its one user is that of the master.
		c.Config.User = ""
		throughSentinel(&c.Config, sentinel.MasterName, a.Username, sentinel.NodePassword)
	}
	if ssl := a.SSLOptions; ssl != nil {
		c.Config.TLS = &providers.TLS{CAFile: ssl.CA, CertFile: ssl.Cert, KeyFile: ssl.Key, ServerName: ssl.Servername}
		c.Remark = "Keyplan verifies the server's certificate, which the other program did not."
	}
	if ssh := a.SSHOptions; ssh != nil {
		c.Config.SSH = &providers.SSH{Host: sshHost(ssh.Host, ssh.Port), User: ssh.Username, KeyFile: ssh.Privatekey}
		c.Config.Secrets.SSH = cmp.Or(ssh.Passphrase, ssh.Password)
	}
	return c
}
