package dialogs

import (
	"strings"

	"keyplan/explorer"
	"keyplan/internal/workbench"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// ImportConnections asks for a file of connections, and calls changed when some may have been saved.
func ImportConnections(env *pane.Env, bench *workbench.Workbench, changed func()) {
	about := kit.Note("Takes the export of Keyplan, RedisInsight (.json), Tiny RDM (.zip) or Another Redis " +
		"Desktop Manager (.ano). Passwords go to the OS keyring. No saved connection is replaced.")
	slot := new(jobs.Slot)
	env.AskOpenPath("Import connections", "Import", about, func(dialog *kit.Dialog, path string) {
		if slot.Busy() {
			return
		}
		dialog.OnDismiss = slot.Stop
		work := func(job *jobs.Job) (workbench.ImportedConnections, error) { return bench.ImportConnections(job, path) }
		jobs.Start(env.Jobs, slot, "Importing", work, func(result workbench.ImportedConnections, err error) {
			if err != nil {
				env.Fail(dialog, err)
			} else {
				dialog.Close()
			}
			if err == nil || result.Added > 0 {
				changed()
				env.Say(result.Summary())
			}
			if len(result.Remarks) > 0 {
				env.Tell("Connections imported", result.Summary()+"\n\n"+strings.Join(result.Remarks, "\n\n"))
			}
		})
	})
}

// ExportConnections asks for a file that takes the saved connections.
func ExportConnections(env *pane.Env, bench *workbench.Workbench) {
	env.AskSavePath(pane.Save{
		Title: "Export connections", Suggested: "keyplan-connections.json",
		About: "Saves every connection with its group and marks. The file holds no password, certificate or key.",
		Work: func(job *jobs.Job, path string) (string, error) {
			count, err := bench.ExportConnections(job, path, env.Asker(job))
			return "Exported " + explorer.Count(int64(count), "connection", "connections") + " to", err
		},
	})
}
