package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"keyplan/plan/eval"
	"keyplan/plan/grounding"
	"keyplan/plan/internal/grammar"
	"keyplan/plan/internal/plantest"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

const (
	trainingSets = "plan/internal/fit/testdata"
	// verdictsFile spares later runs the statements that were run before. Delete it after changing a set.
	verdictsFile = "bin/verdicts.json"
)

// verdicts has by objective and statement whether that is right.
type verdicts map[string]map[string]bool

// set is one database with its objectives.
type set struct {
	name  string
	cases []eval.Case
	// tested is true for a set that the tests hold the drafter to.
	tested   bool
	database grammar.Database
	dialect  providers.Dialect
	fold     int
	verdicts verdicts
	// parsed has the right statements by their text.
	parsed map[string]providers.Statement
	// reached has by objective its best right candidate.
	reached  map[string]string
	outcomes []outcome
	// missed counts by objective the fits that missed it, or nearly did.
	missed map[string]int
}

// openAll opens the training sets and those under test.
func openAll(ctx context.Context) (sets []*set, closeAll func(), err error) {
	var known map[string]verdicts
	if file, err := os.ReadFile(verdictsFile); err == nil {
		_ = json.Unmarshal(file, &known) // what is lost is run again
	}
	engines, stop := plantest.Engines()
	var closers []func()
	closeAll = func() {
		each(closers, func(closeOne func()) { closeOne() })
		stop()
	}
	for _, pattern := range []string{trainingSets + "/*", "plan/eval/testdata/*", "plan/testdata/*.txt"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			opened, closeOne, err := openSets(ctx, path, engines)
			if closers = append(closers, closeOne); err != nil {
				return nil, closeAll, fmt.Errorf("%s: %w", path, err)
			}
			for _, s := range opened {
				if s.fold, s.verdicts = len(sets)%folds, known[s.name]; s.verdicts == nil {
					s.verdicts = verdicts{}
				}
				sets = append(sets, s)
			}
		}
	}
	return sets, closeAll, nil
}

func saveVerdicts(sets []*set) error {
	all := map[string]verdicts{}
	for _, s := range sets {
		all[s.name] = s.verdicts
	}
	file, err := json.Marshal(all)
	return errors.Join(err, os.WriteFile(verdictsFile, file, 0o600))
}

// openSets returns a set for each database of a file.
func openSets(ctx context.Context, path string, engines []*providers.Engine) (sets []*set, closeAll func(), err error) {
	file, err := os.ReadFile(path) //nolint:gosec // the project's own file
	if strings.HasSuffix(path, ".txt") {
		var text plantest.Set
		text, err = plantest.Read(path)
		file = text.JSON()
	}
	if err != nil {
		return nil, func() {}, err
	}
	cases, closeAll, err := eval.Open(ctx, bytes.NewReader(file), engines)
	for _, c := range cases {
		at := slices.IndexFunc(sets, func(s *set) bool { return s.cases[0].Provider() == c.Provider() })
		if at < 0 {
			at = len(sets)
			sets = append(sets, &set{name: path + strings.Repeat("+", at), tested: filepath.Dir(path) != trainingSets,
				reached: map[string]string{}, missed: map[string]int{}, parsed: map[string]providers.Statement{}})
		}
		sets[at].cases = append(sets[at].cases, c)
	}
	for _, s := range sets {
		err = errors.Join(err, s.ground(ctx))
	}
	return sets, closeAll, err
}

// ground reads the whole database once, which is what a plan comes to know of one this small.
func (s *set) ground(ctx context.Context) error {
	provider := s.cases[0].Provider()
	inv, err := provider.Inventory(ctx)
	store, keyed := provider.(providers.KeyStore)
	if keyed && err == nil {
		inv, err = store.ScanAll(ctx, providers.ScanOptions{})
	}
	if err != nil {
		return err
	}
	if keyed {
		var names []string
		for _, family := range inv.Families("") {
			names = append(names, family.Names...)
		}
		infos, err := store.Describe(ctx, names)
		if err != nil {
			return err
		}
		inv = inv.With(infos)
		inv = grounding.SampleKeys(ctx, provider, inv, inv.Families(""), grounding.PlanKeys)
	} else {
		var tables []*inventory.Group
		for i := range inv.Groups {
			tables = append(tables, &inv.Groups[i])
		}
		inv = grounding.SampleTables(ctx, provider, inv, tables)
	}
	s.dialect = keyquery.DialectOf(provider)
	noon, err := time.Parse(time.DateTime, plantest.Today+" 12:00:00")
	s.database = grammar.Database{Inventory: inv, Keyed: keyed, Compose: s.dialect.Compose, Now: noon}
	return err
}
