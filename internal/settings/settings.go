// Package settings keeps what the user has set up: connections, the model and the
// window. Secrets go to the OS keyring, never into the settings file.
package settings

import (
	"cmp"
	"slices"

	"keyplan/providers"
)

// Version is the format of the settings file.
const Version = 1

// SampleName is the name of the sample, which no saved connection may take.
const SampleName = "sample"

// Settings is the whole file.
type Settings struct {
	Version     int       `json:"version"`
	Connections []Profile `json:"connections,omitempty"`
	// Recent are targets, the latest first.
	Recent []string `json:"recent,omitempty"`
	// Favourites are the keys that the user has starred.
	Favourites []Favourite `json:"favourites,omitempty"`
	// Statements are those that the user has saved under a name.
	Statements []Statement `json:"statements,omitempty"`
	// Formats are those that the user chose for values.
	Formats []Format `json:"formats,omitempty"`
	// Model is nil until the user sets one up.
	Model *Model `json:"model,omitempty"`
	// Approved are the model endpoints that the user has agreed to send prompts to.
	Approved []string `json:"approved,omitempty"`
	// AutoApproved pair a connection with an endpoint that may be sent its rows.
	AutoApproved []string `json:"auto_approved,omitempty"`
	Window       Window   `json:"window,omitzero"`
	Journal      Journal  `json:"journal,omitzero"`
	// Damaged are the files of earlier settings that were set aside. Their marks are
	// unknown, so every connection counts as production while one of them exists.
	Damaged []string `json:"damaged,omitempty"`
}

// Profile is a connection with its name and marks.
type Profile struct {
	Name string `json:"name"`
	// Group is the heading that the start page lists it under, or "".
	Group string `json:"group,omitempty"`
	// Colour is one of the window's colour names, or "".
	Colour     string `json:"colour,omitempty"`
	Production bool   `json:"production,omitempty"`
	NoHistory  bool   `json:"no_history,omitempty"`
	// Separator cuts the key tree into folders. "" means a colon.
	Separator string `json:"separator,omitempty"`
	// HasSecrets says that the connection has passwords, in the keyring or to be asked for.
	HasSecrets bool `json:"has_secrets,omitempty"`
	// Account is their entry in the keyring, where "" means one named after the
	// connection. Saving makes a new one, as other settings may use the same name.
	Account string           `json:"account,omitempty"`
	Config  providers.Config `json:"config"`
	// Identity is what a production server has said of itself, the latest last. It
	// lets the mark hold when the server is reached by another address.
	Identity []string `json:"identity,omitempty"`
}

// Marks lists the profile's marks in words.
func (p Profile) Marks() (marks []string) {
	if p.Production {
		marks = append(marks, "production")
	}
	if p.Config.ReadOnly {
		marks = append(marks, "read-only")
	}
	return marks
}

// Model is the endpoint that drafts in place of the built-in drafter.
type Model struct {
	API  string `json:"api"`
	URL  string `json:"url,omitempty"`
	Name string `json:"name"`
	// HasKey says that a key was set for this endpoint.
	HasKey bool `json:"has_key,omitempty"`
}

// Journal has the limits of the undo journal. 0 stands for the default.
type Journal struct {
	Days int `json:"days,omitempty"`
	MiB  int `json:"mib,omitempty"`
}

// OrDefault fills in the limits that are not set.
func (j Journal) OrDefault() Journal {
	return Journal{Days: cmp.Or(max(0, j.Days), 7), MiB: cmp.Or(max(0, j.MiB), 2048)}
}

// Window is how the window was left.
type Window struct {
	Width  float32 `json:"width,omitempty"`
	Height float32 `json:"height,omitempty"`
	// Splits are the positions of the dividers, from 0 to 1, by name.
	Splits map[string]float64 `json:"splits,omitempty"`
	// Tabs are the targets that were open, and Active is the position of the one in front.
	Tabs   []string `json:"tabs,omitempty"`
	Active int      `json:"active,omitempty"`
	// Zoom is the text size in steps from the usual one.
	Zoom int `json:"zoom,omitempty"`
	// Theme is "light", "dark", or "" to follow the system.
	Theme string `json:"theme,omitempty"`
}

// Connection returns the saved connection of that name.
func (s Settings) Connection(name string) (Profile, bool) {
	if i := slices.IndexFunc(s.Connections, func(p Profile) bool { return p.Name == name }); i >= 0 {
		return s.Connections[i], true
	}
	return Profile{}, false
}

// UpdateConnection changes the saved connection of that name, if there is one.
func (s *Settings) UpdateConnection(name string, change func(*Profile)) {
	if i := slices.IndexFunc(s.Connections, func(p Profile) bool { return p.Name == name }); i >= 0 {
		change(&s.Connections[i])
	}
}

// freeSampleName renames a connection that 0.2.0 let the user save as the sample.
func (s *Settings) freeSampleName() {
	s.UpdateConnection(SampleName, func(p *Profile) {
		if p.HasSecrets {
			p.Account = p.account()
		}
		p.Name += " (saved)"
	})
}

const maxRecent = 10

// AddRecent puts a target first among the recent ones.
func (s *Settings) AddRecent(target string) {
	s.RemoveRecent(target)
	s.Recent = slices.Insert(s.Recent, 0, target)
	s.Recent = s.Recent[:min(len(s.Recent), maxRecent)]
}

// RemoveRecent forgets a recent target.
func (s *Settings) RemoveRecent(target string) {
	s.Recent = slices.DeleteFunc(s.Recent, func(other string) bool { return other == target })
}
