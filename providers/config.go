package providers

// Config says which database to open and how. Its JSON form is stored in the
// settings, so it never includes [Secrets].
type Config struct {
	Engine string `json:"engine"`
	// Path is the database file.
	Path string `json:"path,omitempty"`

	// Host is a name or an address. An IPv6 address may come with brackets.
	Host string `json:"host,omitempty"`
	// Port is the engine's default when 0.
	Port int `json:"port,omitempty"`
	// Socket is a unix socket, used in place of Host and Port.
	Socket   string `json:"socket,omitempty"`
	User     string `json:"user,omitempty"`
	Database string `json:"database,omitempty"`
	// AgentUser, when set, is the user that PLAN and AUTO read as.
	AgentUser string `json:"agent_user,omitempty"`

	TLS      *TLS      `json:"tls,omitempty"`
	SSH      *SSH      `json:"ssh,omitempty"`
	Sentinel *Sentinel `json:"sentinel,omitempty"`
	// Options are URL parameters that only the engine understands. ParseURL puts
	// no secret here.
	Options map[string]string `json:"options,omitempty"`

	// ReadOnly lets an engine open the database in a mode that cannot write.
	ReadOnly bool    `json:"read_only,omitempty"`
	Secrets  Secrets `json:"-"`
}

// Secrets are the passwords of one connection. They are kept in the OS keyring
// or in memory, never in a file.
type Secrets struct {
	Password      string `json:"password,omitempty"`
	AgentPassword string `json:"agent_password,omitempty"`
	// SSH is the SSH password, or the passphrase of the key file.
	SSH      string `json:"ssh,omitempty"`
	Sentinel string `json:"sentinel,omitempty"`
}

// TLS turns on encryption. The server's certificate is verified, against the
// system's roots or CAFile, unless SkipVerify is set.
type TLS struct {
	CAFile     string `json:"ca_file,omitempty"`
	CertFile   string `json:"cert_file,omitempty"`
	KeyFile    string `json:"key_file,omitempty"`
	ServerName string `json:"server_name,omitempty"`
	SkipVerify bool   `json:"skip_verify,omitempty"`
}

// SSH is a tunnel. Fields left empty come from ~/.ssh/config.
type SSH struct {
	// Host is a host name or an alias, optionally with :port.
	Host    string `json:"host"`
	User    string `json:"user,omitempty"`
	KeyFile string `json:"key_file,omitempty"`
}

// Sentinel makes Host and Port the address of a sentinel.
type Sentinel struct {
	Master string `json:"master"`
	// Others are further sentinels, as host:port.
	Others []string `json:"others,omitempty"`
	User   string   `json:"user,omitempty"`
}

// AsAgent returns the configuration that signs in as the agent user, and false
// if there is none.
func (c Config) AsAgent() (Config, bool) {
	if c.AgentUser == "" {
		return c, false
	}
	c.User, c.Secrets.Password = c.AgentUser, c.Secrets.AgentPassword
	c.AgentUser, c.Secrets.AgentPassword = "", ""
	return c, true
}
