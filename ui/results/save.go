package results

import (
	"keyplan/explorer"
	"keyplan/internal/workbench"
	"keyplan/ui/jobs"
	"keyplan/ui/pane"
)

// AskSave saves every page of a document to a file.
func AskSave(env *pane.Env, document *workbench.Document) {
	env.AskSavePath(pane.Save{
		Title: "Save result", Suggested: "result.csv",
		About: "Saves every page, in the database's order. A name that ends in .json gives JSON, which is exact; " +
			"any other gives CSV that is safe to open in a spreadsheet.",
		Work: func(job *jobs.Job, path string) (string, error) {
			rows, err := document.Save(job, path, env.Asker(job))
			return "Saved " + explorer.Count(rows, "row", "rows") + " to", err
		},
	})
}
