package ui

import (
	"slices"
	"strconv"

	"keyplan/internal/workbench"
	"keyplan/ui/editor"
	"keyplan/ui/pane"
	"keyplan/ui/results"
)

// The pages of keys, tables and results.

// previewPage returns the page that a document takes without being kept: the present preview, or a new one.
func (t *tab) previewPage(id string, document *workbench.Document) *page {
	var preview *page
	if at := slices.IndexFunc(t.pages.all, func(p *page) bool { return p.preview && p.view != nil }); at >= 0 {
		preview = t.pages.all[at]
	} else {
		preview = &page{preview: true}
		view := results.New(t, t.env, func() { t.pages.keep(preview) })
		preview.view, preview.root, preview.subject, preview.focus = view, view.Root, view.Subject, view.Focus
		preview.enter, preview.leave, preview.close, preview.reload = view.Enter, view.Leave, view.Close, view.Refresh
		t.pages.add(preview)
	}
	preview.id, preview.title = id, results.NameOf(document)
	return preview
}

// idOf is the id of the page of a document that can be opened again.
func idOf(document *workbench.Document) string {
	switch {
	case document.Value != nil:
		return "key " + document.Value.Name
	case document.Table != nil:
		return "table " + document.Table.Name + " " + document.Table.Pattern
	}
	return "rows " + document.Title
}

// Open shows a document in its tab, or else in the preview.
func (t *tab) Open(document *workbench.Document) {
	id := idOf(document)
	if document.Value != nil {
		t.sidebar.FollowKey(document.Value.Name)
	}
	if !t.wrote {
		t.message = "" // it was about what is no longer in view
	}
	t.plan.Fold()
	shown := t.pages.find(id)
	if shown == nil {
		shown = t.previewPage(id, document)
		shown.view.Open(document)
	} else {
		shown.view.Reload()
	}
	t.pages.show(shown)
}

// ShowResult shows a document that is loaded in the preview.
func (t *tab) ShowResult(document *workbench.Document, failure error, findings ...editor.Finding) {
	t.results++
	shown := t.previewPage("result "+strconv.Itoa(t.results), document)
	shown.view.Show(document, failure, findings...)
	if failure == nil {
		t.Answered()
	}
	t.pages.show(shown)
}

// Keep makes the tab in front stay.
func (t *tab) Keep() { t.pages.keep(t.pages.front()) }

// FocusResult keeps the tab in front, and gives it the keyboard.
func (t *tab) FocusResult() {
	t.Keep()
	t.focusPage()
}

func (t *tab) focusPage() {
	if front := t.pages.front(); front != nil {
		call(front.focus)
	}
}

// focusFilter goes to the filter of the rows that have the keyboard, or else to the explorer's.
func (t *tab) focusFilter() {
	if front := t.pages.front(); front != nil && front.view != nil && front.view.HasKeyboard() {
		front.view.Find()
	} else {
		t.sidebar.FocusFilter()
	}
}

func (t *tab) EditStatement(statement string) { t.plan.Edit(statement) }

// Reload reads the open documents again. One that is out of view waits until it is seen.
func (t *tab) Reload() {
	for _, each := range t.pages.all {
		if each.view != nil {
			each.view.Reload()
		}
	}
	if slices.Contains(t.pages.entered, t.pages.find(historyPage)) {
		t.history.Reload()
	}
}

// Activate edits an element of an open key, or opens the key that a row names. The row's own tab stays.
func (t *tab) Activate(selected pane.Subject) {
	if selected.Key != nil {
		t.Keep()
	}
	t.edit.Activate(selected)
}
