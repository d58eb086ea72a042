package ui

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/plan/model"
	"keyplan/providers"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

const builtinPreset = "Built-in (no model)"

// modelDialog chooses the drafter. It contacts an endpoint only when a button says so.
type modelDialog struct {
	app    *App
	dialog *kit.Dialog
	slot   jobs.Slot

	presets        *kit.Select
	url, name, key *kit.Entry
	form           *fyne.Container
	list, test     *kit.Button
	about, outcome *kit.Prose
}

func (a *App) showModelDialog() {
	d := &modelDialog{app: a, url: kit.NewEntry("https://…"), name: kit.NewEntry("the model's name"), key: kit.NewPassword(""), about: note(""), outcome: prose("")}
	names := []string{builtinPreset}
	for _, preset := range model.Presets {
		names = append(names, preset.Name)
	}
	d.presets = kit.NewSelect(names, builtinPreset)
	if config, ok := a.bench.Model(); ok {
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
	d.form = kit.Form(d.save, field("Drafter", d.presets), field("Endpoint", d.url), field("API key", d.key), field("Model", kit.Beside(d.name, d.list)))
	d.dialog = &kit.Dialog{Title: "Model settings", Width: 44, Focus: d.presets, OnDismiss: d.slot.Drop,
		Body:  container.NewVBox(kit.Pad(4, 2, d.form), d.about, d.outcome),
		Aside: []*kit.Button{d.test}, Buttons: []*kit.Button{kit.NewPrimary("Save", nil, d.save)}}
	d.refresh()
	a.dialogs.Show(d.dialog)
}

// presetOf names the preset with the same endpoint, or else the last of that protocol.
func presetOf(config model.Config) (name string) {
	for _, preset := range model.Presets {
		if preset.API == config.API {
			if name = preset.Name; preset.URL != "" && (model.Config{API: preset.API, URL: preset.URL}).Endpoint() == config.Endpoint() {
				break
			}
		}
	}
	return name
}

// preset is the zero value for the built-in drafter.
func (d *modelDialog) preset() model.Preset {
	if at := slices.IndexFunc(model.Presets, func(p model.Preset) bool { return p.Name == d.presets.Selected }); at >= 0 {
		return model.Presets[at]
	}
	return model.Preset{}
}

func (d *modelDialog) refresh() {
	preset := d.preset()
	for _, object := range append(slices.Clone(d.form.Objects[2:]), d.test) {
		kit.SetVisible(object, preset.Name != "")
	}
	placeholder := "not needed for a local model"
	if saved := d.app.bench.Settings.Get().Model; saved != nil && saved.HasKey && saved.URL == trimmed(d.url) {
		placeholder = "unchanged"
	} else if preset.NeedsKey {
		placeholder = "kept in the OS keyring"
	}
	d.key.SetPlaceHolder(placeholder)
	about := "The built-in drafter needs no model, account or network. Choose a model for objectives that it declines, and for AUTO."
	if preset.Name != "" {
		about = "To draft, the model is sent your objective and the names in the inventory, with ids masked, and never a value. " +
			"You approve the first request to an endpoint that is not on this machine. KEYPLAN_MODEL_* variables override these settings."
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
	jobs.Start(d.app.jobs, &d.slot, "", func(job *jobs.Job) (T, error) {
		config.Key = cmp.Or(config.Key, d.app.bench.ModelKey(config))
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
	return model.Config{API: d.preset().API, URL: trimmed(d.url), Model: trimmed(d.name), Key: trimmed(d.key)}
}

func (d *modelDialog) listModels() {
	contact(d, func(job *jobs.Job, config model.Config) ([]string, error) { return model.List(job, config) }, func(names []string) {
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
	jobs.Do(d.app.jobs, &d.slot, "", func(*jobs.Job) error {
		if builtin {
			return d.app.bench.ForgetModel()
		}
		return d.app.bench.SaveModel(config)
	}, func(err error) {
		if providers.CodeOf(err) == providers.CodeInvalid {
			d.dialog.Fail(workbench.Message(err))
			return
		}
		d.dialog.Close()
		for _, t := range d.app.tabs {
			t.plan.refreshHint()
		}
		if err != nil {
			d.app.tell("Model settings", workbench.Message(err))
		}
	})
}
