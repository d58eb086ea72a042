package cli

import (
	"cmp"

	"keyplan/internal/texts"
	"keyplan/internal/workbench"
)

func (c *call) bulkRequest() workbench.BulkRequest {
	return workbench.BulkRequest{Backup: c.flags.backup, Ask: c.ask}
}

type bulkJSON struct {
	// Count repeats the count of the command's own verb.
	Count       int64         `json:"count"`
	Deleted     *int64        `json:"deleted,omitempty"`
	Exported    *int64        `json:"exported,omitempty"`
	Imported    *int64        `json:"imported,omitempty"`
	Copied      *int64        `json:"copied,omitempty"`
	Skipped     *int64        `json:"skipped,omitempty"`
	Expired     *int64        `json:"expired,omitempty"`
	Restored    *int64        `json:"restored,omitempty"`
	Conflicts   *int64        `json:"conflicts,omitempty"`
	Conflicting []texts.Bytes `json:"conflicting,omitempty"`
	// Unchanged keys were as wanted already, and Arrived ones came after the preview.
	Unchanged int64 `json:"unchanged,omitempty"`
	Arrived   int64 `json:"arrived,omitempty"`
	// Missing keys were not in the source of a copy, and Complete says that all of that was read.
	Missing  int64      `json:"missing,omitempty"`
	Complete *bool      `json:"complete,omitempty"`
	Change   string     `json:"change,omitempty"`
	Notes    []string   `json:"notes,omitempty"`
	Error    *errorJSON `json:"error,omitempty"`
}

// reportBulk prints the counts, also of a write that failed part of the way.
func (c *call) reportBulk(object bulkJSON, verb string, result workbench.BulkResult, failure error) error {
	if failure != nil && (result.Done+result.Unsure == 0 || !c.flags.json) {
		c.tellChange(result.Change)
		return failure
	}
	object.Count, object.Notes, object.Error = *cmp.Or(object.Imported, object.Copied, &result.Done), result.Notes,
		errorOf(failure)
	object.Unchanged, object.Arrived, object.Change = result.Same, result.Arrived, result.Change
	defer c.tellChange(result.Change)
	if err := report(c, object, workbench.Summary(verb, result)); err != nil {
		return err
	}
	return failure
}

// tellChange names the change that a command made. id is "" if the journal has none.
func (c *call) tellChange(id string) {
	if id != "" && !c.flags.json {
		c.tell("This is change " + id + ". Give that id to keyplan undo to take it back.")
	}
}
