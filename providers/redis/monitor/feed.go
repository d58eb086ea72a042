package monitor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/panels"
	"keyplan/providers/redis/link"
	"keyplan/providers/tokenizer"
)

// Bounds of the panels that the server feeds.
const (
	feedRows      = 1000
	feedCellBytes = 4096
	monitorTime   = 30 * time.Second
	monitorLines  = 100_000
	clockFormat   = "15:04:05.000"
)

// errBound ends a feed that has reached its bound.
var errBound = errors.New("bound reached")

// feed keeps the latest of what a server pushes. Rows are made only for what is shown.
type feed struct {
	noun    string
	columns []string
	row     func(event) []providers.Cell

	mu      sync.Mutex
	events  []event
	total   int
	changed bool
}

type event struct {
	answer
	at time.Time
}

func (f *feed) add(a answer) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.events) == 2*feedRows {
		f.events = slices.Delete(f.events, 0, feedRows)
	}
	f.events, f.total, f.changed = append(f.events, event{a, time.Now()}), f.total+1, true
}

// ready makes the first report, which tells that nothing from now on is missed.
func (f *feed) ready() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.changed = true
}

func (f *feed) report() (report panels.Report, changed bool) {
	f.mu.Lock()
	latest, total := slices.Clone(f.events[max(0, len(f.events)-feedRows):]), f.total
	changed, f.changed = f.changed, false
	f.mu.Unlock()
	table := providers.Table{Title: f.noun, Columns: f.columns}
	for _, e := range slices.Backward(latest) {
		table.Rows = append(table.Rows, f.row(e))
	}
	report = panels.Report{Tables: []providers.Table{table}}
	report.Metrics = []panels.Metric{panels.CountMetric(f.noun, float64(total))}
	if total > feedRows {
		report.Notes = []string{fmt.Sprintf("The latest %d are listed.", feedRows)}
	}
	return report, changed
}

// follow listens on a connection of its own to each node, and shows the feed as it changes.
func (f *feed) follow(
	ctx context.Context, m *Monitor, nodes []string, command link.Command,
	receive func(answer) error, show func(panels.Report),
) error {
	command.MaxText = feedCellBytes
	listeners, listening := errgroup.WithContext(ctx)
	for _, node := range nodes {
		listeners.Go(func() error {
			conn, err := m.link.Take(listening, node, m.link.DB())
			if err != nil {
				return err
			}
			return conn.Listen(listening, command, func(reply link.Reply) error {
				if err := refusal(reply); err != nil {
					return err
				}
				return receive(answer{node, reply})
			})
		})
	}
	tick := time.NewTicker(showEvery)
	defer tick.Stop()
	for {
		select {
		case <-listening.Done():
			return listeners.Wait()
		case <-tick.C:
			if report, changed := f.report(); changed {
				show(report)
			}
		}
	}
}

func (m *Monitor) watchMessages(ctx context.Context, input string, show func(panels.Report)) error {
	var channels []string
	for _, line := range tokenizer.SplitCommands(input) {
		if line.Problem != nil {
			return providers.Errorf(providers.CodeInvalid, "%s", line.Problem.Message)
		}
		for _, word := range line.Words {
			channels = append(channels, word.Text)
		}
	}
	if len(channels) == 0 {
		return providers.Errorf(providers.CodeInvalid, "No channel was given. Type channels or patterns with spaces between them, or * for all.")
	}
	// Plain names need no pattern, which costs the server on every PUBLISH and which ACLs judge apart.
	verb := "SUBSCRIBE"
	if strings.ContainsAny(strings.Join(channels, ""), "*?[") {
		verb = "PSUBSCRIBE"
	}
	f := &feed{noun: "Messages", columns: []string{"time", "channel", "message"}, row: func(e event) []providers.Cell {
		last := len(e.Items) - 1
		return []providers.Cell{providers.Text(e.at.Format(clockFormat)), e.At(last - 1).Cell(), e.At(last).Cell()}
	}}
	// A cluster passes each message to every node.
	return f.follow(ctx, m, m.link.Masters()[:1], link.Cmd(append([]string{verb}, channels...)...), func(a answer) error {
		if strings.HasSuffix(a.At(0).Text, "message") && len(a.Items) >= 3 {
			f.add(a)
		} else {
			f.ready()
		}
		return nil
	}, show)
}

func (m *Monitor) watchCommands(ctx context.Context, input string, show func(panels.Report)) error {
	columns := withNode(m, []string{"time", "database", "client", "command"}, "node")
	f := &feed{noun: "Commands", columns: columns, row: m.commandRow}
	bounded, cancel := context.WithTimeoutCause(ctx, monitorTime, errBound)
	defer cancel()
	var mu sync.Mutex
	lines, wanted := 0, strings.ToLower(asMonitored(input))
	err := f.follow(bounded, m, m.link.Masters(), link.Cmd("MONITOR"), func(a answer) error {
		if a.Text == "OK" {
			f.ready()
			return nil
		}
		_, command, _ := strings.Cut(a.Text, `] "`)
		if wanted == "" || strings.Contains(strings.ToLower(command), wanted) {
			f.add(a)
		}
		mu.Lock()
		defer mu.Unlock()
		lines++
		if lines >= monitorLines {
			return errBound
		}
		return nil
	}, show)
	if !errors.Is(err, errBound) && !errors.Is(context.Cause(bounded), errBound) {
		return err
	}
	report, _ := f.report()
	report.Notes = append(report.Notes, "MONITOR has stopped at its bound, to spare the server. Start it again to see more.")
	show(report)
	return nil
}

// asMonitored spells text as MONITOR does, which escapes every byte past ASCII.
func asMonitored(text string) string {
	var spelled strings.Builder
	for _, b := range []byte(text) {
		if b < utf8.RuneSelf {
			spelled.WriteByte(b)
		} else {
			fmt.Fprintf(&spelled, `\x%02x`, b)
		}
	}
	return spelled.String()
}

// respelled turns MONITOR's escapes back into letters. A line that was cut stays as it is.
func respelled(command string) string {
	lines := tokenizer.SplitCommands(command)
	if len(lines) != 1 || lines[0].Problem != nil {
		return command
	}
	words := make([]string, len(lines[0].Words))
	for i, word := range lines[0].Words {
		words[i] = texts.DoubleQuote(word.Text)
	}
	return strings.Join(words, " ")
}

// commandRow reads a line such as: 1700000000.123456 [0 127.0.0.1:5000] "GET" "k"
func (m *Monitor) commandRow(e event) []providers.Cell {
	head, command, _ := strings.Cut(e.Text, `] "`)
	stamp, source, _ := strings.Cut(head, " [")
	db, client, _ := strings.Cut(source, " ")
	seconds, _ := strconv.ParseFloat(stamp, 64)
	clock := time.UnixMilli(int64(seconds * 1000)).Format(clockFormat)
	return textCells(withNode(m, []string{clock, db, client, m.redacted(respelled(`"` + command))}, e.node)...)
}
