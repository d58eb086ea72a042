package edit

import (
	"keyplan/internal/workbench"
	"keyplan/ui/jobs"
)

// Copy stores keys of another database.
func (a *Actions) Copy(from, to *workbench.Source, request workbench.CopyRequest) {
	a.start(write{label: "Copying", work: func(job *jobs.Job, ask workbench.Asker) (string, error) {
		request.Ask, request.Progress = ask, job.Report
		result, err := from.CopyTo(job, to, request)
		return workbench.Summary("Copied", result.BulkResult), err
	}})
}
