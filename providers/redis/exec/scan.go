package exec

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"strconv"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/redis/command"
	"keyplan/providers/redis/link"
)

func isScan(call *command.Call) bool {
	return call.WellFormed() && slices.Contains([]string{"SCAN", "HSCAN", "SSCAN", "ZSCAN"}, call.Name)
}

func cursorAt(call *command.Call) int { return 1 + len(call.Keys) }

// scanOption returns the position of an option of a scan, or 0. A pattern that
// spells an option is not taken for it.
func scanOption(call *command.Call, name string) (found int) {
	for at := cursorAt(call) + 1; at < len(call.Args); at++ {
		option := call.Option(at)
		if option == name {
			found = at
		}
		if option == "MATCH" || option == "COUNT" || option == "TYPE" {
			at++
		}
	}
	return found
}

// scanner follows a cursor. Later pages come on pooled connections, so they stay
// in the scan's database whatever its console does meanwhile.
type scanner struct {
	link    *link.Link
	db      int
	call    *command.Call
	options providers.RunOptions
	// nodes are the masters still to be scanned, the current one first.
	nodes  []string
	layout link.Layout
	cursor string
	// count is the least COUNT of the next page.
	count int
	// issuer is the connection that gave the cursor. Once it has ended, the server may
	// have restarted or failed over, and the cursor would then skip keys.
	issuer *link.Conn
	// restarted means that the scan has gone back to its start for that reason.
	restarted bool
	// cut is the note on a page that was cut, which holds for the result from then on.
	cut string
	// seen holds 128-bit hashes, which take less memory than the names.
	seen  map[[2]uint64]struct{}
	seeds [2]maphash.Seed
}

func (s *session) scanner(call *command.Call, options providers.RunOptions) *scanner {
	c := &scanner{link: s.link, db: s.db, call: call, options: options, count: providers.PageRows,
		nodes: []string{s.nodeOf(call)},
		seen:  map[[2]uint64]struct{}{}, seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}}
	if call.Name == "SCAN" {
		c.nodes, c.layout = s.link.Masters(), s.link.Layout()
	}
	return c
}

// scan sends the statement as it was typed, and offers what follows as Next. A SCAN that has found
// nothing goes on, since an empty page would read as "no such keys".
func (s *session) scan(
	ctx context.Context, call *command.Call, options providers.RunOptions,
) (*providers.Result, error) {
	c := s.scanner(call, options)
	if len(c.nodes) > 1 && call.Args[1] != "0" {
		return nil, providers.Errorf(providers.CodeUnsupported, "On a cluster each master has its own cursor. Start with SCAN 0 and ask for the next page.")
	}
	reply, err := s.send(ctx, c.nodes[0], capped(call.Args, options))
	if err != nil {
		return nil, err
	}
	c.issuer = s.conns[c.nodes[0]]
	page, err := c.page(ctx, reply)
	if err == nil && call.Name == "SCAN" && len(page.Rows) == 0 && page.Next != nil {
		return c.next(ctx)
	}
	return page, err
}

// next goes on until it has a row or reaches the end.
func (c *scanner) next(ctx context.Context) (*providers.Result, error) {
	for {
		reply, err := c.fetch(ctx)
		if err != nil {
			return nil, err
		}
		page, err := c.page(ctx, reply)
		if err != nil || len(page.Rows) > 0 || page.Next == nil {
			return page, err
		}
	}
}

// fetch reads the next page, or the first again if the cursor can no longer be trusted.
func (c *scanner) fetch(ctx context.Context) (link.Reply, error) {
	issuer := c.issuer
	reply, err := c.ask(ctx)
	if !link.Dropped(err) && (err != nil || c.cursor == "0" || !issuer.Ended()) {
		return reply, err
	}
	if c.call.Args[cursorAt(c.call)] != "0" {
		c.issuer = issuer
		return link.Reply{}, providers.Errorf(providers.CodeConnection, "The connection was lost between two pages. The server may have restarted, and this cursor would then skip keys. Scan again from cursor 0.")
	}
	c.cursor, c.restarted = "0", true
	return c.ask(ctx)
}

// ask reads a whole page at a time, since a small COUNT would cost a round trip
// for every few keys. Of large elements a page has few.
func (c *scanner) ask(ctx context.Context) (link.Reply, error) {
	args := slices.Clone(c.call.Args)
	args[cursorAt(c.call)] = c.cursor
	if at := scanOption(c.call, "COUNT"); at == 0 {
		args = append(args, "COUNT", strconv.Itoa(c.count))
	} else if count, _ := strconv.Atoi(args[at+1]); count < c.count {
		args[at+1] = strconv.Itoa(c.count)
	}
	conn, err := c.link.Take(ctx, c.nodes[0], c.db)
	if err != nil {
		return link.Reply{}, err
	}
	defer conn.Release()
	page := capped(args, c.options)
	page.Wide = true
	replies, err := conn.Do(ctx, page)
	if err != nil {
		return link.Reply{}, err
	}
	c.issuer = conn
	return replies[0], nil
}

func (c *scanner) page(ctx context.Context, reply link.Reply) (*providers.Result, error) {
	if err := refusal(c.call, reply); err != nil {
		return nil, err
	}
	found := reply.At(1)
	result := &providers.Result{Columns: columnsOf(c.call), Keyed: c.call.Name == "SCAN"}
	c.count = link.PageCount(found.Bytes(), int64(len(found.Items)/len(result.Columns)), providers.PageRows)
	result.Rows = rows(c.unseen(found.Items, len(result.Columns)), len(result.Columns), c.options)
	c.cut = cmp.Or(c.cut, cutNote(found))
	if c.cut != "" {
		result.Notes = append(result.Notes, c.cut)
	}
	if c.restarted {
		result.Notes = append(result.Notes, "The connection was lost between two pages, so the scan began again without repeating a row. If the server restarted, earlier rows may be gone.")
	}
	c.cursor = reply.At(0).Text
	if c.cursor == "0" {
		c.nodes = c.nodes[1:]
	}

	switch {
	case len(c.nodes) == 0:
		if err := c.link.CheckSteady(ctx, c.layout); err != nil {
			result.Notes = append(result.Notes, err.Error())
		}
		return result, nil
	case len(c.nodes) > 1 || c.cursor == "0":
		result.Cursor = fmt.Sprintf("The cursor is unfinished, with %d of the cluster's masters to go, so more may follow.", len(c.nodes))
	default:
		result.Cursor = fmt.Sprintf("The cursor is unfinished (next: %s), so more may follow, even after an empty page.", texts.Name(c.cursor))
	}
	result.Next = c.next
	return result, nil
}

// unseen drops, in place, the rows whose first element was already returned.
func (c *scanner) unseen(items []link.Reply, width int) []link.Reply {
	kept := items[:0]
	for row := range slices.Chunk(items, width) {
		id := [2]uint64{maphash.String(c.seeds[0], row[0].Text), maphash.String(c.seeds[1], row[0].Text)}
		// Names that were cut may differ in what was left out.
		if _, repeated := c.seen[id]; !repeated || row[0].Cut() {
			c.seen[id] = struct{}{}
			kept = append(kept, row...)
		}
	}
	return kept
}
