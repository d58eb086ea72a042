package cli

import (
	"fmt"

	"keyplan/explorer"
	"keyplan/internal/texts"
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

func deletePrefix(c *call, connection *workbench.Connection) error {
	result, err := connection.DeletePrefix(c.ctx, c.flags.prefix, c.bulkRequest())
	return c.reportBulk(bulkJSON{Deleted: &result.Done}, "Deleted", result, err)
}

func importKeys(c *call, connection *workbench.Connection) error {
	result, err := connection.Import(c.ctx, c.args[1], c.flags.replace, c.bulkRequest())
	if result.Skipped > 0 && !c.flags.replace {
		result.Notes = append(result.Notes, "Add --replace to overwrite keys that exist.")
	}
	return c.reportBulk(bulkJSON{Imported: &result.Done, Skipped: &result.Skipped, Expired: &result.Expired}, "Imported", result, err)
}

func exportKeys(c *call, connection *workbench.Connection) error {
	if c.flags.prefix != "" && len(c.flags.keys) > 0 {
		return usageError("Choose --prefix or --key, not both.")
	}
	keys, err := connection.Export(c.ctx, c.args[1], providers.Selection{Keys: c.flags.keys, Prefix: c.flags.prefix}, nil)
	if err != nil {
		return err
	}
	return c.reportBulk(bulkJSON{Exported: &keys}, "Exported", providers.BulkResult{Done: keys}, nil)
}

type fileJSON struct {
	File string `json:"file"`
}

func newDatabase(c *call) error {
	if err := c.workbench.NewDatabase(c.args[0]); err != nil {
		return err
	}
	return report(c, fileJSON{c.args[0]}, "Made "+texts.Name(c.args[0])+".")
}

func compact(c *call, connection *workbench.Connection) error {
	archive, err := connection.Archive()
	if err == nil {
		err = archive.SaveCompacted(c.ctx, c.args[1])
	}
	if err != nil {
		return err
	}
	return report(c, fileJSON{c.args[1]}, "Saved a compacted copy as "+texts.Name(c.args[1])+".")
}

func salvage(c *call) error {
	keys, err := c.workbench.Salvage(c.ctx, c.args[0], c.args[1])
	if err != nil {
		return err
	}
	return report(c, struct {
		fileJSON
		Count int `json:"count"`
	}{fileJSON{c.args[1]}, keys}, fmt.Sprintf("Saved %s as %s.", explorer.Keys(int64(keys)), texts.Name(c.args[1])))
}
