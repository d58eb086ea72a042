package planview

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// assistant helps to type an objective: it completes names, and offers examples while there is none.
type assistant struct {
	view *View
	// root is the box, with the offer at its far end.
	root  *fyne.Container
	offer *kit.Drawing
	// completion is what Tab would insert. While Tab goes round, next is the candidate to come.
	completion providers.Completion
	next       int
	inserting  bool

	examples   []string
	list       *fyne.Container
	suggesting jobs.Slot
}

func newAssistant(v *View) *assistant {
	a := &assistant{view: v, list: kit.Column()}
	a.offer = kit.NewDrawing(func() fyne.Size { return fyne.Size{} }, a.paint)
	a.root = container.NewStack(v.Objective, a.offer)
	v.Objective.OnChanged, v.Objective.OnKey = a.changed, a.typedKey
	v.Objective.WantsTab = func() bool { return len(a.completion.Candidates) > 0 }
	return a
}

func (a *assistant) paint(p *kit.Painter) {
	box, offer := a.view.Objective, ""
	room := p.Size.Width - kit.Body.Width(box.Text) - 4*kit.Em()
	if candidates := a.completion.Candidates; len(candidates) > 0 {
		offer = "Tab: " + texts.Escape(strings.Join(append(candidates[a.next:len(candidates):len(candidates)],
			candidates[:a.next]...), "   "))
	} else if box.Text == "" && len(a.examples) > 0 {
		offer, room = "Down for examples", room-kit.Body.Width(box.PlaceHolder)
	}
	if room > 8*kit.Em() {
		offer = kit.Caption.Fit(offer, min(room, 26*kit.Em()))
		p.TextBefore(p.Size.Width-10, 0, p.Size.Height, offer, kit.Caption, kit.Muted)
	}
}

func (a *assistant) changed(text string) {
	if !a.inserting {
		a.completion, a.next = a.view.env.Conn.CompleteObjective(text), 0
	}
	a.offer.Refresh()
}

func (a *assistant) dismiss() {
	a.completion = providers.Completion{}
	a.offer.Refresh()
}

func (a *assistant) typedKey(event *fyne.KeyEvent) bool {
	box, candidates := a.view.Objective, a.completion.Candidates
	switch {
	case event.Name == fyne.KeyTab && len(candidates) > 0:
		text := box.Text[:a.completion.From] + candidates[a.next]
		a.next, a.inserting = (a.next+1)%len(candidates), true
		box.With(text)
		a.inserting = false
		if len(candidates) == 1 {
			a.dismiss()
		}
	case event.Name == fyne.KeyDown && box.Text == "":
		var items []*fyne.MenuItem
		for _, example := range a.examples {
			items = append(items, fyne.NewMenuItem(texts.Escape(example), func() { a.try(example) }))
		}
		kit.DropDown(box, items)
	default:
		return false
	}
	return true
}

func (a *assistant) try(example string) {
	a.view.env.Focus(a.view.Objective)
	a.view.Objective.With(example)
	a.view.submit()
}

// suggest asks for examples, until the database has given some.
func (a *assistant) suggest() {
	env := a.view.env
	if len(a.examples) > 0 || env.Conn.Inventory() == nil {
		return
	}
	find := func(job *jobs.Job) ([]string, error) { return env.Conn.SuggestObjectives(job), nil }
	jobs.Start(env.Jobs, &a.suggesting, "", find, func(examples []string, _ error) {
		a.examples = examples
		for _, example := range examples {
			card := kit.NewCard(example, kit.NewLine(example, kit.Body, kit.Accent), func() { a.try(example) })
			a.list.Add(kit.Pad(3, 6, card.Container))
		}
		a.offer.Refresh()
		a.view.Welcome.Refresh()
	})
}
