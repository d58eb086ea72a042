package command

import (
	"regexp"
	"strings"
	"sync"
)

// luaServerAccess matches each name through which Lua can reach the server, with the command
// if it is a call that spells one out, or else with the helper that it uses.
var luaServerAccess = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:redis|server|_G|getfenv|load|loadstring)\b` +
		`(?:\.p?call\s*\(\s*['"]([\w.]+)['"]\s*[,)]` +
		`|\.(log|LOG_\w+|error_reply|status_reply|sha1hex|setresp|replicate_commands)\b)?`)
})

// readOnlyScript reports whether a call of class [Script] is one that the server keeps from writing.
func (c *Call) readOnlyScript() bool { return strings.HasSuffix(c.Name, "_RO") }

// MayLeaveDatabase reports whether the call could change a database that it does not run in
// or name. Of a script that is true unless its text shows otherwise.
func (c *Call) MayLeaveDatabase() bool {
	switch {
	case c.Class != Script:
		return c.Class == Sweep || c.Class == Unknown || (c.Class == Wipe && c.Name != "FLUSHDB")
	case c.readOnlyScript():
		return false
	case c.Name != "EVAL" || len(c.Args) < 2:
		return true
	}
	for _, access := range luaServerAccess().FindAllStringSubmatch(c.Args[1], -1) {
		name := upper(access[1])
		spec := builtIn()[name]
		stays := spec != nil && (spec.class == Read || spec.class == Stall || spec.class == Write) && name != "COPY"
		if !stays && access[2] == "" && name != "PUBLISH" && name != "FLUSHDB" {
			return true
		}
	}
	return false
}
