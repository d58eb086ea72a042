package cli

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"keyplan/internal/apptest"
	"keyplan/plan/model/modeltest"
)

// shell runs commands as one user.
type shell struct {
	t     *testing.T
	home  apptest.Home
	stdin string
	// typed, if set, is what the user answers at a terminal.
	typed *terminal
}

type terminal string

func (t terminal) ReadLine(context.Context, string) (string, error)     { return string(t), nil }
func (t terminal) ReadPassword(context.Context, string) (string, error) { return string(t), nil }

func newShell(t *testing.T) *shell { return &shell{t: t, home: apptest.NewHome(t)} }

// run checks the exit code, and returns both outputs.
func (s *shell) run(exit int, args ...string) (stdout, stderr string) {
	s.t.Helper()
	var out, errs strings.Builder
	env := Env{Version: "1.2.3", Workbench: s.home.Workbench, Stdin: strings.NewReader(s.stdin), Stdout: &out, Stderr: &errs}
	if s.typed != nil {
		env.Terminal = *s.typed
	}
	if got := Run(s.t.Context(), env, args); got != exit {
		s.t.Errorf("keyplan %q exits with %d, want %d\n%s%s", args, got, exit, &out, &errs)
	}
	return out.String(), errs.String()
}

// expect runs a command with --json, and checks the JSON text at each path of its one object.
func (s *shell) expect(exit int, args []string, pathsAndValues ...string) {
	s.t.Helper()
	out, _ := s.run(exit, append(args, "--json")...)
	if !json.Valid([]byte(out)) {
		s.t.Fatalf("keyplan %q does not print one object:\n%s", args, out)
	}
	for i := 0; i < len(pathsAndValues); i += 2 {
		if got := gjson.Get(out, pathsAndValues[i]).Raw; got != pathsAndValues[i+1] {
			s.t.Errorf("keyplan %q: %s = %s, want %s\n%s", args, pathsAndValues[i], got, pathsAndValues[i+1], out)
		}
	}
}

func words(args ...string) []string { return args }

func useModel(t *testing.T, script ...modeltest.Reply) *modeltest.Server {
	server := modeltest.New(t, script...)
	config := server.Config("openai")
	t.Setenv("KEYPLAN_MODEL_URL", config.URL)
	t.Setenv("KEYPLAN_MODEL", config.Model)
	t.Setenv("KEYPLAN_MODEL_KEY", config.Key)
	return server
}
