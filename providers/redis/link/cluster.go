package link

import (
	"context"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"

	"keyplan/internal/texts"
	"keyplan/providers"
)

const slotCount = 16384

// slotMap says which master holds each slot. It never changes once published.
type slotMap struct {
	owners [slotCount]string
	// masters are sorted. With the replicas, they are who can be asked for a new map.
	masters, replicas []string
	// ids are those of all nodes, as [providers.Status] has them.
	ids []string
}

// clusterNode is a node's id, and the address that it announces.
type clusterNode struct{ id, address string }

var myID = Cmd("CLUSTER", "MYID")

// connectSeed reaches the node that the user named by the address that they gave, which may
// be a forwarded port. It returns nil for any other node, and if another one answers there,
// as behind a load balancer.
func (l *Link) connectSeed(ctx context.Context, node string, user credentials, db int) (*Conn, handshake) {
	seed := l.seed.Load()
	if seed == nil || seed.address != node {
		return nil, handshake{}
	}
	c, said, err := l.connect(ctx, l.address, user, db, myID)
	if err != nil {
		return nil, said
	}
	if id := said.more[0]; id.Text != seed.id && !id.Is("BUSY") {
		c.Close()
		return nil, said
	}
	return c, said
}

// explainAnnounced adds to a failure to connect where an address came from that the user did not give.
func (l *Link) explainAnnounced(node string, err error) error {
	if !l.Cluster() || node == l.address || providers.CodeOf(err) != providers.CodeConnection {
		return err
	}
	return providers.Errorf(providers.CodeConnection,
		"%w The cluster at %s announces that address for one of its nodes, and each must be reachable at its own. A forwarded port reaches one node; the connection's SSH tunnel reaches all.",
		err, texts.Name(l.address))
}

// Cluster reports whether the deployment is a Redis Cluster.
func (l *Link) Cluster() bool { return l.slots.Load() != nil }

// Masters names the nodes that hold keys. Outside a cluster there is one, whose
// name stays the same through a sentinel's failover.
func (l *Link) Masters() []string {
	if slots := l.slots.Load(); slots != nil && len(slots.masters) > 0 {
		return slots.masters
	}
	return []string{l.address}
}

// DefaultNode is for commands without a key: the node that the user named if it is a
// master, and otherwise the first.
func (l *Link) DefaultNode() string {
	named, masters := l.address, l.Masters()
	if seed := l.seed.Load(); seed != nil {
		named = seed.address
	}
	return masters[max(0, slices.Index(masters, named))]
}

// NodeFor returns the master that holds a key, as far as is known.
func (l *Link) NodeFor(key string) string {
	if slots := l.slots.Load(); slots != nil {
		if owner := slots.owners[Slot(key)]; owner != "" {
			return owner
		}
	}
	return l.Masters()[0]
}

var crcTable = sync.OnceValue(func() (table *[256]uint16) {
	table = new([256]uint16)
	for i := range table {
		crc := uint16(i) << 8
		for range 8 {
			crc = crc<<1 ^ 0x1021*(crc>>15)
		}
		table[i] = crc
	}
	return table
})

// Slot returns the cluster slot of a key, honouring a {hash tag}.
func Slot(key string) int {
	if _, after, ok := strings.Cut(key, "{"); ok {
		if tag, _, ok := strings.Cut(after, "}"); ok && tag != "" {
			key = tag
		}
	}
	table, crc := crcTable(), uint16(0)
	for i := range len(key) {
		crc = crc<<8 ^ table[byte(crc>>8)^key[i]]
	}
	return int(crc % slotCount)
}

var slotTags = sync.OnceValue(func() (tags *[slotCount]string) {
	tags = new([slotCount]string)
	for n, found := 0, 0; found < slotCount; n++ {
		if tag := strconv.Itoa(n); tags[Slot(tag)] == "" {
			tags[Slot(tag)] = tag
			found++
		}
	}
	return tags
})

// TagFor returns a short text that falls in the given slot, as a key or a hash tag.
func TagFor(slot int) string { return slotTags()[slot] }

// Refresh reads a cluster's layout again, from any node that answers.
func (l *Link) Refresh(ctx context.Context) (err error) {
	slots := l.slots.Load()
	if slots == nil {
		return nil
	}
	for _, node := range slices.Concat(slots.masters, []string{l.address}, slots.replicas) {
		var c *Conn
		if c, err = l.take(ctx, poolKey{node, l.db}); err != nil {
			continue
		}
		err = l.readSlots(ctx, c)
		c.Release()
		if err == nil {
			break
		}
	}
	return err
}

// Layout identifies the assignment of slots to masters at one time.
type Layout struct{ slots *slotMap }

// Layout returns the assignment as last read.
func (l *Link) Layout() Layout { return Layout{l.slots.Load()} }

// CheckSteady fails if a scan of every master, begun with the given layout, may have
// missed keys of a cluster.
func (l *Link) CheckSteady(ctx context.Context, before Layout) error {
	if before.slots == nil {
		return nil
	}
	if slices.Contains(before.slots.owners[:], "") {
		return providers.Errorf(providers.CodeConnection,
			"Some slots of the cluster have no known master, so keys may be missing. Check the cluster, and that this user may run CLUSTER SLOTS.")
	}
	// Only the nodes at its two ends know of a slot on its way.
	views, err := l.ReadAll(ctx, l.db, Cmd("CLUSTER", "NODES"))
	if err != nil {
		return err
	}
	if err := l.Refresh(ctx); err != nil {
		return err
	}
	moving := slices.ContainsFunc(views, func(view []Reply) bool { return strings.Contains(view[0].Text, "->-") })
	if moving || before.slots.owners != l.slots.Load().owners {
		return providers.Errorf(providers.CodeConnection,
			"The cluster failed over or moved slots during the scan, so keys may be missing. Scan again when it has settled.")
	}
	return nil
}

func (l *Link) readSlots(ctx context.Context, c *Conn) error {
	replies, err := c.Do(ctx, Cmd("CLUSTER", "SLOTS"), Cmd("CLUSTER", "NODES"), myID)
	if err != nil {
		return err
	}
	spans, nodes, own := replies[0], replies[1], replies[2]
	slots := new(slotMap)
	for _, span := range spans.Items {
		for i := 2; i < len(span.Items); i++ {
			entry := span.Items[i]
			node := clusterNode{entry.At(2).Text, announced(c.Node(), entry.At(0).Text, entry.At(1).Text)}
			if c.Node() == l.address && node.address != l.address && node.id == own.Text {
				l.seed.Store(&node)
			}
			slots.add(node, span, i == 2)
		}
	}
	if nodes.Kind == Bulk {
		// Only this list has the nodes that hold no slot.
		for line := range strings.Lines(nodes.Text) {
			id, _, _ := strings.Cut(line, " ")
			slots.ids = append(slots.ids, "node:"+id)
		}
	}
	if spans.Kind == Error {
		if err := slots.probe(ctx, c); err != nil {
			return err
		}
	}
	owners := distinct(slices.Compact(slices.Clone(slots.owners[:])))
	slots.masters = slices.DeleteFunc(owners, func(node string) bool { return node == "" })
	slots.replicas, slots.ids = distinct(slots.replicas), distinct(slots.ids)
	replaced := func(node string) bool { return !slices.Contains(slots.masters, node) }
	if old := l.slots.Swap(slots); old != nil && slices.ContainsFunc(old.masters, replaced) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.failovers++
	}
	return nil
}

// add takes in one node of a span of CLUSTER SLOTS.
func (m *slotMap) add(node clusterNode, span Reply, master bool) {
	if node.id != "" {
		m.ids = append(m.ids, "node:"+node.id)
	}
	if !master {
		m.replicas = append(m.replicas, node.address)
		return
	}
	for slot := max(0, span.At(0).Int()); slot <= min(span.At(1).Int(), slotCount-1); slot++ {
		m.owners[slot] = node.address
	}
}

func distinct(nodes []string) []string {
	slices.Sort(nodes)
	return slices.Clone(slices.Compact(nodes))
}

// probe learns the layout for a user who may not run CLUSTER SLOTS, from the
// redirections that a key of each slot gets.
func (m *slotMap) probe(ctx context.Context, c *Conn) error {
	commands := make([]Command, slotCount)
	for slot := range commands {
		commands[slot] = Keyed("EXISTS", TagFor(slot))
	}
	replies, err := c.Do(ctx, commands...)
	for slot, reply := range replies {
		if node, _, moved := reply.Redirect(c.Node()); moved {
			m.owners[slot] = node
		} else if reply.Kind != Error {
			m.owners[slot] = c.Node()
		}
	}
	return err
}

// announced completes an address that a node gave. No host means its own.
func announced(by, host, port string) string {
	if host == "" || host == "?" {
		host, _, _ = net.SplitHostPort(by)
	}
	return net.JoinHostPort(host, port)
}

// Redirect tells whether the reply, from the given node, is a MOVED or an ASK, in
// which case the command did not run. After MOVED, call [Link.Refresh]; after ASK,
// send ASKING before the command.
func (r Reply) Redirect(from string) (node string, ask, ok bool) {
	if r.Kind != Error || (!r.Is("MOVED") && !r.Is("ASK")) {
		return "", false, false
	}
	address := r.Text[strings.LastIndexByte(r.Text, ' ')+1:]
	colon := strings.LastIndexByte(address, ':')
	return announced(from, strings.Trim(address[:max(colon, 0)], "[]"), address[colon+1:]), r.Is("ASK"), true
}

var errRedirected = providers.Errorf(providers.CodeConnection,
	"The cluster keeps redirecting this key, as it does while slots move. Try again in a moment.")
