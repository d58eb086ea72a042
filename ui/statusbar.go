package ui

import (
	"cmp"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// statusBar says what happened last or what is running, and whether writes can happen.
type statusBar struct {
	app           *App
	root          *fyne.Container
	row, said     *fyne.Container
	message, mode *kit.Line
	version       *kit.Line
	stop, undo    *kit.Button
	// startMessage is the message while the start page shows.
	startMessage string
}

func newStatusBar(a *App) *statusBar {
	s := &statusBar{
		app: a, message: kit.NewLine("", kit.Body, kit.Muted),
		mode: kit.NewWord("", kit.Bold, kit.Muted), version: kit.NewWord("", kit.Body, kit.Muted),
		stop: kit.Hidden(kit.NewButton("Stop (Esc)", theme.MediaStopIcon(), a.stop)),
		undo: kit.Hidden(kit.NewQuiet("Undo write", theme.ContentUndoIcon(), func() { a.current.edit.Undo() })),
	}
	s.row = container.NewHBox(s.stop, s.version, s.mode)
	s.said = container.New(s, s.message, s.undo)
	line := kit.Across(nil, s.said, s.row)
	s.root = kit.Fill(kit.Surface, 0, kit.Pad(1, 6, kit.Sized(0, 2.4, line)))
	return s
}

func (s *statusBar) refresh() {
	t, progress := s.app.current, progressOf(s.app.jobs)
	version, mode, ink := "", "", kit.Muted
	if t != nil {
		progress, version = cmp.Or(progress, progressOf(t.env.Jobs)), t.env.Conn.Status(workbench.Shared).Version
		if t.sidebar.Unreachable() {
			version = "not reachable"
		}
		mode, ink = modeOf(t.env.Conn)
	}
	s.message.Set(cmp.Or(progress, *s.app.message()))
	s.version.Set(version)
	s.mode.SetInked(mode, ink)
	kit.SetVisible(s.stop, progress != "")
	s.undo.Tip = ""
	if t != nil && progress == "" {
		s.undo.Tip = texts.Escape(t.edit.Undoable())
	}
	kit.SetVisible(s.undo, s.undo.Tip != "")
	kit.Relayout(s.row)
	kit.Relayout(s.said)
}

// Layout implements [fyne.Layout]. Undo follows the message that tells of its write, and then moves to the far end.
func (s *statusBar) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	var button float32
	if s.undo.Visible() {
		button = s.undo.MinSize().Width
	}
	width := size.Width - button
	if t := s.app.current; t != nil && t.wrote {
		width = min(width, kit.Body.Width(s.message.Text())+1.5*kit.Em())
	}
	s.message.Resize(fyne.NewSize(width, size.Height))
	s.undo.Move(fyne.NewPos(width, 0))
	s.undo.Resize(fyne.NewSize(button, size.Height))
}

// MinSize implements [fyne.Layout].
func (s *statusBar) MinSize([]fyne.CanvasObject) fyne.Size { return s.undo.MinSize() }

func modeOf(conn *workbench.Connection) (string, fyne.ThemeColorName) {
	mode, marks := strings.Join(conn.Mode(), ", "), conn.Marks()
	switch {
	case mode == "":
		return "writable", kit.Muted
	case marks.Production || marks.ReadOnly:
		return mode, inkOfMarks(marks.Production)
	}
	return mode, kit.Amber
}

// progressOf describes what a group is busy with, or is "".
func progressOf(group *jobs.Group) string {
	switch label, done, total := group.Progress(); {
	case label == "":
		return ""
	case total > 0:
		return label + "… " + explorer.Number(done) + " of " + explorer.Number(total)
	case done > 0:
		return label + "… " + explorer.Number(done)
	default:
		return label + "…"
	}
}
