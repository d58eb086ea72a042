package pane

import (
	"net/url"
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"github.com/adrg/xdg"

	"keyplan/internal/texts"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// TypedPath reads a path as people paste it: in quotes, from ~, or as a file URL.
func TypedPath(text string) string {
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

// FileNameOf makes a file's name from a key or a connection's name.
func FileNameOf(name, extension string) string {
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

// BrowseButton fills a box with the file that the user picks.
func (e *Env) BrowseButton(box *kit.Entry) *kit.Button {
	return kit.NewButton("Browse…", theme.FolderOpenIcon(), func() {
		if path := TypedPath(box.Text); filepath.IsAbs(path) {
			e.Folder.last = filepath.Dir(path)
		}
		e.AskOpenPath("Choose a file", "Choose", nil, func(dialog *kit.Dialog, path string) {
			dialog.Close()
			box.With(path)
		})
	})
}

// AskOpenPath asks for a file that exists. extra may be nil. use closes the dialog or reports in it.
func (e *Env) AskOpenPath(title, verb string, extra fyne.CanvasObject, use func(dialog *kit.Dialog, path string)) {
	dialog := &kit.Dialog{Title: title, Width: 46}
	box := e.newPathBox(dialog, "", false, func(path string) { use(dialog, path) })
	dialog.Body, dialog.Buttons = kit.Frame(nil, box.root, extra), []*kit.Button{kit.NewPrimary(verb, nil, box.accept)}
	e.Dialogs.Show(dialog)
}

// Save is a request for a file to write.
type Save struct {
	Title, About string
	// Suggested is a path, or a name for the folder that was chosen last.
	Suggested string
	// Work writes the file. It returns a sentence on what it did, which the path will end.
	Work func(job *jobs.Job, path string) (string, error)
	// Open is set for a new database, and opens it once it is made. Its name gets the
	// suggested extension if it has none.
	Open func(path, summary string)
}

// AskSavePath asks where to save, and saves.
func (e *Env) AskSavePath(request Save) {
	slot := new(jobs.Slot)
	dialog := &kit.Dialog{Title: request.Title, Width: 46, OnDismiss: slot.Stop}
	box := e.newPathBox(dialog, request.Suggested, true, func(path string) {
		if slot.Busy() {
			return
		}
		if request.Open != nil && filepath.Ext(path) == "" {
			path += filepath.Ext(request.Suggested)
		}
		work := func(job *jobs.Job) (string, error) { return request.Work(job, path) }
		jobs.Start(e.Jobs, slot, "Saving", work, func(summary string, err error) {
			if err != nil {
				e.Fail(dialog, err)
				return
			}
			dialog.Close()
			summary += " " + texts.Name(path)
			if request.Open != nil {
				request.Open(path, summary)
			} else {
				e.Say(summary)
			}
		})
	})
	dialog.Body = kit.Frame(kit.Note(request.About), box.root, nil)
	dialog.Buttons = []*kit.Button{kit.NewPrimary("Save", nil, box.accept)}
	e.Dialogs.Show(dialog)
	box.entry.SelectAll()
}
