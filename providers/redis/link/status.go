package link

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
)

// identity is what one node said of itself.
type identity struct {
	ids []string
	// readOnly is true for a replica that refuses writes.
	readOnly bool
}

// identify takes in a handshake. A node that tells no id, as while it is busy, keeps those that it told.
func (l *Link) identify(node string, said handshake) {
	found := identity{readOnly: said.follows() && said.info["slave_read_only"] != "0"}
	for field, kind := range map[string]string{"run_id": "run:", "master_replid": "repl:", "master_replid2": "repl:"} {
		if id := said.info[field]; strings.Trim(id, "0") != "" {
			found.ids = append(found.ids, kind+id)
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if found.ids == nil {
		found.ids = l.identities[node].ids
	}
	l.identities[node] = found
}

// Reidentify asks the server again what [Link.Status] tells of it, as every new connection does.
func (l *Link) Reidentify(ctx context.Context) error {
	node := l.Masters()[0]
	replies, err := l.ReadOn(ctx, node, l.db, handshakeCommands...)
	if err == nil {
		l.identify(node, handshakeOf(replies))
	}
	return err
}

// Status describes the deployment, with the configured database. It does no I/O.
func (l *Link) Status() providers.Status {
	status := providers.Status{Address: l.address, Database: strconv.Itoa(l.db)}
	l.mu.Lock()
	for _, node := range l.identities {
		status.Identity = append(status.Identity, node.ids...)
	}
	status.Replica, status.Failovers = l.identities[l.address].readOnly, l.failovers
	l.mu.Unlock()

	name := cmp.Or(l.server.name, "redis")
	status.Version = texts.Escape(strings.TrimSpace(strings.ToUpper(name[:1]) + name[1:] + " " + l.server.version))
	if slots := l.slots.Load(); slots != nil {
		status.Version += fmt.Sprintf(", cluster of %d", len(l.Masters()))
		status.Identity = append(status.Identity, slots.ids...)
		status.Replica = false // Whichever node was named, commands go to the masters.
	}
	slices.Sort(status.Identity)
	status.Identity = slices.Compact(status.Identity)
	if l.config.Sentinel != nil {
		status.Version += ", sentinel master " + texts.Name(l.config.Sentinel.Master)
	}
	if l.config.SSH != nil {
		status.Address += " via " + l.config.SSH.Host
	}
	if l.config.TLS != nil && l.config.TLS.SkipVerify {
		status.Notices = append(status.Notices, "The server's certificate is not verified.")
	}
	return status
}
