package ui

import (
	"cmp"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"keyplan/explorer"
	"keyplan/internal/workbench"
	"keyplan/ui/kit"
)

// statusBar says what happened last or what is running, and whether writes can happen.
type statusBar struct {
	app           *App
	root          *fyne.Container
	row           *fyne.Container
	message, mode *kit.Line
	version       *kit.Line
	stop, undo    *kit.Button
	// startMessage is the message while the start page shows.
	startMessage string
}

func newStatusBar(a *App) *statusBar {
	s := &statusBar{
		app: a, message: kit.NewLine("", kit.Body, kit.Muted), mode: kit.NewWord("", kit.Bold, kit.Muted), version: kit.NewWord("", kit.Body, kit.Muted),
		stop: kit.Hidden(kit.NewButton("Stop (Esc)", theme.MediaStopIcon(), a.stop)),
		undo: kit.Hidden(kit.NewQuiet("Undo write", theme.ContentUndoIcon(), func() { a.current.undo() })),
	}
	s.row = container.NewHBox(s.stop, s.undo, s.version, s.mode)
	s.root = kit.Fill(kit.Surface, 0, kit.Pad(1, 6, kit.Sized(0, 2.4, container.NewBorder(nil, nil, nil, s.row, s.message))))
	return s
}

func (s *statusBar) refresh() {
	t := s.app.current
	message, version, mode, ink := s.startMessage, "", "", kit.Muted
	label, done, total := s.app.jobs.Progress()
	if t != nil {
		message, version, mode = t.message, t.conn.Status(workbench.Shared).Version, "writable"
		if marks := t.conn.Target.Marks(); len(marks) > 0 {
			mode, ink = strings.Join(marks, ", "), inkOfMarks(t.conn.Target.Profile)
		}
		if t.conn.Status(workbench.Shared).Locked && !t.conn.Target.Config.ReadOnly {
			mode, ink = strings.TrimPrefix(mode+", locked", "writable, "), kit.Amber
		}
		if t.unreachable {
			version = "not reachable"
		}
		if label == "" {
			label, done, total = t.jobs.Progress()
		}
	}
	progress := label
	switch {
	case label == "":
	case total > 0:
		progress += "… " + explorer.Number(done) + " of " + explorer.Number(total)
	case done > 0:
		progress += "… " + explorer.Number(done)
	default:
		progress += "…"
	}
	s.message.Set(cmp.Or(progress, message))
	s.version.Set(version)
	s.mode.SetInked(mode, ink)
	kit.SetVisible(s.stop, label != "")
	kit.SetVisible(s.undo, t != nil && t.conn.Undoable() != "")
	kit.Relayout(s.row)
}
