package streams

import (
	"math"
	"strconv"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"keyplan/explorer"
	"keyplan/providers"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// write sends an action through the gate. from, if set, stays open unless that succeeds.
func write(env *pane.Env, slot *jobs.Slot, action providers.StreamAction, from *kit.Dialog, done func(summary string)) {
	if env.Refuses(slot) {
		return
	}
	work := func(job *jobs.Job) (string, error) { return env.Conn.ActOnStream(job, action, env.Asker(job)) }
	jobs.Start(env.Jobs, slot, "Writing", work, func(summary string, err error) {
		if err != nil {
			env.Fail(from, err)
			return
		}
		if from != nil {
			from.Close()
		}
		done(summary)
	})
}

func (v *View) wrote(summary string) {
	v.Reload()
	v.host.Reload()
	v.host.Wrote(summary)
}

// action is for the selected entries. Its Idle is the least of theirs, so that an
// entry which another consumer has just taken, and so made less idle, stays with that one.
func (v *View) action(op providers.StreamOp) providers.StreamAction {
	const idleColumn = 2
	action := providers.StreamAction{Op: op, Key: v.key, Group: *v.group, Idle: math.MaxInt64}
	for _, row := range v.selected() {
		idle, _ := strconv.ParseInt(row[idleColumn].Text, 10, 64)
		action.IDs = append(action.IDs, row[0].Text)
		action.Idle = min(action.Idle, time.Duration(max(0, idle))*time.Millisecond)
	}
	return action
}

func (v *View) askAcknowledge() {
	write(v.env, &v.writing, v.action(providers.Acknowledge), nil, v.wrote)
}

func (v *View) askClaim() {
	action, name := v.action(providers.Claim), kit.NewEntry("a consumer's name")
	entries := explorer.Count(int64(len(action.IDs)), "entry", "entries")
	dialog := &kit.Dialog{Title: "Claim " + entries, Width: 38, Focus: name}
	submit := func() {
		action.Consumer = name.Text
		if name.Trimmed() == "" {
			dialog.Fail("Give the consumer that is to have them.")
			return
		}
		write(v.env, &v.writing, action, dialog, v.wrote)
	}
	name.OnSubmitted = func(string) { submit() }
	known := kit.NewMenuButton("", func() (items []*fyne.MenuItem) {
		for _, row := range v.members.Rows {
			if row[0].Text == action.Group {
				items = append(items, fyne.NewMenuItem(explorer.Label(row[1].Text), func() { name.With(row[1].Text) }))
			}
		}
		return items
	})
	dialog.Body = kit.Column(kit.Pad(4, 2, kit.Form(submit, kit.NewField("Give to", kit.Beside(name, known)))),
		kit.Note("An entry that has been idle for less time than these were when listed is left alone."))
	dialog.Buttons = []*kit.Button{kit.NewPrimary("Claim", nil, submit)}
	v.env.Dialogs.Show(dialog)
}

// AskTrim asks which of a stream's entries to keep.
func AskTrim(host Host, env *pane.Env, key string) {
	box, slot := kit.NewEntry("1000 entries; or the last 30m, 12h, 7d"), new(jobs.Slot)
	dialog := &kit.Dialog{Title: "Trim " + explorer.Label(key), Width: 40, Focus: box, OnDismiss: slot.Stop}
	submit := func() {
		action, ok := trimOf(key, box.Trimmed())
		if !ok {
			dialog.Fail("Give a number of entries, such as 1000, or an age, such as 7d.")
			return
		}
		write(env, slot, action, dialog, func(summary string) {
			host.Reload()
			host.Wrote(summary)
		})
	}
	box.OnChanged = func(string) { dialog.Edited() }
	dialog.Body = kit.Column(kit.Pad(4, 2, kit.Form(submit, kit.NewField("Keep", box))),
		kit.Note("Older entries are removed, also those that a group has not read or acknowledged."))
	dialog.Buttons = []*kit.Button{kit.NewPrimary("Trim…", nil, submit)}
	env.Dialogs.Show(dialog)
}

func trimOf(key, text string) (providers.StreamAction, bool) {
	digits := strings.TrimSpace(strings.TrimSuffix(text, "entries"))
	if length, err := strconv.ParseInt(digits, 10, 64); err == nil {
		return providers.StreamAction{Op: providers.TrimToLength, Key: key, Length: length}, length >= 0
	}
	age, err := explorer.ParseTTL(text)
	return providers.StreamAction{Op: providers.TrimBefore, Key: key, Time: time.Now().Add(-age)}, err == nil && age > 0
}
