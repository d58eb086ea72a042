package console

import (
	"slices"

	"fyne.io/fyne/v2"

	"keyplan/explorer/view"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// The oldest replies go once there are more, or they hold more.
const (
	maxReplies         = 200
	maxTranscriptBytes = 64 << 20
)

const openLabel = "Open as table"

// transcript is the replies so far, the latest last. One of them is chosen: the latest, until another is clicked.
type transcript struct {
	rows *kit.Rows
	env  *pane.Env
	// show takes a document over.
	show func(*workbench.Document)

	replies []*reply
	chosen  *reply
	// places has the reply and the line of each row, and columns is the widest of those.
	places  []place
	columns int
}

type place struct {
	reply *reply
	line  int
}

func newTranscript(env *pane.Env, show func(*workbench.Document)) *transcript {
	t := &transcript{env: env, show: show}
	t.rows = kit.NewRows(t.paintRow)
	t.rows.Dense = true
	t.rows.Width = func() float32 { return float32(t.columns)*kit.Advance() + 2*margin }
	t.rows.OnSelect = func(row int) { t.choose(t.places[row].reply) }
	t.rows.OnActivate, t.rows.OnTap = func(int) { t.open() }, t.tapped
	t.rows.OnKey, t.rows.OnCopy = t.typedKey, t.copied
	return t
}

// margin is the space at each side of the text.
const margin = 10

func (t *transcript) add(document *workbench.Document, failure error) {
	// An unfinished result may hold a lock, so only the latest stays open.
	if last := len(t.replies) - 1; last >= 0 {
		t.release(t.replies[last])
	}
	width := max(40, int((t.rows.Size().Width-3*margin)/kit.Advance()))
	t.replies = append(t.replies, newReply(document, failure, width))
	first := len(t.replies) - 1
	for bytes := t.replies[first].bytes; first > 0 && len(t.replies)-first < maxReplies; first-- {
		bytes += t.replies[first-1].bytes
		if bytes > maxTranscriptBytes {
			break
		}
	}
	t.replies = slices.Delete(t.replies, 0, first)
	t.chosen = t.replies[len(t.replies)-1]
	t.layOut()
}

func (t *transcript) release(r *reply) {
	if result := r.result(); result != nil && result.Next != nil && result.Release != nil {
		t.env.Jobs.Go(r.detach(t.env.Conn).Close)
	}
}

func (t *transcript) clear() {
	for _, r := range t.replies {
		t.release(r)
	}
	t.replies, t.chosen = nil, nil
	t.layOut()
}

func (t *transcript) layOut() {
	t.places, t.columns = nil, 0
	for _, r := range t.replies {
		for i, line := range r.lines {
			t.places = append(t.places, place{r, i})
			if last := len(line.spans) - 1; last > 0 {
				t.columns = max(t.columns, line.spans[last].column+min(view.Columns(line.spans[last].text), maxColumnWidth))
			}
		}
	}
	t.rows.Reset(len(t.places), -1)
	t.toEnd()
}

func (t *transcript) toEnd() { t.rows.Update(len(t.places), -1, len(t.places)) }

// Layout implements [fyne.Layout]. When the prompt below grows, the last line in view stays in view.
func (t *transcript) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	lost := t.rows.Size().Height - size.Height
	t.rows.Resize(size)
	if lost > 0 {
		t.rows.Update(len(t.places), -1, int(lost/t.rows.RowHeight())+1)
	}
}

// MinSize implements [fyne.Layout].
func (t *transcript) MinSize([]fyne.CanvasObject) fyne.Size { return t.rows.MinSize() }

func (t *transcript) choose(chosen *reply) {
	t.chosen = chosen
	t.rows.Refresh()
}

// open shows the chosen reply in a tab.
func (t *transcript) open() {
	if t.chosen == nil || !t.chosen.opens() {
		t.env.Say("There is no reply to open.")
		return
	}
	t.show(t.chosen.detach(t.env.Conn))
}

func (t *transcript) tapped(row int, x float32) {
	at := t.places[row]
	end := t.linkEnd(at.reply)
	onHead := at.line == 0 && at.reply.opens() && x > end-kit.Caption.Width(openLabel) && x < end
	if onHead || at.reply.lines[at.line].link {
		t.open()
	}
}

// typedKey goes from reply to reply with Up and Down, and leaves scrolling to the page keys.
func (t *transcript) typedKey(event *fyne.KeyEvent) bool {
	step := map[fyne.KeyName]int{fyne.KeyUp: -1, fyne.KeyDown: 1}[event.Name]
	if step != 0 && len(t.replies) > 0 {
		next := t.replies[max(0, min(slices.Index(t.replies, t.chosen)+step, len(t.replies)-1))]
		t.rows.Select(slices.Index(t.places, place{next, 0}))
	}
	return step != 0
}

func (t *transcript) copied() string {
	if t.chosen == nil || !t.chosen.opens() {
		return ""
	}
	var cells []providers.Cell
	for _, row := range t.chosen.result().Rows {
		cells = append(cells, row...)
	}
	t.env.Copying(cells...)
	return t.chosen.text()
}

// linkEnd is where the link in a reply's first line ends.
func (t *transcript) linkEnd(r *reply) float32 {
	return t.rows.Size().Width - 1.5*margin - kit.Caption.Width(r.stamp) - kit.Em()
}

func (t *transcript) paintRow(p *kit.Painter, row int, x, y, height float32) {
	at, right := t.places[row], p.Size.Width-margin
	if at.line == 0 {
		p.Box(0, y, p.Size.Width, height, 0, kit.Surface)
		x, right = 0, p.TextBefore(p.Size.Width-1.5*margin, y, height, at.reply.stamp, kit.Caption, kit.Muted)
		if at.reply == t.chosen && at.reply.opens() {
			right = p.TextBefore(t.linkEnd(at.reply), y, height, openLabel, kit.Caption, kit.Accent)
		}
	}
	for _, span := range at.reply.lines[at.line].spans {
		if left := x + margin + float32(span.column)*kit.Advance(); left < right {
			p.Text(left, y, height, kit.Mono.Fit(span.text, right-left), kit.Mono, span.ink)
		}
	}
}
