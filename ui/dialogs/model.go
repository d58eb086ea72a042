package dialogs

import (
	"cmp"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/plan/model"
	"keyplan/providers"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

const builtinPreset = "Built-in (no model)"

// modelDialog chooses the drafter. It contacts an endpoint only when a button says so.
type modelDialog struct {
	env    *pane.Env
	bench  *workbench.Workbench
	saved  func()
	dialog *kit.Dialog
	slot   jobs.Slot

	presets        *kit.Select
	url, name, key *kit.Entry
	form           *kit.Holder
	list, test     *kit.Button
	about, outcome *kit.Prose
}

// ModelSettings lets the user choose the drafter, and calls saved when that has changed.
func ModelSettings(env *pane.Env, bench *workbench.Workbench, saved func()) {
	d := &modelDialog{
		env: env, bench: bench, saved: saved, form: kit.NewHolder(), about: kit.Note(""), outcome: kit.Paragraph(""),
		url: kit.NewEntry("https://…"), name: kit.NewEntry("the model's name"), key: kit.NewPassword(""),
	}
	names := []string{builtinPreset}
	for _, preset := range model.Presets {
		names = append(names, preset.Name)
	}
	d.presets = kit.NewSelect(names, builtinPreset)
	if config, ok := d.bench.Model(); ok {
		d.presets.Selected = presetOf(config)
		d.url.With(config.Endpoint())
		d.name.With(config.Model)
	}
	d.presets.OnChanged = func(string) {
		d.url.With(d.preset().URL)
		d.name.SetText("")
		d.key.SetText("")
		d.outcome.Set("")
		d.refresh()
		d.dialog.Fail("")
	}
	d.list, d.test = kit.NewButton("List models", nil, d.listModels), kit.NewButton("Test", nil, d.testModel)
	d.name.OnSubmitted = func(string) { d.save() }
	d.dialog = &kit.Dialog{Title: "Model settings", Width: 44, Focus: d.presets, OnDismiss: d.slot.Drop,
		Body:  container.NewVBox(kit.Pad(4, 2, d.form.Container), d.about, d.outcome),
		Aside: []*kit.Button{d.test}, Buttons: []*kit.Button{kit.NewPrimary("Save", nil, d.save)}}
	d.refresh()
	env.Dialogs.Show(d.dialog)
}

// presetOf names the preset with the same endpoint, or else the last of that protocol.
func presetOf(config model.Config) (name string) {
	for _, preset := range model.Presets {
		if preset.API != config.API {
			continue
		}
		name = preset.Name
		if preset.URL != "" && (model.Config{API: preset.API, URL: preset.URL}).Endpoint() == config.Endpoint() {
			break
		}
	}
	return name
}

// preset is the zero value for the built-in drafter.
func (d *modelDialog) preset() model.Preset {
	if at := d.presets.SelectedIndex(); at > 0 {
		return model.Presets[at-1]
	}
	return model.Preset{}
}

func (d *modelDialog) refresh() {
	preset := d.preset()
	fields := []kit.Field{kit.NewField("Drafter", d.presets)}
	if preset.Name != "" {
		fields = append(fields,
			kit.NewField("Endpoint", d.url), kit.NewField("API key", d.key), kit.NewField("Model", kit.Beside(d.name, d.list)))
	}
	d.form.Set(kit.Form(d.save, fields...))
	kit.SetVisible(d.test, preset.Name != "")
	placeholder := "not needed for a local model"
	if saved := d.bench.Settings.Get().Model; saved != nil && saved.HasKey && saved.URL == d.url.Trimmed() {
		placeholder = "unchanged"
	} else if preset.NeedsKey {
		placeholder = "kept in the OS keyring"
	}
	d.key.SetPlaceHolder(placeholder)
	about := "The built-in drafter needs no model, account or network. " +
		"Choose a model for objectives that it declines, and for AUTO."
	if preset.Name != "" {
		about = "To draft, the model is sent your objective and the names in the inventory, with ids masked, " +
			"and never a value. You approve the first request to an endpoint that is not on this machine. " +
			"KEYPLAN_MODEL_* variables override these settings."
	}
	d.about.Set(about)
}

// contact runs something against the endpoint in the form, with the key that was set for it.
func contact[T any](d *modelDialog, work func(*jobs.Job, model.Config) (T, error), done func(T)) {
	config := d.config()
	if config.URL == "" {
		d.dialog.Fail("Give the endpoint's URL.")
		return
	}
	d.outcome.Set("Asking " + config.Endpoint() + "…")
	d.dialog.Fail("")
	jobs.Start(d.env.Jobs, &d.slot, "", func(job *jobs.Job) (T, error) {
		config.Key = cmp.Or(config.Key, d.bench.ModelKey(config))
		return work(job, config)
	}, func(answer T, err error) {
		d.outcome.Set("")
		if err != nil {
			d.dialog.Fail(workbench.Message(err))
			return
		}
		done(answer)
	})
}

func (d *modelDialog) config() model.Config {
	return model.Config{API: d.preset().API, URL: d.url.Trimmed(), Model: d.name.Trimmed(), Key: d.key.Trimmed()}
}

func (d *modelDialog) listModels() {
	list := func(job *jobs.Job, config model.Config) ([]string, error) { return model.List(job, config) }
	contact(d, list, func(names []string) {
		d.outcome.Set("The endpoint lists " + explorer.Count(int64(len(names)), "model", "models") + ".")
		d.dialog.Fit()
		var items []*fyne.MenuItem
		for _, name := range names {
			items = append(items, kit.Choice(texts.Escape(name), name == d.name.Text, func() { d.name.With(name) }))
		}
		kit.DropDown(d.name, items)
	})
}

func (d *modelDialog) testModel() {
	contact(d, func(job *jobs.Job, config model.Config) (string, error) {
		return config.Model + " answers.", model.Test(job, config)
	}, func(outcome string) {
		d.outcome.Set(outcome)
		d.dialog.Fit()
	})
}

func (d *modelDialog) save() {
	builtin, config := d.preset().Name == "", d.config()
	if !builtin && (config.URL == "" || config.Model == "") {
		d.dialog.Fail("Give the endpoint's URL and the model's name. List models shows what the endpoint has.")
		return
	}
	jobs.Do(d.env.Jobs, &d.slot, "", func(*jobs.Job) error {
		if builtin {
			return d.bench.ForgetModel()
		}
		return d.bench.SaveModel(config)
	}, func(err error) {
		if providers.CodeOf(err) == providers.CodeInvalid {
			d.dialog.Fail(workbench.Message(err))
			return
		}
		d.dialog.Close()
		d.saved()
		if err != nil {
			d.env.Tell("Model settings", workbench.Message(err))
		}
	})
}
