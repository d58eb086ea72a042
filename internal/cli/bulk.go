package cli

import (
	"keyplan/internal/workbench"
	"keyplan/providers"
)

func (c *call) bulkRequest() workbench.BulkRequest {
	return workbench.BulkRequest{Backup: c.flags.backup, Ask: c.ask}
}

type bulkJSON struct {
	// Count repeats whichever of the next three applies.
	Count    int64      `json:"count"`
	Deleted  *int64     `json:"deleted,omitempty"`
	Exported *int64     `json:"exported,omitempty"`
	Imported *int64     `json:"imported,omitempty"`
	Skipped  *int64     `json:"skipped,omitempty"`
	Expired  *int64     `json:"expired,omitempty"`
	Notes    []string   `json:"notes,omitempty"`
	Error    *errorJSON `json:"error,omitempty"`
}

// reportBulk prints the counts, also of a write that failed part of the way.
func (c *call) reportBulk(object bulkJSON, verb string, result providers.BulkResult, failure error) error {
	if failure != nil && (result.Done == 0 || !c.flags.json) {
		return failure
	}
	object.Count, object.Notes, object.Error = result.Done, result.Notes, errorOf(failure)
	if err := report(c, object, workbench.Summary(verb, result)); err != nil {
		return err
	}
	return failure
}
