package ui

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// connectDialog edits a connection. Which fields it shows comes from what the engine declares.
type connectDialog struct {
	app      *App
	dialog   *kit.Dialog
	original workbench.Target
	replaces *tab
	engine   *providers.Engine
	// filled is what a URL or the saved connection gave. Its options have no field.
	filled providers.Config
	// urlLength tells a paste from a keystroke.
	urlLength int
	testing   jobs.Slot

	url, host, port, user, password, database *kit.Entry
	name, separator                           *kit.Entry
	socket, agentUser, agentPassword          *kit.Entry
	caFile, certFile, keyFile, serverName     *kit.Entry
	sshHost, sshUser, sshKey, sshPassword     *kit.Entry
	master, sentinels                         *kit.Entry
	sentinelUser, sentinelPassword            *kit.Entry
	useTLS, skipVerify                        *kit.Check
	production, readOnly, history, save       *kit.Check
	engines, colour                           *kit.Select

	strip   *kit.Tabs
	page    *fyne.Container
	outcome *kit.Line
}

const noColour = "no colour"

// showConnectDialog edits target, or makes a new connection from it. replaces may be nil.
func (a *App) showConnectDialog(target workbench.Target, replaces *tab) {
	d := &connectDialog{app: a, original: target, replaces: replaces, page: container.NewStack(), outcome: kit.NewLine("", kit.Body, kit.Green)}
	d.makeInputs()
	d.strip = kit.NewTabs(func(int) { d.showPage() })
	d.dialog = &kit.Dialog{Title: "Connect to a server", Width: 46, Focus: d.host, OnDismiss: d.testing.Drop,
		Body:    kit.Frame(d.strip, kit.Sized(0, 24, kit.Pad(6, 2, d.page)), d.outcome),
		Aside:   []*kit.Button{kit.NewButton("Test", nil, d.test)},
		Buttons: []*kit.Button{kit.NewPrimary("Connect", nil, d.connect)}}
	if target.Name != "" {
		d.dialog.Title = "Edit " + texts.Escape(target.Name)
	}
	if target.Config.Path != "" {
		d.dialog.Focus, d.dialog.Aside, d.dialog.Buttons[0].Text = d.name, nil, "Open"
	}
	if replaces != nil && replaces.conn.Undoable() != "" {
		d.outcome.SetInked("This opens the connection anew, so the writes so far can no longer be undone.", kit.Amber)
	}
	d.fill(target.Config)
	untouched, _ := d.config()
	d.dialog.Changed = func() bool {
		config, _ := d.config()
		return !reflect.DeepEqual(config, untouched) && !reflect.DeepEqual(config, d.original.Config)
	}
	a.dialogs.Show(d.dialog)
}

func (d *connectDialog) makeInputs() {
	d.url = kit.NewEntry("Paste a URL to fill in the form")
	d.url.OnChanged = d.pasted
	d.host, d.port, d.database = kit.NewEntry("localhost"), kit.NewEntry(""), kit.NewEntry("")
	d.user, d.password = kit.NewEntry("optional"), kit.NewPassword("optional")
	d.socket, d.agentUser, d.agentPassword = kit.NewEntry("in place of host and port"), kit.NewEntry("PLAN and AUTO read as this user"), kit.NewPassword("")
	d.caFile, d.certFile, d.keyFile = kit.NewEntry("the system's roots"), kit.NewEntry("optional"), kit.NewEntry("optional")
	d.serverName = kit.NewEntry("the host")
	d.sshHost, d.sshUser = kit.NewEntry("host[:port], or an alias from ~/.ssh/config"), kit.NewEntry("from ~/.ssh/config")
	d.sshKey, d.sshPassword = kit.NewEntry("the agent, or your usual keys"), kit.NewPassword("or the key's passphrase")
	d.master, d.sentinels = kit.NewEntry("set it to reach a sentinel at host and port"), kit.NewEntry("host:port, host:port")
	d.sentinelUser, d.sentinelPassword = kit.NewEntry("optional"), kit.NewPassword("optional")
	d.useTLS, d.skipVerify = kit.NewCheck("Use TLS", false), kit.NewCheck("Do not verify the server (unsafe)", false)

	profile := d.original.Profile
	d.name, d.separator = kit.NewEntry("optional"), kit.NewEntry(":").With(profile.Separator)
	if d.original.Saved {
		d.name.With(profile.Name)
	}
	d.production = kit.NewCheck("Production: every write asks", profile.Production)
	d.readOnly = kit.NewCheck("Read-only", profile.Config.ReadOnly)
	d.history, d.save = kit.NewCheck("Keep history", !profile.NoHistory), kit.NewCheck("Save this connection", true)
	kit.SetVisible(d.save, !d.original.Saved)
	names := []string{noColour}
	for _, colour := range colours {
		names = append(names, colour.name)
	}
	d.colour = kit.NewSelect(names, cmp.Or(profile.Colour, noColour))

	d.engines = kit.NewSelect(nil, "")
	servers := slices.DeleteFunc(slices.Clone(d.app.bench.Engines), func(e *providers.Engine) bool { return e.Server == nil })
	for _, engine := range servers {
		d.engines.Options = append(d.engines.Options, engine.Title)
	}
	d.engine = servers[0]
	d.engines.OnChanged = func(string) { d.setEngine(servers[d.engines.SelectedIndex()]) }
}

// pasted moves a URL into the fields, so that its password does not stay in view.
// A URL that is being typed is read on Connect.
func (d *connectDialog) pasted(text string) {
	grown := len(text) - d.urlLength
	if d.urlLength = len(text); grown <= utf8.UTFMax {
		return
	}
	if err := d.takeURL(); err != nil {
		d.dialog.Fail(workbench.Message(err))
	}
}

func (d *connectDialog) takeURL() error {
	if strings.TrimSpace(d.url.Text) == "" {
		return nil
	}
	config, err := d.app.bench.ParseAddress(d.url.Text)
	if err != nil {
		return err
	}
	if config.Path != "" {
		return providers.Errorf(providers.CodeInvalid, "That is a file. Open it with File, Open File.")
	}
	d.url.SetText("")
	d.dialog.Fail("")
	d.fill(config)
	return nil
}

func (d *connectDialog) fill(config providers.Config) {
	d.filled = config
	d.host.With(config.Host)
	d.port.With(strings.TrimPrefix(strconv.Itoa(config.Port), "0"))
	tls, secrets := cmp.Or(config.TLS, &providers.TLS{}), config.Secrets
	sentinel := cmp.Or(config.Sentinel, &providers.Sentinel{})
	d.useTLS.SetChecked(config.TLS != nil)
	d.skipVerify.SetChecked(tls.SkipVerify)
	for box, text := range map[*kit.Entry]string{
		d.user: config.User, d.password: secrets.Password, d.database: config.Database, d.socket: config.Socket,
		d.caFile: tls.CAFile, d.certFile: tls.CertFile, d.keyFile: tls.KeyFile, d.serverName: tls.ServerName,
		d.master: sentinel.Master, d.sentinels: strings.Join(sentinel.Others, ", "), d.sentinelUser: sentinel.User, d.sentinelPassword: secrets.Sentinel,
	} {
		box.With(text)
	}
	// No URL holds these, so pasting one leaves them as they are.
	if config.AgentUser != "" {
		d.agentUser.With(config.AgentUser)
		d.agentPassword.With(secrets.AgentPassword)
	}
	if ssh := config.SSH; ssh != nil {
		for box, text := range map[*kit.Entry]string{d.sshHost: ssh.Host, d.sshUser: ssh.User, d.sshKey: ssh.KeyFile, d.sshPassword: secrets.SSH} {
			box.With(text)
		}
	}
	d.setEngine(cmp.Or(d.app.bench.Engine(config.Engine), d.engine))
}

func (d *connectDialog) setEngine(engine *providers.Engine) {
	d.engine, d.engines.Selected = engine, engine.Title
	d.engines.Refresh()
	if server := engine.Server; server != nil {
		d.port.SetPlaceHolder(strconv.Itoa(server.DefaultPort))
		d.database.SetPlaceHolder(server.DefaultDatabase)
	}
	var tabs []kit.Tab
	for _, page := range d.pages() {
		tabs = append(tabs, kit.Tab{Title: page.title})
	}
	d.strip.Set(tabs, 0)
	d.showPage()
}

type formPage struct {
	title  string
	fields []kit.Field
}

func field(label string, input fyne.CanvasObject) kit.Field {
	return kit.Field{Label: label, Input: input}
}

func (d *connectDialog) pages() []formPage {
	file := func(box *kit.Entry) fyne.CanvasObject {
		box.OnSubmitted = func(string) { d.connect() }
		return kit.Beside(box, d.app.browseButton(box))
	}
	marks := []kit.Field{field("Name", kit.Beside(d.name, d.colour)), field("", container.NewHBox(d.production, d.readOnly)), field("", container.NewHBox(d.history, d.save))}
	var more []kit.Field
	if d.engine.Capabilities.TablesAreDerivedGroupings {
		more = append(more, field("Key separator", d.separator))
	}
	server := d.engine.Server
	if server == nil {
		return []formPage{{"General", slices.Concat([]kit.Field{field("File", kit.NewLine(d.original.Config.Path, kit.Body, kit.Muted))}, marks, more)}}
	}
	d.host.OnSubmitted, d.port.OnSubmitted = func(string) { d.connect() }, func(string) { d.connect() }
	d.name.OnSubmitted = d.host.OnSubmitted
	pages := []formPage{{"General", append([]kit.Field{
		field("Engine", d.engines), field("URL", d.url), field("Host and port", kit.Beside(d.host, kit.Sized(6, 0, d.port))),
		field(server.UserLabel, d.user), field("Password", d.password), field("Database", d.database)}, marks...)}}
	if server.TLS {
		pages = append(pages, formPage{"TLS", []kit.Field{field("", d.useTLS), field("Own CA", file(d.caFile)), field("Client certificate", file(d.certFile)),
			field("Client key", file(d.keyFile)), field("Server name", d.serverName), field("", d.skipVerify)}})
	}
	if server.SSH {
		pages = append(pages, formPage{"SSH tunnel", []kit.Field{field("SSH host", d.sshHost), field("User", d.sshUser), field("Key file", file(d.sshKey)), field("Password", d.sshPassword)}})
	}
	if server.Sentinel {
		pages = append(pages, formPage{"Sentinel", []kit.Field{field("Master name", d.master), field("Other sentinels", d.sentinels), field("User", d.sentinelUser), field("Password", d.sentinelPassword)}})
	}
	if server.Socket {
		more = append(more, field("Unix socket", d.socket))
	}
	for _, name := range slices.Sorted(maps.Keys(d.options())) {
		more = append(more, field("URL option", kit.NewLine(name+"="+d.options()[name], kit.Mono, kit.Muted)))
	}
	return append(pages, formPage{"More", append(more, field("Agent user", d.agentUser), field("Agent password", d.agentPassword))})
}

func (d *connectDialog) showPage() {
	d.page.Objects = []fyne.CanvasObject{kit.Form(d.connect, d.pages()[d.strip.Selected()].fields...)}
	d.page.Refresh()
}

// options hold only for the server that they came with: they may name further hosts, or switch TLS off.
func (d *connectDialog) options() map[string]string {
	if d.engine.ID != d.filled.Engine || trimmed(d.host) != d.filled.Host {
		return nil
	}
	return d.filled.Options
}

func trimmed(box *kit.Entry) string { return strings.TrimSpace(box.Text) }

func (d *connectDialog) config() (config providers.Config, err error) {
	config = providers.Config{Engine: d.engine.ID, Path: d.original.Config.Path, ReadOnly: d.readOnly.Checked}
	server := d.engine.Server
	if server == nil {
		return config, nil
	}
	if port := trimmed(d.port); port != "" {
		config.Port, err = workbench.ParsePort(port)
	}
	config.Host, config.User, config.Database, config.AgentUser = cmp.Or(trimmed(d.host), "localhost"), trimmed(d.user), trimmed(d.database), trimmed(d.agentUser)
	config.Socket, config.Options = typedPath(d.socket.Text), d.options()
	config.Secrets = providers.Secrets{Password: d.password.Text, AgentPassword: d.agentPassword.Text}
	tls := providers.TLS{CAFile: typedPath(d.caFile.Text), CertFile: typedPath(d.certFile.Text), KeyFile: typedPath(d.keyFile.Text), ServerName: trimmed(d.serverName), SkipVerify: d.skipVerify.Checked}
	if d.useTLS.Checked {
		config.TLS = &tls
	} else if tls != (providers.TLS{}) {
		err = providers.Errorf(providers.CodeInvalid, "TLS settings are filled in, but Use TLS is off. Tick it, or clear them.")
	}
	if server.SSH && trimmed(d.sshHost) != "" {
		config.SSH, config.Secrets.SSH = &providers.SSH{Host: trimmed(d.sshHost), User: trimmed(d.sshUser), KeyFile: typedPath(d.sshKey.Text)}, d.sshPassword.Text
	}
	if server.Sentinel && trimmed(d.master) != "" {
		others := strings.Fields(strings.ReplaceAll(d.sentinels.Text, ",", " "))
		config.Sentinel, config.Secrets.Sentinel = &providers.Sentinel{Master: trimmed(d.master), Others: others, User: trimmed(d.sentinelUser)}, d.sentinelPassword.Text
	}
	return config, err
}

// target reads the form. It shows what is wrong with that, and then returns false.
func (d *connectDialog) target() (workbench.Target, bool) {
	err := d.takeURL()
	config, configErr := d.config()
	if err = cmp.Or(err, configErr); err != nil {
		d.dialog.Fail(workbench.Message(err))
		return workbench.Target{}, false
	}
	d.dialog.Fail("")
	target := d.app.bench.TargetOf(config)
	target.Saved = d.save.Checked
	if target.Saved {
		target.Name = d.freeName(target.Name)
	}
	target.Name, target.Separator = cmp.Or(trimmed(d.name), target.Name), d.separator.Text
	target.Production, target.NoHistory = d.production.Checked || (target.Production && !d.original.Saved), !d.history.Checked
	if d.colour.Selected != noColour {
		target.Colour = d.colour.Selected
	}
	return target, true
}

// freeName makes a name that is not taken, and that would not be read as an address or a file.
func (d *connectDialog) freeName(place string) string {
	name := fmt.Sprintf("%s (%s)", place, d.engine.Title)
	for n := 2; ; n++ {
		if _, taken := d.app.bench.Settings.Get().Connection(name); !taken || (d.original.Saved && name == d.original.Name) {
			return name
		}
		name = fmt.Sprintf("%s (%s %d)", place, d.engine.Title, n)
	}
}

func (d *connectDialog) test() {
	target, ok := d.target()
	if !ok {
		return
	}
	d.outcome.SetInked("Connecting…", kit.Muted)
	jobs.Start(d.app.jobs, &d.testing, "", func(job *jobs.Job) (string, error) {
		conn, err := d.app.bench.Open(job, target, workbench.OpenOptions{})
		if err != nil {
			return "", err
		}
		defer conn.Close()
		return "Connected: " + cmp.Or(conn.Status(workbench.Shared).Version, conn.Engine.Title), nil
	}, func(outcome string, err error) {
		d.outcome.SetInked(outcome, kit.Green)
		if err != nil {
			d.dialog.Fail(workbench.Message(err))
		}
	})
}

// connect saves first, so that a server which is down today does not cost the typing.
func (d *connectDialog) connect() {
	target, ok := d.target()
	if !ok {
		return
	}
	d.testing.Drop()
	d.outcome.SetInked("Connecting…", kit.Muted)
	replaces := ""
	if d.original.Saved {
		replaces = d.original.Name
	}
	var saved bool
	var remark error
	d.app.open(opening{from: d.dialog, replaces: d.replaces, target: func() (workbench.Target, error) {
		if target.Saved {
			if remark = d.app.bench.Save(target, replaces); providers.CodeOf(remark) == providers.CodeInvalid {
				return target, remark
			}
			saved = true
		}
		return target, nil
	}, then: func() {
		d.outcome.Set("")
		if saved {
			d.original = target
		}
		if saved && remark != nil {
			d.app.say(workbench.Message(remark))
		}
	}})
}
