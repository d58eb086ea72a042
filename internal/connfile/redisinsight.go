package connfile

import (
	"cmp"

	"keyplan/providers"
)

// insightDatabase is an element of RedisInsight's export. Certificates and keys are their PEM text.
type insightDatabase struct {
	Name, Host, Username, Password string
	Port, DB                       number
	SentinelMaster                 struct{ Name, Username, Password string }

	TLS                bool
	TLSServername      string
	VerifyServerCert   *bool
	CACert, ClientCert struct{ Certificate, Key string }

	SSH        bool
	SSHOptions struct {
		Host, Username, Password, PrivateKey, Passphrase string
		Port                                             number
	}
}

func readRedisInsight(data []byte) (File, error) {
	var databases []insightDatabase
	err := unmarshal(data, &databases)
	file := File{Program: "RedisInsight"}
	for _, database := range databases {
		file.Connections = append(file.Connections, database.connection())
	}
	return file, err
}

func (d insightDatabase) connection() (c Connection) {
	c.Name = d.Name
	c.Config = providers.Config{
		Host: d.Host, Port: int(d.Port), User: d.Username, Database: d.DB.database(),
		Secrets: providers.Secrets{Password: d.Password},
	}
	embed := func(content string, path *string) {
		if content != "" {
			c.Embedded = append(c.Embedded, Embedded{content, path})
		}
	}
	if master := d.SentinelMaster; master.Name != "" {
		throughSentinel(&c.Config, master.Name, master.Username, master.Password)
	}
	if d.TLS {
		tls := &providers.TLS{ServerName: d.TLSServername, SkipVerify: d.VerifyServerCert != nil && !*d.VerifyServerCert}
		c.Config.TLS = tls
		embed(d.CACert.Certificate, &tls.CAFile)
		embed(d.ClientCert.Certificate, &tls.CertFile)
		embed(d.ClientCert.Key, &tls.KeyFile)
		if d.ClientCert.Certificate != "" && d.ClientCert.Key == "" {
			c.Remark = "The export lacks the key of its client certificate."
		} else if tls.SkipVerify {
			c.Remark = notVerified
		}
	}
	if ssh := d.SSHOptions; d.SSH {
		c.Config.SSH = &providers.SSH{Host: sshHost(ssh.Host, ssh.Port), User: ssh.Username}
		c.Config.Secrets.SSH = cmp.Or(ssh.Passphrase, ssh.Password)
		embed(ssh.PrivateKey, &c.Config.SSH.KeyFile)
	}
	return c
}
