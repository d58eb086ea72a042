package ui

import "keyplan/internal/workbench"

// maxVisits bounds how far Back goes.
const maxVisits = 200

// trail is the pages that were seen, oldest first, for Back and Forward.
type trail struct {
	visits []visit
	at     int
}

type visit struct {
	id string
	// document, if set, opens the page again once it is gone. It holds no rows.
	document *workbench.Document
}

func (t *trail) visit(seen *page) {
	if len(t.visits) > 0 && t.visits[t.at].id == seen.id {
		return
	}
	next := visit{id: seen.id}
	if seen.view != nil {
		next.document = seen.view.Bookmark()
	}
	t.visits = append(t.visits[max(0, t.at+2-maxVisits):min(t.at+1, len(t.visits))], next)
	t.at = len(t.visits) - 1
}

// reachable returns the nearest visit in a direction that can be shown again, or -1.
func (p *pages) reachable(step int) int {
	for at := p.trail.at + step; at >= 0 && at < len(p.trail.visits); at += step {
		if visit := p.trail.visits[at]; visit.document != nil || p.find(visit.id) != nil {
			return at
		}
	}
	return -1
}

// step goes back with -1 and forward with +1.
func (p *pages) step(step int) {
	at := p.reachable(step)
	if at < 0 {
		return
	}
	p.trail.at = at
	visit := p.trail.visits[at]
	if found := p.find(visit.id); found != nil {
		p.choose(found)
		return
	}
	p.trail.visits[at].id = idOf(visit.document) // a result gets a new one
	p.tab.Open(visit.document)
}
