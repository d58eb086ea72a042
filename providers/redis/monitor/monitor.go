// Package monitor has the panels that show what a Redis server is doing.
package monitor

import (
	"context"
	"errors"
	"slices"
	"time"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/panels"
	"keyplan/providers/redis/link"
)

// How often a panel asks the server, and how often one that is fed shows its state.
const (
	pollEvery = time.Second
	showEvery = 250 * time.Millisecond
)

// Monitor watches every master of a link. It is safe for concurrent use.
type Monitor struct {
	link *link.Link
	// dialect hides the passwords in the commands that panels show.
	dialect providers.Dialect
}

// New does no I/O. The link stays the caller's to close.
func New(l *link.Link, dialect providers.Dialect) *Monitor {
	return &Monitor{link: l, dialect: dialect}
}

type panel struct {
	panels.Panel
	watch func(m *Monitor, ctx context.Context, input string, show func(panels.Report)) error
}

var allPanels = []panel{
	{panels.Panel{ID: "overview", Title: "Overview", Live: true, About: "Load, memory and clients, from one INFO a second."}, (*Monitor).watchOverview},
	{panels.Panel{ID: "slow-log", Title: "Slow log", About: "The latest commands that took longer than the server's threshold."}, (*Monitor).watchSlowLog},
	{panels.Panel{ID: "clients", Title: "Clients", About: "Who is connected, and what each last ran."}, (*Monitor).watchClients},
	{panels.Panel{ID: "pubsub", Title: "Pub/Sub", Manual: true, Live: true, Messages: true, Input: "Channels or patterns: news alerts:*",
		About: "Messages on the channels that you choose, as they are published. It listens until you stop it, also while you look elsewhere."}, (*Monitor).watchMessages},
	{panels.Panel{ID: "commands", Title: "Commands", Manual: true, Input: "Only commands that hold this text",
		About: "Every command that the server runs, through MONITOR. That slows a busy server, so it stops after 30 seconds or 100,000 commands."}, (*Monitor).watchCommands},
	{panels.Panel{ID: "memory", Title: "Memory by prefix", Manual: true, Input: "Only keys with this prefix",
		About: "Scans the database and measures every key."}, (*Monitor).watchMemory},
}

// Panels implements [panels.Monitor].
func (m *Monitor) Panels() []panels.Panel {
	list := make([]panels.Panel, len(allPanels))
	for i := range allPanels {
		list[i] = allPanels[i].Panel
	}
	return list
}

// Watch implements [panels.Monitor].
func (m *Monitor) Watch(ctx context.Context, request panels.PanelRequest, show func(panels.Report)) error {
	i := slices.IndexFunc(allPanels, func(candidate panel) bool { return candidate.ID == request.ID })
	if i < 0 {
		return providers.Errorf(providers.CodeInvalid, "Redis has no panel %s. Choose one from its list.", texts.Name(request.ID))
	}
	err := allPanels[i].watch(m, ctx, request.Input, show)
	if ctx.Err() != nil && err != nil {
		return ctx.Err()
	}
	if refusal, ok := errors.AsType[unavailable](err); ok {
		show(panels.Report{Notes: []string{"This panel is unavailable. " + refusal.Error()}})
		return nil
	}
	return err
}

// unavailable is the server's refusal of the command that a panel rests on.
type unavailable struct{ error }

// refusal is [link.Reply.Err], with a lasting refusal marked as unavailable.
func refusal(reply link.Reply) error {
	err := reply.Err()
	if err == nil || providers.CodeOf(err) == providers.CodeConnection {
		return err
	}
	return unavailable{err}
}

// answer is one master's reply.
type answer struct {
	node string
	link.Reply
}

func (m *Monitor) askMasters(ctx context.Context, command link.Command) ([]answer, error) {
	masters := m.link.Masters()
	answers := make([]answer, len(masters))
	return answers, link.Each(len(masters), func(i int) error {
		replies, err := m.link.ReadOn(ctx, masters[i], m.link.DB(), command)
		if err != nil {
			return err
		}
		answers[i] = answer{masters[i], replies[0]}
		return refusal(replies[0])
	})
}

// withNode adds the last cell of a row, or column name, that a cluster needs.
func withNode[T any](m *Monitor, row []T, node T) []T {
	if m.link.Cluster() {
		return append(row, node)
	}
	return row
}
