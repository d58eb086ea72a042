package console

import (
	"cmp"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"keyplan/internal/settings"
	"keyplan/internal/texts"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// savedChoices put a saved statement into the box. None of them runs it.
func (c *View) savedChoices() (items []*fyne.MenuItem) {
	var removals []*fyne.MenuItem
	for _, saved := range c.env.Conn.SavedStatements() {
		name := texts.Escape(texts.Shorten(saved.Name, 80))
		items = append(items, fyne.NewMenuItem(name, func() {
			c.Add(string(saved.Text))
			c.Enter()
		}))
		removals = append(removals, fyne.NewMenuItem(name, func() { c.askForget(saved) }))
	}
	save := fyne.NewMenuItem("Save This Statement…", c.AskSave)
	if len(items) == 0 {
		return []*fyne.MenuItem{save}
	}
	remove := &fyne.MenuItem{Label: "Remove", ChildMenu: fyne.NewMenu("", removals...)}
	return append(items, fyne.NewMenuItemSeparator(), save, remove)
}

// AskSave asks for a name for the text in the box, or else for the statement that ran last.
func (c *View) AskSave() {
	c.askSave(cmp.Or(c.Editor.Box.SelectedText(), strings.TrimSpace(c.Editor.Text()), c.lastRun))
}

func (c *View) askSave(text string) {
	if text == "" {
		c.env.Say("Type the statement to save first.")
		return
	}
	name, slot := kit.NewEntry("Failed jobs"), new(jobs.Slot)
	dialog := &kit.Dialog{Title: "Save statement", Width: 42, Focus: name}
	save := func() {
		typed := name.Text
		work := func(*jobs.Job) error { return c.env.Conn.SaveStatement(typed, text) }
		jobs.Do(c.env.Jobs, slot, "", work, func(err error) {
			if err != nil {
				c.env.Fail(dialog, err)
				return
			}
			dialog.Close()
			c.env.Say("Saved. Every " + c.env.Conn.Engine.Title + " console has it under Saved.")
		})
	}
	button := kit.NewPrimary("Save", nil, save)
	name.OnChanged = func(string) {
		label := "Save"
		named := func(saved settings.Statement) bool { return saved.Name == name.Trimmed() }
		if slices.ContainsFunc(c.env.Conn.SavedStatements(), named) {
			label = "Replace"
		}
		button.SetText(label)
	}
	quoted := kit.Fill(kit.Surface, 6, kit.NewProse(texts.Shorten(text, 400), kit.Mono, kit.Ink))
	dialog.Body = kit.Column(kit.Pad(4, 4, quoted), kit.Pad(4, 2, kit.Form(save, kit.NewField("Name", name))))
	dialog.Buttons = []*kit.Button{button}
	c.env.Dialogs.Show(dialog)
}

func (c *View) askForget(saved settings.Statement) {
	c.env.Confirm("Remove "+texts.Escape(saved.Name)+"?", texts.Shorten(string(saved.Text), 400), "Remove", func() {
		forget := func(*jobs.Job) error { return c.env.Conn.ForgetStatement(saved.Name) }
		jobs.Do(c.env.Jobs, new(jobs.Slot), "", forget, func(err error) {
			if err != nil {
				c.env.Fail(nil, err)
			}
		})
	})
}
