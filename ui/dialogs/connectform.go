package dialogs

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// serverForm is the inputs that say how to reach a server.
type serverForm struct {
	engine *providers.Engine
	// filled is what a URL or the saved connection gave. Its options have no field.
	filled providers.Config

	host, port, user, password, database  *kit.Entry
	socket, agentUser, agentPassword      *kit.Entry
	caFile, certFile, keyFile, serverName *kit.Entry
	sshHost, sshUser, sshKey, sshPassword *kit.Entry
	master, sentinels                     *kit.Entry
	sentinelUser, sentinelPassword        *kit.Entry
	useTLS, skipVerify                    *kit.Check
}

func newServerForm() *serverForm {
	entry, password := kit.NewEntry, kit.NewPassword
	return &serverForm{
		host: entry("localhost"), port: entry(""), database: entry(""),
		user: entry("optional"), password: password("optional"), socket: entry("in place of host and port"),
		agentUser: entry("PLAN and AUTO read as this user"), agentPassword: password(""),
		caFile: entry("the system's roots"), certFile: entry("optional"), keyFile: entry("optional"),
		serverName: entry("the host"),
		sshHost:    entry("host[:port], or an alias from ~/.ssh/config"), sshUser: entry("from ~/.ssh/config"),
		sshKey: entry("the agent, or your usual keys"), sshPassword: password("or the key's passphrase"),
		master: entry("set it to reach a sentinel at host and port"), sentinels: entry("host:port, host:port"),
		sentinelUser: entry("optional"), sentinelPassword: password("optional"),
		useTLS: kit.NewCheck("Use TLS", false), skipVerify: kit.NewCheck("Do not verify the server (unsafe)", false),
	}
}

func (f *serverForm) fill(config providers.Config) {
	f.filled = config
	tls, sentinel := cmp.Or(config.TLS, &providers.TLS{}), cmp.Or(config.Sentinel, &providers.Sentinel{})
	f.useTLS.SetChecked(config.TLS != nil)
	f.skipVerify.SetChecked(tls.SkipVerify)
	secrets := config.Secrets
	values := map[*kit.Entry]string{
		f.host: config.Host, f.port: strings.TrimPrefix(strconv.Itoa(config.Port), "0"),
		f.user: config.User, f.password: secrets.Password, f.database: config.Database, f.socket: config.Socket,
		f.caFile: tls.CAFile, f.certFile: tls.CertFile, f.keyFile: tls.KeyFile, f.serverName: tls.ServerName,
		f.master: sentinel.Master, f.sentinels: strings.Join(sentinel.Others, ", "),
		f.sentinelUser: sentinel.User, f.sentinelPassword: secrets.Sentinel,
	}
	// No URL holds these, so pasting one leaves them as they are.
	if config.AgentUser != "" {
		values[f.agentUser], values[f.agentPassword] = config.AgentUser, secrets.AgentPassword
	}
	if ssh := config.SSH; ssh != nil {
		values[f.sshHost], values[f.sshUser] = ssh.Host, ssh.User
		values[f.sshKey], values[f.sshPassword] = ssh.KeyFile, secrets.SSH
	}
	for box, text := range values {
		box.With(text)
	}
}

// options hold only for the server that they came with: they may name further hosts, or switch TLS off.
func (f *serverForm) options() map[string]string {
	if f.engine.ID != f.filled.Engine || f.host.Trimmed() != f.filled.Host {
		return nil
	}
	return f.filled.Options
}

func (f *serverForm) config() (config providers.Config, err error) {
	server := f.engine.Server
	if server == nil {
		return providers.Config{Engine: f.engine.ID, Path: f.filled.Path}, nil
	}
	path := func(box *kit.Entry) string { return pane.TypedPath(box.Text) }
	config = providers.Config{
		Engine: f.engine.ID, User: f.user.Trimmed(), Database: f.database.Trimmed(), AgentUser: f.agentUser.Trimmed(),
		Socket: path(f.socket), Options: f.options(),
		Secrets: providers.Secrets{Password: f.password.Text, AgentPassword: f.agentPassword.Text},
	}
	config.Host, config.Port, err = workbench.ParseHost(f.host.Text, f.port.Text)
	tls := providers.TLS{
		CAFile: path(f.caFile), CertFile: path(f.certFile), KeyFile: path(f.keyFile),
		ServerName: f.serverName.Trimmed(), SkipVerify: f.skipVerify.Checked,
	}
	if f.useTLS.Checked {
		config.TLS = &tls
	} else if tls != (providers.TLS{}) {
		err = providers.Errorf(providers.CodeInvalid,
			"TLS settings are filled in, but Use TLS is off. Tick it, or clear them.")
	}
	if server.SSH && f.sshHost.Trimmed() != "" {
		config.SSH = &providers.SSH{Host: f.sshHost.Trimmed(), User: f.sshUser.Trimmed(), KeyFile: path(f.sshKey)}
		config.Secrets.SSH = f.sshPassword.Text
	}
	if server.Sentinel && f.master.Trimmed() != "" {
		others := strings.Fields(strings.ReplaceAll(f.sentinels.Text, ",", " "))
		config.Sentinel = &providers.Sentinel{Master: f.master.Trimmed(), Others: others, User: f.sentinelUser.Trimmed()}
		config.Secrets.Sentinel = f.sentinelPassword.Text
	}
	return config, err
}

type formPage struct {
	title  string
	fields []kit.Field
}

// pages lays out the fields that the engine declares.
func (d *connectDialog) pages() []formPage {
	f, field := d.form, kit.NewField
	file := func(box *kit.Entry) fyne.CanvasObject { return kit.Beside(box, d.env.BrowseButton(box)) }
	marks := []kit.Field{
		field("Name", kit.Beside(d.name, d.colour)), field("Group", d.groupBox()),
		field("", container.NewHBox(d.production, d.readOnly)), field("", container.NewHBox(d.history, d.save)),
	}
	var more []kit.Field
	if f.engine.Capabilities.TablesAreDerivedGroupings {
		more = append(more, field("Key separator", d.separator))
	}
	server := f.engine.Server
	if server == nil {
		path := field("File", kit.NewLine(f.filled.Path, kit.Body, kit.Muted))
		return []formPage{{"General", slices.Concat([]kit.Field{path}, marks, more)}}
	}
	pages := []formPage{{"General", append([]kit.Field{
		field("Engine", d.engines), field("URL", d.url), field("Host and port", kit.Beside(f.host, kit.Sized(6, 0, f.port))),
		field(server.UserLabel, f.user), field("Password", f.password), field("Database", f.database),
	}, marks...)}}
	add := func(title string, offered bool, fields ...kit.Field) {
		if offered {
			pages = append(pages, formPage{title, fields})
		}
	}
	add("TLS", server.TLS, field("", f.useTLS), field("Own CA", file(f.caFile)),
		field("Client certificate", file(f.certFile)), field("Client key", file(f.keyFile)),
		field("Server name", f.serverName), field("", f.skipVerify))
	add("SSH tunnel", server.SSH, field("SSH host", f.sshHost), field("User", f.sshUser),
		field("Key file", file(f.sshKey)), field("Password", f.sshPassword))
	add("Sentinel", server.Sentinel, field("Master name", f.master), field("Other sentinels", f.sentinels),
		field("User", f.sentinelUser), field("Password", f.sentinelPassword))
	if server.Socket {
		more = append(more, field("Unix socket", f.socket))
	}
	for _, name := range slices.Sorted(maps.Keys(f.options())) {
		more = append(more, field("URL option", kit.NewLine(name+"="+f.options()[name], kit.Mono, kit.Muted)))
	}
	add("More", true, append(more, field("Agent user", f.agentUser), field("Agent password", f.agentPassword))...)
	return pages
}
