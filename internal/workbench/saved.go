package workbench

import (
	"slices"
	"strings"

	"keyplan/explorer"
	"keyplan/internal/settings"
	"keyplan/internal/texts"
	"keyplan/providers"
)

func (c *Connection) favourite(name string) settings.Favourite {
	return settings.Favourite{
		Location: texts.Bytes(c.location()), Database: c.Status(Shared).Database, Key: texts.Bytes(name),
	}
}

// Favourites are the keys that are starred in this database, in order. It does no I/O.
func (c *Connection) Favourites() (names []string) {
	for _, starred := range c.workbench.Settings.Get().Favourites {
		if name := string(starred.Key); starred == c.favourite(name) {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, explorer.CompareNames)
	return names
}

// SetFavourite stars a key, or takes its star away.
func (c *Connection) SetFavourite(name string, starred bool) error {
	favourite := c.favourite(name)
	return c.workbench.Settings.Update(func(s *settings.Settings) {
		s.Favourites = slices.DeleteFunc(s.Favourites, func(other settings.Favourite) bool { return other == favourite })
		if starred {
			s.Favourites = append(s.Favourites, favourite)
		}
	})
}

// SavedStatements are those of this engine, by name. It does no I/O.
func (c *Connection) SavedStatements() []settings.Statement {
	foreign := func(saved settings.Statement) bool { return saved.Engine != c.Engine.ID }
	statements := slices.DeleteFunc(slices.Clone(c.workbench.Settings.Get().Statements), foreign)
	slices.SortFunc(statements, func(a, b settings.Statement) int { return explorer.CompareNames(a.Name, b.Name) })
	return statements
}

// maxSavedStatement keeps the settings, which are read at every start, small.
const maxSavedStatement = 64 << 10

// SaveStatement saves a text under a name, in place of any that has it. It refuses one that holds a password.
func (c *Connection) SaveStatement(name, text string) error {
	name, text = strings.TrimSpace(name), strings.TrimSpace(text)
	hasSecret := func(statement providers.Statement) bool { return statement.Redacted != statement.Text }
	switch {
	case name == "" || !texts.IsText(name):
		return providers.Errorf(providers.CodeInvalid, "Give the statement a plain name, such as Failed jobs.")
	case len(text) > maxSavedStatement:
		return providers.Errorf(providers.CodeTooLarge, "A saved statement can be at most %s long.", explorer.Size(maxSavedStatement))
	case slices.ContainsFunc(c.Dialect().Parse(text), hasSecret):
		return providers.Errorf(providers.CodeInvalid, "This holds a password or the like, and saved statements are stored as plain text. Take that out first.")
	}
	return c.replaceStatement(name, settings.Statement{Name: name, Engine: c.Engine.ID, Text: texts.Bytes(text)})
}

// ForgetStatement removes a saved statement.
func (c *Connection) ForgetStatement(name string) error { return c.replaceStatement(name) }

func (c *Connection) replaceStatement(name string, with ...settings.Statement) error {
	named := func(saved settings.Statement) bool { return saved.Engine == c.Engine.ID && saved.Name == name }
	return c.workbench.Settings.Update(func(s *settings.Settings) {
		s.Statements = append(slices.DeleteFunc(s.Statements, named), with...)
	})
}
