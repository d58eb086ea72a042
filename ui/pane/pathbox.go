package pane

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"github.com/adrg/xdg"

	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// pathBox is a box for a path, above what its folder holds. Fyne's own dialogs are
// of no use here: one empties the chosen file before anything can be checked, and
// both open the files that they list, which drops the locks of an open SQLite database.
type pathBox struct {
	root  fyne.CanvasObject
	entry *kit.Entry
	rows  *kit.Rows
	where *kit.Line

	group *jobs.Group
	slot  jobs.Slot
	// home is the folder that a name alone is in.
	home string
	// keepsName says that the box names a new file, which going to another folder takes along.
	keepsName bool
	dialog    *kit.Dialog
	submit    func(path string)
	shown     []pathEntry
}

type pathEntry struct {
	name, path string
	isFolder   bool
}

// newPathBox returns a box for a dialog. suggested may be a name alone, or "".
func (e *Env) newPathBox(dialog *kit.Dialog, suggested string, keepsName bool, submit func(path string)) *pathBox {
	folder, name := filepath.Split(suggested)
	b := &pathBox{
		entry: kit.NewEntry("Type or paste a path").With(name), where: kit.NewName("", kit.Caption, kit.Muted),
		group: e.Jobs, home: filepath.Clean(cmp.Or(folder, e.Folder.path())), keepsName: keepsName, dialog: dialog,
	}
	b.submit = func(path string) {
		e.Folder.last = filepath.Dir(path)
		submit(path)
	}
	dialog.Focus = b.entry
	b.rows = kit.NewRows(func(p *kit.Painter, row int, _, y, height float32) {
		name, ink := texts.Escape(b.shown[row].name), kit.Ink
		if b.shown[row].isFolder {
			name, ink = name+string(filepath.Separator), kit.Accent
		}
		p.Text(8, y, height, kit.Mono.FitMiddle(name, p.Size.Width-16), kit.Mono, ink)
	})
	b.rows.OnActivate = func(row int) { b.choose(b.shown[row], true) }
	b.entry.OnChanged = func(string) { b.list(); dialog.Edited() }
	b.entry.OnKey = b.typedKey
	b.entry.WantsTab = func() bool { return !keepsName && len(b.shown) > 0 && b.shown[0].name != ".." }
	b.root = kit.Frame(kit.Column(kit.Pad(4, 4, b.entry), b.where), kit.Sized(0, 16, kit.Card(b.rows)), nil)
	b.list()
	return b
}

// Folder is where the window's path boxes start.
type Folder struct {
	// Recent returns the targets that were opened lately, the latest first.
	Recent func() []string
	last   string
}

// path is the folder that was chosen last. At first it is where the program was
// started, or if that is where a desktop starts everything, that of the latest file.
func (f *Folder) path() string {
	if f.last != "" {
		return f.last
	}
	if working, err := os.Getwd(); err == nil && working != xdg.Home && working != filepath.Dir(working) {
		return working
	}
	for _, recent := range f.Recent() {
		if filepath.IsAbs(recent) {
			return filepath.Dir(recent)
		}
	}
	return xdg.Home
}

// path is what the box names. A name alone is in the folder that is listed.
func (b *pathBox) path() string {
	path := TypedPath(b.entry.Text)
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return strings.TrimSuffix(b.home, string(filepath.Separator)) + string(filepath.Separator) + path
}

func (b *pathBox) typedKey(event *fyne.KeyEvent) bool {
	switch event.Name {
	case fyne.KeyUp, fyne.KeyDown, fyne.KeyPageUp, fyne.KeyPageDown:
		b.rows.TypedKey(event)
	case fyne.KeyTab:
		b.complete()
	case fyne.KeyReturn, fyne.KeyEnter:
		b.accept()
	default:
		return false
	}
	return true
}

// complete takes the selected row or the only one, or else as much as all rows share.
func (b *pathBox) complete() {
	if at := b.rows.Selected(); at >= 0 || len(b.shown) == 1 {
		b.choose(b.shown[max(0, at)], false)
		return
	}
	shared := b.shown[0].name
	for _, entry := range b.shown {
		for !strings.HasPrefix(entry.name, shared) {
			shared = texts.Head(shared, len(shared)-1)
		}
	}
	if folder, start := filepath.Split(b.entry.Text); len(shared) > len(start) {
		b.entry.With(folder + shared)
	} else {
		b.rows.Select(0)
	}
}

// accept takes the selected row, or else what was typed.
func (b *pathBox) accept() {
	path := b.path()
	switch info, err := os.Stat(path); {
	case b.rows.Selected() >= 0:
		b.choose(b.shown[b.rows.Selected()], true)
	case path == "":
	case err == nil && info.IsDir():
		b.entry.With("")
		b.choose(pathEntry{path: path, isFolder: true}, false)
	case errors.Is(err, fs.ErrNotExist) && !b.keepsName:
		b.dialog.Fail("There is no file " + texts.Name(path) + ".")
	default:
		b.submit(path)
	}
}

// choose goes into a folder, or names a file. With final, it also submits that file.
func (b *pathBox) choose(entry pathEntry, final bool) {
	folder, name := filepath.Split(entry.path)
	if entry.isFolder {
		folder, name = entry.path, ""
		if b.keepsName {
			_, name = filepath.Split(b.path())
		}
	}
	b.home = filepath.Clean(folder)
	b.entry.With(name)
	b.list()
	kit.Focus(b.entry)
	if final && !entry.isFolder {
		b.submit(entry.path)
	}
}

func (b *pathBox) list() {
	folder, start := filepath.Split(b.path())
	folder = filepath.Clean(cmp.Or(folder, b.home))
	if b.keepsName {
		start = ""
	}
	b.rows.Update(len(b.shown), -1, 0) // Enter must not take a row of the listing before
	work := func(*jobs.Job) ([]pathEntry, error) { return listFolder(folder, start) }
	jobs.Start(b.group, &b.slot, "", work, func(entries []pathEntry, err error) {
		b.where.Set("In " + folder)
		if err != nil {
			b.where.Set(workbench.Message(err))
		}
		b.shown = entries
		b.rows.Reset(len(entries), -1)
	})
}

// listFolder returns the names with a given start, in any letter case: folders
// first, and hidden names only if the start asks for them. It opens no file.
func listFolder(folder, start string) ([]pathEntry, error) {
	found, err := os.ReadDir(folder)
	var folders, files []pathEntry
	if parent := filepath.Dir(folder); start == "" && parent != folder {
		folders = append(folders, pathEntry{"..", parent, true})
	}
	start = strings.ToLower(start)
	for _, item := range found {
		name := item.Name()
		if !strings.HasPrefix(strings.ToLower(name), start) || (start == "" && name[0] == '.') {
			continue
		}
		entry := pathEntry{name, filepath.Join(folder, name), item.IsDir()}
		if item.Type()&os.ModeSymlink != 0 {
			info, err := os.Stat(entry.path)
			entry.isFolder = err == nil && info.IsDir()
		}
		if entry.isFolder {
			folders = append(folders, entry)
		} else {
			files = append(files, entry)
		}
	}
	return slices.Concat(folders, files), err
}
