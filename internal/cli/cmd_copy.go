package cli

import (
	"github.com/spf13/cobra"

	"keyplan/internal/workbench"
)

func copyCommand(c *call) *cobra.Command {
	var request workbench.CopyRequest
	cmd := c.withFlags(&cobra.Command{
		Use:     "copy A B",
		Short:   "Copy keys from a database, snapshot or export to a database",
		Example: `keyplan copy dump.rdb live --match 'user:*'`,
		RunE: c.between(&request.Selection, func(from, to *workbench.Source) error {
			return c.copyKeys(from, to, request)
		}),
	}, "yes", "production")
	addSelection(cmd, &request.Selection)
	cmd.Flags().BoolVar(&request.Replace, "replace", false, "overwrite keys that exist")
	cmd.Flags().BoolVar(&request.Revive, "revive", false, "give keys that have expired since a snapshot the time that they had left")
	return cmd
}

func (c *call) copyKeys(from, to *workbench.Source, request workbench.CopyRequest) error {
	request.BulkRequest = c.bulkRequest()
	result, err := from.CopyTo(c.ctx, to, request)
	if result.Skipped > 0 && !request.Replace {
		result.Notes = append(result.Notes, "Add --replace to overwrite keys that exist.")
	}
	if result.Expired > 0 && !request.Revive && from.IsSnapshot() {
		result.Notes = append(result.Notes, "Add --revive to give expired keys the time that they had left.")
	}
	if result.Missing > 0 {
		c.exit = exitFailed
	}
	counts := bulkJSON{
		Copied: new(result.Done + result.Same), Skipped: &result.Skipped, Expired: &result.Expired,
		Missing: result.Missing, Complete: new(from.Origin.Damage == ""),
	}
	return c.reportBulk(counts, "Copied", result.BulkResult, err)
}
