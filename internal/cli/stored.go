package cli

import (
	"errors"
	"slices"
	"strings"
	"time"

	"keyplan/internal/history"
	"keyplan/internal/settings"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
)

func showHistory(c *call) error {
	if c.flags.cleared {
		return clearHistory(c)
	}
	events, err := c.workbench.History.Events()
	if err != nil {
		return err
	}
	query := strings.Join(c.args, " ")
	events = slices.DeleteFunc(events, func(event history.Event) bool { return !event.Matches(query) })
	if c.flags.json || len(events) == 0 {
		return report(c, map[string][]history.Event{"events": list(events)}, "The history has no such events.")
	}
	rows := make([][]providers.Cell, len(events))
	for i, event := range events {
		rows[i] = textRow(event.Time.Local().Format(time.DateTime), event.Connection, string(event.Kind), event.Outcome, string(event.Statement))
	}
	c.printTable([]string{"time", "connection", "kind", "outcome", "statement"}, rows)
	return nil
}

func clearHistory(c *call) error {
	if len(c.args) > 0 {
		return usageError("--clear empties the whole history, so it takes no words. Nothing was cleared.")
	}
	if err := c.workbench.History.Clear(); err != nil {
		return providers.Errorf(providers.CodeFailed, "The history was not cleared. %s", workbench.Message(err))
	}
	return report(c, map[string][]history.Event{"events": {}}, "Cleared the history.")
}

type connectionJSON struct {
	Name       string `json:"name"`
	Engine     string `json:"engine"`
	Location   string `json:"location"`
	Production bool   `json:"production"`
	ReadOnly   bool   `json:"read_only"`
}

func (c *call) connectionOf(profile settings.Profile) connectionJSON {
	return connectionJSON{profile.Name, profile.Config.Engine, c.workbench.Location(profile.Config), profile.Production, profile.Config.ReadOnly}
}

func listConnections(c *call) error {
	connections := []connectionJSON{}
	var rows [][]providers.Cell
	for _, profile := range c.workbench.Settings.Get().Connections {
		saved := c.connectionOf(profile)
		connections = append(connections, saved)
		rows = append(rows, textRow(saved.Name, saved.Engine, saved.Location, strings.Join(profile.Marks(), ", ")))
	}
	if c.flags.json || len(rows) == 0 {
		return report(c, map[string][]connectionJSON{"connections": connections}, "No connection is saved. See keyplan save --help.")
	}
	c.printTable([]string{"name", "engine", "location", "marks"}, rows)
	return nil
}

func saveConnection(c *call) error {
	target, err := c.target()
	if err != nil {
		return err
	}
	if target.Sample || c.args[1] == workbench.SampleTarget {
		return usageError("The sample is a throwaway copy, so it cannot be saved, and no other database may take its name.")
	}
	target.Name, target.NoHistory = c.args[1], target.NoHistory || c.flags.noHistory
	err = c.workbench.Settings.SaveConnection(target.Profile, "")
	if errors.Is(err, settings.ErrNoKeyring) {
		c.tell("The OS keyring is locked or missing, so the password is not saved. It is asked for, or taken from KEYPLAN_PASSWORD.")
	} else if err != nil {
		return err
	}
	return report(c, c.connectionOf(target.Profile), "Saved "+texts.Name(target.Name)+".")
}

func forgetConnection(c *call) error {
	profile, ok := c.workbench.Settings.Get().Connection(c.args[0])
	if !ok {
		return providers.Errorf(providers.CodeNotFound, "No connection of that name is saved. See keyplan connections.")
	}
	if err := c.workbench.Settings.ForgetConnection(profile.Name); errors.Is(err, settings.ErrStillInKeyring) {
		c.tell(workbench.Message(err))
	} else if err != nil {
		return err
	}
	return report(c, c.connectionOf(profile), "Forgot "+texts.Name(profile.Name)+".")
}
