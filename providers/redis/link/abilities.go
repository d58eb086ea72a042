package link

import (
	"cmp"
	"context"
	"strings"
)

// server is what the first connection learned.
type server struct {
	name, version, mode string
	// proxy is true for one that hangs up on commands that it does not pass on.
	proxy bool
	// lacks has those of [optionalCommands] that it does not know.
	lacks map[string]bool
}

func serverOf(said handshake) server {
	field := func(inHello, inInfo string) string { return cmp.Or(said.hello.Field(inHello).Text, said.info[inInfo]) }
	return server{
		name: field("server", "server_name"), version: field("version", "redis_version"), mode: field("mode", "redis_mode"),
	}
}

// optionalCommands are those that Keyplan can do without. Each needs arguments, so that
// sending its name alone runs nothing.
var optionalCommands = []string{
	"COPY", "DUMP", "GETEX", "HEXPIRE", "HPEXPIREAT", "HPEXPIRETIME", "HRANDFIELD", "HTTL", "JSON.SET", "PEXPIRETIME",
	"RESTORE", "SCAN", "UNLINK", "XAUTOCLAIM", "XCFGSET", "XIDMPRECORD", "XNACK", "XSETID",
}

// longSetID stands among the commands for XSETID with ENTRIESADDED and MAXDELETEDID.
const longSetID = "XSETID ENTRIESADDED"

var commandInfo = Cmd(append([]string{"COMMAND", "INFO"}, optionalCommands...)...)

// missingCommands reads the reply to [commandInfo]. If that is a refusal, it sends each
// command without arguments: a server checks the name and their number before any right.
func missingCommands(ctx context.Context, c *Conn, listed Reply) (map[string]bool, error) {
	lacks := map[string]bool{}
	if len(listed.Items) == len(optionalCommands) {
		for i, name := range optionalCommands {
			lacks[name] = listed.At(i).Kind != Array
			if name == "XSETID" {
				lacks[longSetID] = listed.At(i).At(1).Int() >= 0
			}
		}
		return lacks, nil
	}
	probes := []Command{Cmd("XSETID", "", "no id", "ENTRIESADDED")}
	for _, name := range optionalCommands {
		probes = append(probes, Cmd(name))
	}
	replies, err := c.Do(ctx, probes...)
	if err != nil {
		return nil, err
	}
	miscounted := func(reply Reply) bool { return strings.Contains(reply.Text, "wrong number of arg") }
	for i, name := range optionalCommands {
		lacks[name] = !miscounted(replies[i+1])
	}
	lacks[longSetID] = lacks["XSETID"] || miscounted(replies[0])
	return lacks, nil
}

// Has reports whether the server knew a command, named in upper case, when it was first
// reached. The user may still lack the right to it. Servers are asked about
// [optionalCommands], and taken to have any other that no proxy withholds.
func (l *Link) Has(command string) bool { return !l.server.lacks[command] && !l.withholds(command) }

// HasJSON reports whether the server has the JSON type.
func (l *Link) HasJSON() bool { return l.Has("JSON.SET") }

// HasExpiryTimes reports whether the server has PEXPIRETIME.
func (l *Link) HasExpiryTimes() bool { return l.Has("PEXPIRETIME") }

// FieldsExpire reports whether the time at which a hash field expires can be read and set.
func (l *Link) FieldsExpire() bool { return l.Has("HPEXPIRETIME") && l.Has("HPEXPIREAT") }

// HasStreamCounters reports whether XSETID takes ENTRIESADDED and MAXDELETEDID, which came
// together with the ENTRIESREAD of XGROUP SETID.
func (l *Link) HasStreamCounters() bool { return l.Has(longSetID) }
