package viewer

import (
	"maps"

	"fyne.io/fyne/v2"

	"keyplan/explorer/view"
	"keyplan/providers"
	"keyplan/ui/kit"
)

func (v *Value) toggleFold(row int) {
	document := v.Text.document
	if row < 0 || document.Member == nil || !document.Member(row).Opens {
		return
	}
	fold := document.Member(row).Fold
	folds := view.Folds{fold: true}
	maps.Copy(folds, v.Text.folds)
	if v.Text.folds[fold] {
		delete(folds, fold)
	}
	v.layOut(folds, false)
}

// menu offers what can be done with the member on a line of JSON.
func (v *Value) menu(row int, copying func(...providers.Cell)) []*fyne.MenuItem {
	if v.Text.document.Member == nil {
		return nil
	}
	v.Text.mark(row)
	member := v.Text.document.Member(row)
	items := []*fyne.MenuItem{
		fyne.NewMenuItem("Copy Path", func() { kit.Copy(member.Path()) }),
		fyne.NewMenuItem("Copy Member", func() { copying(v.cell); kit.Copy(member.Value()) }),
	}
	if v.OnColumn != nil && member.Fold > 0 {
		items = append(items, fyne.NewMenuItem("Make Column", func() { v.OnColumn(member.Path()) }))
	}
	return append(items, fyne.NewMenuItemSeparator(),
		fyne.NewMenuItem("Fold All", func() { v.layOut(v.content().AllFolds(), true) }),
		fyne.NewMenuItem("Unfold All", func() { v.layOut(nil, false) }))
}
