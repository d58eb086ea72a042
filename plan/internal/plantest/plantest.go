// Package plantest reads the project's own files of objectives, for tests and for fitting.
package plantest

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"keyplan/providers"
	"keyplan/providers/libredb"
	"keyplan/providers/postgres"
	"keyplan/providers/postgres/pgtest"
	"keyplan/providers/redis"
	"keyplan/providers/sqlite"
	"keyplan/providers/tokenizer"
)

// Today is the day for which all the project's objectives are labelled.
const Today = "2027-01-03"

// Set is the objectives about one database. As JSON it is a file that package eval reads.
type Set struct {
	Engine string     `json:"engine"`
	Today  string     `json:"today"`
	Setup  [][]string `json:"setup"`
	Cases  []Case     `json:"cases"`
}

// Case has no right statement where only a question is right.
type Case struct {
	Objective string   `json:"objective"`
	Right     []string `json:"right"`
}

// Engines returns the engines that the sets are about. PostgreSQL's server starts with its first
// scratch database, and stop ends it.
func Engines() (engines []*providers.Engine, stop func()) {
	var server *pgtest.Server
	engine := *postgres.Engine
	start := sync.OnceValue(func() (err error) {
		server, err = pgtest.Launch()
		return err
	})
	engine.Scratch = func(ctx context.Context, setup [][]string) (providers.Provider, error) {
		if err := start(); err != nil {
			return nil, err
		}
		config, err := server.NewDatabase(slices.Concat(setup...)...)
		if err != nil {
			return nil, err
		}
		return postgres.Engine.Open(ctx, config)
	}
	return []*providers.Engine{libredb.Engine, redis.Engine, sqlite.Engine, &engine}, func() {
		if server != nil {
			server.Stop()
		}
	}
}

// Read reads a file named NAME.ENGINE.txt. A line is "+ SETUP" or "OBJECTIVE => RIGHT || RIGHT".
func Read(path string) (Set, error) {
	text, err := os.ReadFile(path) //nolint:gosec // the project's own file
	set := Set{Today: Today, Engine: strings.Split(filepath.Base(path), ".")[1]}
	for line := range strings.Lines(string(text)) {
		if row, ok := strings.CutPrefix(line, "+ "); ok {
			set.Setup = append(set.Setup, tokenizer.SplitCommands(row)[0].Args())
		} else if objective, right, ok := strings.Cut(line, " =>"); ok {
			rights := []string{}
			if right = strings.TrimSpace(right); right != "" {
				rights = strings.Split(right, " || ")
			}
			set.Cases = append(set.Cases, Case{objective, rights})
		}
	}
	return set, err
}

// JSON returns the set as a file for package eval.
func (s Set) JSON() []byte {
	file, _ := json.Marshal(s) //nolint:errchkjson // it is only strings
	return file
}
