// Keyplan is a desktop app, with a command line, for looking into Redis and
// .libredb files and changing them through a confirmation gate.
package main

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"

	"keyplan/assets"
	"keyplan/internal/cli"
	"keyplan/internal/desktop"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/duckdb"
	"keyplan/providers/libredb"
	"keyplan/providers/mongodb"
	"keyplan/providers/postgres"
	"keyplan/providers/rdb"
	"keyplan/providers/redis"
	"keyplan/providers/sqlite"
	"keyplan/ui"
)

// version is also in FyneApp.toml, from which the packages take it.
const version = "0.3.0"

var engines = []*providers.Engine{
	libredb.Engine,
	redis.Engine,
	rdb.Engine,
	sqlite.Engine,
	postgres.Engine,
	duckdb.Engine,
	mongodb.Engine,
}

func main() {
	desktop.UseConsole()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl+C ends the program at once

	bench := sync.OnceValue(func() *workbench.Workbench {
		sample := workbench.Sample{FileName: assets.SampleName, Content: assets.Sample}
		return workbench.New(workbench.Options{Engines: engines, Sample: sample})
	})
	os.Exit(cli.Run(ctx, cli.Env{
		Version:   version,
		Workbench: bench,
		Window: func(targets []string, readOnly bool) error {
			return ui.Run(newApp, bench(), desktop.Request{Targets: targets, ReadOnly: readOnly})
		},
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		Terminal: cli.StdTerminal(),
	}, os.Args[1:]))
}

func newApp() fyne.App {
	app.SetMetadata(fyne.AppMetadata{
		ID: "app.keyplan.Keyplan", Name: "Keyplan", Version: version, Release: true,
		Icon: fyne.NewStaticResource("keyplan.png", assets.Icon), Migrations: map[string]bool{"fyneDo": true},
	})
	made := app.New()
	// Fyne's hook for saving preferences, of which Keyplan has none, races with the end
	// of its loop, and then the program never exits.
	if lifecycle, ok := made.Lifecycle().(interface{ SetOnStoppedHookExecuted(func()) }); ok {
		lifecycle.SetOnStoppedHookExecuted(nil)
	}
	return made
}
