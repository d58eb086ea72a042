package edit

import (
	"time"

	"keyplan/explorer"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// Writes to many rows, each as one change.

func (a *Actions) querying(query string) writer {
	return func(job *jobs.Job, ask workbench.Asker) (string, error) {
		outcome, err := a.env.Conn.Run(job, query, workbench.RunRequest{Ask: ask, Progress: job.Report})
		if err != nil {
			return "", err
		}
		defer outcome.Close()
		return explorer.Outcome(outcome.Result) + ".", nil
	}
}

// DeleteTable deletes all the rows of a table, loaded or not.
func (a *Actions) DeleteTable(table explorer.KeyTable) {
	a.start(write{label: "Going through " + table.Name, work: a.querying(table.DeleteQuery())})
}

// ExpireTable asks for the expiry of all the keys of a table.
func (a *Actions) ExpireTable(table explorer.KeyTable) {
	a.askExpiry("the rows of "+table.Name, func(ttl time.Duration) writer { return a.querying(table.ExpireQuery(ttl)) })
}

// ExpireKeys asks for the expiry of several keys.
func (a *Actions) ExpireKeys(names []string) {
	a.askExpiry(explorer.Keys(int64(len(names))), func(ttl time.Duration) writer {
		return func(job *jobs.Job, ask workbench.Asker) (string, error) {
			request := workbench.BulkRequest{Ask: ask, Progress: job.Report}
			result, err := a.env.Conn.Expire(job, providers.Selection{Keys: names}, ttl, request)
			return workbench.Summary("Updated", result), err
		}
	})
}

func (a *Actions) askExpiry(of string, expiring func(time.Duration) writer) {
	box := kit.NewEntry("never; or 90s, 15m, 2h, 7d")
	dialog := &kit.Dialog{Title: "Expiry of " + of, Width: 38, Focus: box}
	submit := func() {
		ttl, err := explorer.ParseTTL(box.Text)
		if err != nil {
			dialog.Fail(workbench.Message(err))
			return
		}
		a.start(write{label: "Setting expiries", from: dialog, work: expiring(ttl)})
	}
	box.OnChanged = func(string) { dialog.Edited() }
	dialog.Body = kit.Pad(4, 2, kit.Form(submit, kit.NewField("Expires in", box)))
	dialog.Buttons = []*kit.Button{kit.NewPrimary("Set", nil, submit)}
	a.env.Dialogs.Show(dialog)
}

// removeRows removes several elements of a collection.
func (a *Actions) removeRows(key inventory.Key, rows [][]providers.Cell) {
	a.start(write{label: "Removing", work: func(job *jobs.Job, ask workbench.Asker) (string, error) {
		statement, err := explorer.Removal(a.env.Conn.Dialect(), key, rows)
		if err != nil {
			return "", err
		}
		_, err = a.querying(statement)(job, ask)
		return "Removed " + explorer.Count(int64(len(rows)), "row", "rows") + " of " + shortName(key.Name) + ".", err
	}})
}
