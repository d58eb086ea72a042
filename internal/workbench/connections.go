package workbench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"keyplan/explorer"
	"keyplan/internal/connfile"
	"keyplan/internal/settings"
	"keyplan/internal/texts"
	"keyplan/providers"
)

// FreeName makes a name for a saved connection that no other has, and that would not be
// taken for an address, a file or the sample. own is a name that counts as free, or "".
func (w *Workbench) FreeName(wanted string, engine *providers.Engine, own string) string {
	name := w.plainName(wanted, engine)
	for n, free := 2, name; ; n++ {
		if _, taken := w.Settings.Get().Connection(free); !taken || free == own {
			return free
		}
		free = fmt.Sprintf("%s %d", name, n)
	}
}

func (w *Workbench) plainName(wanted string, engine *providers.Engine) string {
	name := strings.ReplaceAll(texts.Escape(strings.Join(strings.Fields(texts.HideURLs(wanted)), " ")), "://", " ")
	_, port, _ := net.SplitHostPort(name)
	_, notPort := ParsePort(port)
	if notPort == nil || strings.HasPrefix(name, "/") || name == SampleTarget || w.engineByExtension(name) != nil {
		name = strings.TrimLeft(name, `/\`) + " (" + engine.Title + ")"
	}
	return name
}

// Groups are the headings of the saved connections, in order.
func (w *Workbench) Groups() (groups []string) {
	for _, profile := range w.Settings.Get().Connections {
		if profile.Group != "" {
			groups = append(groups, profile.Group)
		}
	}
	slices.SortFunc(groups, explorer.CompareNames)
	return slices.Compact(groups)
}

// ExportConnections saves the saved connections to a file, without their passwords, and counts them.
func (w *Workbench) ExportConnections(ctx context.Context, path string, ask Asker) (int, error) {
	profiles := w.Settings.Get().Connections
	if len(profiles) == 0 {
		return 0, providers.Errorf(providers.CodeNotFound, "No connection is saved, so there is nothing to export.")
	}
	return len(profiles), w.SaveFile(ctx, path, ask, func(out io.Writer) error { return connfile.Write(out, profiles) })
}

// ImportedConnections is what came of a file of connections.
type ImportedConnections struct {
	Program string
	// Added were saved. Known were saved already, and are left as they are.
	Added, Known int
	// Remarks are sentences on what the user should know or check.
	Remarks []string
}

// Summary says in a sentence or two what was imported.
func (i ImportedConnections) Summary() string {
	summary := "Imported " + explorer.Count(int64(i.Added), "connection", "connections") + " from " + i.Program + "."
	if i.Known > 0 {
		summary += " " + explorer.Count(int64(i.Known), "was", "were") + " saved already."
	}
	return summary
}

// ImportConnections saves the connections of a file beside those that are saved, and
// replaces none. It checks all of the file first, and contacts no server.
func (w *Workbench) ImportConnections(ctx context.Context, path string) (result ImportedConnections, err error) {
	input, _, err := w.openInput(path)
	if err != nil {
		return result, err
	}
	defer input.Close()
	file, err := connfile.Read(input)
	if err != nil {
		return result, providers.Errorf(providers.CodeInvalid, "%s Nothing was imported.", Message(err))
	}
	for i := range file.Connections {
		if err := w.complete(&file.Connections[i]); err != nil {
			return result, providers.Errorf(providers.CodeInvalid, "Connection %d of the file: %s Nothing was imported.", i+1, Message(err))
		}
	}
	result.Program = file.Program
	_ = w.Settings.Reload() // saving reports a failure
	for _, connection := range file.Connections {
		err = ctx.Err()
		if err == nil {
			err = w.importConnection(connection, &result)
		}
		if err != nil {
			return result, providers.Errorf(providers.CodeOf(err), "%s Before that: %s", Message(err), result.Summary())
		}
	}
	return result, nil
}

// complete checks a connection of a file, and fills in what it leaves open.
func (w *Workbench) complete(c *connfile.Connection) (err error) {
	config := &c.Config
	engine := w.Engine(config.Engine)
	if config.Engine == "" {
		engine = w.findEngine(func(e *providers.Engine) bool { return e.Server != nil && e.Server.BareAddress })
	}
	switch {
	case engine == nil:
		return fmt.Errorf("this Keyplan has no engine called %s", texts.ShortName(config.Engine))
	case (engine.Server == nil) != (config.Path != ""), config.Path == "" && config.Host == "" && config.Socket == "":
		return errors.New("it has no address")
	case config.SSH != nil && config.SSH.Host == "":
		return errors.New("its SSH tunnel has no host")
	case config.Host != "":
		config.Host, config.Port, err = ParseHost(config.Host, strings.TrimPrefix(strconv.Itoa(config.Port), "0"))
	}
	for _, embedded := range c.Embedded {
		*embedded.Path = w.Settings.KeptPath(embedded.Content)
	}
	config.Engine = engine.ID
	c.Name = w.plainName(cmp.Or(strings.TrimSpace(c.Name), w.Location(*config)), engine)
	c.Group = strings.TrimSpace(c.Group)
	return err
}

func (w *Workbench) importConnection(c connfile.Connection, result *ImportedConnections) error {
	remark := func(sentence string) {
		if !slices.Contains(result.Remarks, sentence) {
			result.Remarks = append(result.Remarks, sentence)
		}
	}
	if c.Unusable {
		remark(texts.DoubleQuote(c.Name) + " was left out. " + c.Remark)
		return nil
	}
	known := func(saved settings.Profile) bool {
		saved.Config.Secrets = c.Config.Secrets
		return strings.HasPrefix(saved.Name, c.Name) && reflect.DeepEqual(saved.Config, c.Config) &&
			(saved.Production || !c.Production)
	}
	if slices.ContainsFunc(w.Settings.Get().Connections, known) {
		result.Known++
		return nil
	}
	for _, embedded := range c.Embedded {
		if err := w.Settings.KeepFile(embedded.Content); err != nil {
			return err
		}
		remark("Certificates and keys from the file are kept beside the settings, readable by you alone.")
	}
	c.Name = w.FreeName(c.Name, w.Engine(c.Config.Engine), "")
	switch err := w.Save(Target{Profile: c.Profile}, ""); {
	case errors.Is(err, settings.ErrNoKeyring):
		remark("The OS keyring is locked or missing, so the passwords last until Keyplan closes. After that it asks for them.")
	case err != nil:
		return err
	case c.Config.Secrets != providers.Secrets{}:
		remark("The passwords are now in the OS keyring. The file still holds them, so you may want to delete it.")
	}
	if c.Remark != "" {
		remark(texts.DoubleQuote(c.Name) + ": " + c.Remark)
	}
	result.Added++
	return nil
}
