package dialogs

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"unicode/utf8"

	"fyne.io/fyne/v2"

	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// connectDialog edits a connection.
type connectDialog struct {
	host     Host
	env      *pane.Env
	bench    *workbench.Workbench
	dialog   *kit.Dialog
	original workbench.Target
	testing  jobs.Slot

	form                                *serverForm
	url, name, group, separator         *kit.Entry
	production, readOnly, history, save *kit.Check
	engines, colour                     *kit.Select
	// urlLength tells a paste from a keystroke.
	urlLength int

	strip   *kit.Tabs
	page    *kit.Holder
	outcome *kit.Line
}

const noColour = "no colour"

// Connect edits target, or makes a new connection from it.
func Connect(host Host, env *pane.Env, bench *workbench.Workbench, target workbench.Target) {
	env.Dialogs.Show(newConnectDialog(host, env, bench, target).dialog)
}

// Duplicate makes a new connection that starts as a copy of a saved one.
func Duplicate(host Host, env *pane.Env, bench *workbench.Workbench, target workbench.Target) {
	target.Saved = false
	d := newConnectDialog(host, env, bench, target)
	d.dialog.Title, d.dialog.Focus = "Copy of "+texts.Escape(target.Name), d.name
	d.name.With(bench.FreeName(target.Name+" copy", d.form.engine, ""))
	env.Dialogs.Show(d.dialog)
	d.name.SelectAll()
}

func newConnectDialog(
	host Host, env *pane.Env, bench *workbench.Workbench, target workbench.Target,
) *connectDialog {
	d := &connectDialog{
		host: host, env: env, bench: bench, original: target,
		form: newServerForm(), page: kit.NewHolder(), outcome: kit.NewLine("", kit.Body, kit.Amber),
	}
	d.makeInputs()
	d.strip = kit.NewTabs(func(int) { d.showPage() })
	connect := kit.NewPrimary("Connect", nil, d.connect)
	d.dialog = &kit.Dialog{
		Title: "Connect to a server", Width: 46, Focus: d.form.host, OnDismiss: d.testing.Drop,
		Body:    kit.Frame(d.strip, kit.Sized(0, 26.5, kit.Pad(6, 2, d.page.Container)), d.outcome),
		Aside:   []*kit.Button{kit.NewButton("Test", nil, d.test)},
		Buttons: []*kit.Button{kit.NewButton("Save", nil, d.saveOnly), connect},
	}
	if target.Name != "" {
		d.dialog.Title = "Edit " + texts.Escape(target.Name)
	}
	if target.Config.Path != "" {
		d.dialog.Focus, d.dialog.Aside, connect.Text = d.name, nil, "Open"
	}
	d.fill(target.Config)
	untouched, _ := d.config()
	d.dialog.Changed = func() bool {
		config, _ := d.config()
		return !reflect.DeepEqual(config, untouched) && !reflect.DeepEqual(config, d.original.Config)
	}
	return d
}

func (d *connectDialog) makeInputs() {
	d.url = kit.NewEntry("Paste a URL to fill in the form")
	d.url.OnChanged = d.pasted
	profile := d.original.Profile
	d.name, d.separator = kit.NewEntry("optional"), kit.NewEntry(":").With(profile.Separator)
	d.group = kit.NewEntry("optional").With(profile.Group)
	if d.original.Saved {
		d.name.With(profile.Name)
	}
	// These share their row, so the form does not see them.
	f := d.form
	for _, box := range []*kit.Entry{d.name, d.group, f.host, f.port, f.caFile, f.certFile, f.keyFile, f.sshKey} {
		box.OnSubmitted = func(string) { d.connect() }
	}
	d.production = kit.NewCheck("Production: every write asks", profile.Production)
	d.readOnly = kit.NewCheck("Read-only", profile.Config.ReadOnly)
	d.history, d.save = kit.NewCheck("Keep history", !profile.NoHistory), kit.NewCheck("Save this connection", true)
	kit.SetVisible(d.save, !d.original.Saved)
	d.colour = kit.NewSelect([]string{noColour}, cmp.Or(profile.Colour, noColour))
	for _, colour := range kit.Colours {
		d.colour.Options = append(d.colour.Options, colour.Name)
	}

	d.engines = kit.NewSelect(nil, "")
	servers := slices.DeleteFunc(slices.Clone(d.bench.Engines), func(e *providers.Engine) bool { return e.Server == nil })
	for _, engine := range servers {
		d.engines.Options = append(d.engines.Options, engine.Title)
	}
	f.engine = servers[0]
	d.engines.OnChanged = func(string) { d.setEngine(servers[d.engines.SelectedIndex()]) }
}

// pasted moves a URL into the fields, so that its password does not stay in view.
// A URL that is being typed is read on Connect.
func (d *connectDialog) pasted(text string) {
	grown := len(text) - d.urlLength
	d.urlLength = len(text)
	if grown <= utf8.UTFMax {
		return
	}
	if err := d.takeURL(); err != nil {
		d.dialog.Fail(workbench.Message(err))
	}
}

func (d *connectDialog) takeURL() error {
	if d.url.Trimmed() == "" {
		return nil
	}
	config, err := d.bench.ParseAddress(d.url.Text)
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
	d.form.fill(config)
	d.setEngine(cmp.Or(d.bench.Engine(config.Engine), d.form.engine))
}

func (d *connectDialog) setEngine(engine *providers.Engine) {
	d.form.engine, d.engines.Selected = engine, engine.Title
	d.engines.Refresh()
	if server := engine.Server; server != nil {
		d.form.port.SetPlaceHolder(strconv.Itoa(server.DefaultPort))
		d.form.database.SetPlaceHolder(server.DefaultDatabase)
	}
	var tabs []kit.Tab
	for _, page := range d.pages() {
		tabs = append(tabs, kit.Tab{Title: page.title})
	}
	d.strip.Set(tabs, 0)
	d.showPage()
}

func (d *connectDialog) showPage() {
	d.page.Set(kit.Form(d.connect, d.pages()[d.strip.Selected()].fields...))
}

func (d *connectDialog) config() (providers.Config, error) {
	config, err := d.form.config()
	config.ReadOnly = d.readOnly.Checked
	return config, err
}

// target reads the form. It shows what is wrong with that, and then returns false.
func (d *connectDialog) target() (workbench.Target, bool) {
	urlErr := d.takeURL()
	config, configErr := d.config()
	if err := cmp.Or(urlErr, configErr); err != nil {
		d.dialog.Fail(workbench.Message(err))
		return workbench.Target{}, false
	}
	d.dialog.Fail("")
	target := d.bench.TargetOf(config)
	target.Saved = d.save.Checked
	if target.Saved {
		target.Name = d.bench.FreeName(target.Name, d.form.engine, d.replaces())
	}
	target.Name, target.Separator = cmp.Or(d.name.Trimmed(), target.Name), d.separator.Text
	target.Production = d.production.Checked || (target.Production && !d.original.Saved)
	target.Group, target.NoHistory = d.group.Trimmed(), !d.history.Checked
	if d.colour.Selected != noColour {
		target.Colour = d.colour.Selected
	}
	return target, true
}

// replaces is the name of the saved connection that is being edited, or "".
func (d *connectDialog) replaces() string {
	if d.original.Saved {
		return d.original.Name
	}
	return ""
}

// groupBox offers the groups that there are.
func (d *connectDialog) groupBox() fyne.CanvasObject {
	groups := d.bench.Groups()
	if len(groups) == 0 {
		return d.group
	}
	return kit.Beside(d.group, kit.NewMenuButton("", func() (items []*fyne.MenuItem) {
		for _, group := range groups {
			items = append(items, kit.Choice(texts.Escape(group), group == d.group.Text, func() { d.group.With(group) }))
		}
		return items
	}))
}

// saveOnly contacts no server.
func (d *connectDialog) saveOnly() {
	d.save.SetChecked(true)
	target, ok := d.target()
	if !ok {
		return
	}
	replaces := d.replaces()
	jobs.Do(d.env.Jobs, &d.testing, "", func(*jobs.Job) error { return d.bench.Save(target, replaces) }, func(err error) {
		if providers.CodeOf(err) == providers.CodeInvalid {
			d.dialog.Fail(workbench.Message(err))
			return
		}
		d.dialog.Close()
		d.host.Saved()
		d.env.Say("Saved " + texts.Name(target.Name) + ".")
		if err != nil {
			d.env.Tell("Saving "+texts.Escape(target.Name), workbench.Message(err))
		}
	})
}

func (d *connectDialog) test() {
	target, ok := d.target()
	if !ok {
		return
	}
	d.outcome.SetInked("Connecting…", kit.Muted)
	jobs.Start(d.env.Jobs, &d.testing, "", func(job *jobs.Job) (string, error) {
		conn, err := d.bench.Open(job, target, workbench.OpenOptions{})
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
	replaces := d.replaces()
	var saved bool
	var remark error
	d.host.Connect(Opening{From: d.dialog, Target: func() (workbench.Target, error) {
		if target.Saved {
			remark = d.bench.Save(target, replaces)
			if providers.CodeOf(remark) == providers.CodeInvalid {
				return target, remark
			}
			saved = true
		}
		return target, nil
	}, Then: func() {
		d.outcome.Set("")
		if saved {
			d.original = target
			d.host.Saved()
		}
		if saved && remark != nil {
			d.env.Say(workbench.Message(remark))
		}
	}})
}
