package redis

import (
	"context"
	"slices"
	"sync"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
)

// search scans one master after another, a page of matches at a time.
type search struct {
	p       *provider
	options []string
	layout  link.Layout

	// mu lets a search be released while a stopped page is still ending.
	mu sync.Mutex
	// nodes are the masters not yet begun.
	nodes  []string
	cursor *cursor
	seen   nameSet
	found  []string
}

func (p *provider) Search(ctx context.Context, filter providers.KeyFilter) (*providers.Result, error) {
	layout, err := p.currentLayout(ctx)
	if err != nil {
		return nil, err
	}
	s := &search{p: p, layout: layout, nodes: p.link.Masters()}
	if filter.Pattern {
		s.options = []string{"MATCH", filter.Text}
	} else if filter.Text != "" {
		s.options = []string{"MATCH", "*" + inventory.EscapeGlob(filter.Text) + "*"}
	}
	if filter.Type != "" {
		s.options = append(s.options, "TYPE", link.TypeName(filter.Type))
	}
	return s.page(ctx)
}

func (s *search) ended() bool { return len(s.nodes) == 0 && (s.cursor == nil || s.cursor.done) }

func (s *search) page(ctx context.Context) (*providers.Result, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for !s.ended() && len(s.found) < providers.PageRows {
		if err := s.advance(ctx); err != nil {
			s.abandon()
			return nil, err
		}
	}
	names := s.found[:min(len(s.found), providers.PageRows)]
	s.found = s.found[len(names):]
	slices.Sort(names)
	result := &providers.Result{Columns: []string{"key"}, Keyed: true}
	for _, name := range names {
		result.Rows = append(result.Rows, []providers.Cell{providers.Text(name)})
	}
	if !s.ended() || len(s.found) > 0 {
		result.Next, result.Release = s.page, s.release
	} else if err := s.p.link.CheckSteady(ctx, s.layout); err != nil {
		result.Notes = []string{err.Error()}
	}
	return result, nil
}

func (s *search) advance(ctx context.Context) error {
	if s.cursor == nil || s.cursor.done {
		next, err := s.p.openCursor(ctx, s.nodes[0], s.options...)
		if err != nil {
			return err
		}
		s.cursor, s.nodes = next, s.nodes[1:]
	}
	names, err := s.cursor.nextPaced(ctx)
	for _, name := range names {
		if s.seen.add(name) {
			s.found = append(s.found, name)
		}
	}
	if s.cursor.done {
		s.cursor.conn.Release()
	}
	return err
}

func (s *search) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.abandon()
}

// abandon makes any further page fail, so that the search never looks finished.
func (s *search) abandon() {
	if s.cursor != nil && !s.cursor.done {
		s.cursor.conn.Close()
	}
}
