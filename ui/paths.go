package ui

import (
	"net/url"
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"github.com/adrg/xdg"

	"keyplan/internal/desktop"
	"keyplan/internal/texts"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// typedPath reads a path as people paste it: in quotes, from ~, or as a file URL.
func typedPath(text string) string {
	text = strings.TrimSpace(text)
	if len(text) > 1 && text[0] == text[len(text)-1] && (text[0] == '"' || text[0] == '\'') {
		text = text[1 : len(text)-1]
	}
	if rest, ok := strings.CutPrefix(filepath.ToSlash(text), "~/"); ok {
		return xdg.Home + filepath.FromSlash("/"+rest)
	}
	if parsed, err := url.Parse(text); err == nil && parsed.Scheme == "file" {
		if drive := strings.TrimPrefix(parsed.Path, "/"); filepath.IsAbs(drive) {
			parsed.Path = drive // file:///C:/data on Windows
		}
		return filepath.FromSlash(parsed.Path)
	}
	return text
}

// fileNameOf makes a file's name from a key or a connection's name.
func fileNameOf(name, extension string) string {
	name = strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`/\:*?"<>|.`+"\ufffd", r) {
			return '-'
		}
		return r
	}, texts.Head(name, 80))
	if name = strings.Trim(name, "- "); name == "" {
		name = "keyplan"
	}
	return name + extension
}

// browseButton fills a box with the file that the user picks.
func (a *App) browseButton(box *kit.Entry) *kit.Button {
	return kit.NewButton("Browse…", theme.FolderOpenIcon(), func() {
		if path := typedPath(box.Text); filepath.IsAbs(path) {
			a.lastFolder = filepath.Dir(path)
		}
		a.askOpenPath("Choose a file", "Choose", nil, func(dialog *kit.Dialog, path string) {
			dialog.Close()
			box.With(path)
		})
	})
}

// askOpenPath asks for a file that exists. extra may be nil. use closes the dialog or reports in it.
func (a *App) askOpenPath(title, verb string, extra fyne.CanvasObject, use func(dialog *kit.Dialog, path string)) {
	dialog := &kit.Dialog{Title: title, Width: 46}
	box := a.newPathBox(dialog, "", false, func(path string) { use(dialog, path) })
	dialog.Body, dialog.Buttons = kit.Frame(nil, box.root, extra), []*kit.Button{kit.NewPrimary(verb, nil, box.accept)}
	a.dialogs.Show(dialog)
}

// saving is a request for a file to write.
type saving struct {
	title, about string
	// suggested is a path, or a name for the folder that was chosen last.
	suggested string
	group     *jobs.Group
	// opens says that the file is a new database, to be opened once it is made. It gets
	// the suggested extension if it has none, and never replaces a file.
	opens bool
	// work writes the file and returns a sentence on what it did.
	work func(job *jobs.Job, path string) (string, error)
}

// askSavePath asks where to save, and saves.
func (a *App) askSavePath(request saving) {
	slot := new(jobs.Slot)
	dialog := &kit.Dialog{Title: request.title, Width: 46, OnDismiss: slot.Stop}
	save := func(path string) {
		jobs.Start(request.group, slot, "Saving", func(job *jobs.Job) (string, error) { return request.work(job, path) }, func(summary string, err error) {
			if err != nil {
				a.failIn(dialog, err)
				return
			}
			dialog.Close()
			say := func() { a.say(summary + " " + texts.Name(path)) }
			if request.opens {
				a.openAll(desktop.Request{Targets: []string{path}}, say)
			} else {
				say()
			}
		})
	}
	box := a.newPathBox(dialog, request.suggested, true, func(path string) {
		switch {
		case slot.Busy():
		case request.opens && filepath.Ext(path) == "":
			save(path + filepath.Ext(request.suggested))
		default:
			save(path)
		}
	})
	dialog.Body, dialog.Buttons = kit.Frame(note(request.about), box.root, nil), []*kit.Button{kit.NewPrimary("Save", nil, box.accept)}
	a.dialogs.Show(dialog)
	box.entry.SelectAll()
}
