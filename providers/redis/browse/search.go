package browse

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
	browser *Browser
	options []string
	layout  link.Layout

	// mu lets a search be released while a stopped page is still ending.
	mu sync.Mutex
	// nodes are the masters not yet begun.
	nodes  []string
	cursor *cursor
	seen   NameSet
	found  []string
}

// Search implements [providers.KeyStore].
func (b *Browser) Search(ctx context.Context, filter providers.KeyFilter) (*providers.Result, error) {
	if !b.link.Has("SCAN") {
		return b.lookUp(ctx, filter)
	}
	layout, err := b.currentLayout(ctx)
	if err != nil {
		return nil, err
	}
	s := &search{browser: b, layout: layout, nodes: b.link.Masters()}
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

// lookUp finds the one key that is named by the filter's whole text.
func (b *Browser) lookUp(ctx context.Context, filter providers.KeyFilter) (*providers.Result, error) {
	infos, err := b.Describe(ctx, []string{filter.Text})
	if err != nil {
		return nil, err
	}
	result := &providers.Result{Columns: []string{"key"}, Keyed: true, Notes: []string{noScan}}
	if infos[0].Exists && (filter.Type == "" || filter.Type == infos[0].Type) {
		result.Rows = [][]providers.Cell{{providers.Text(filter.Text)}}
	}
	return result, nil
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
	} else if err := s.browser.link.CheckSteady(ctx, s.layout); err != nil {
		result.Notes = []string{err.Error()}
	}
	return result, nil
}

func (s *search) advance(ctx context.Context) error {
	if s.cursor == nil || s.cursor.done {
		next, err := s.browser.openCursor(ctx, s.nodes[0], s.browser.link.DB(), s.options...)
		if err != nil {
			return err
		}
		s.cursor, s.nodes = next, s.nodes[1:]
	}
	names, err := s.cursor.nextPaced(ctx)
	for _, name := range names {
		if s.seen.Add(name) {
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
