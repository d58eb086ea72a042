package command

import (
	"fmt"
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

var sqlFinding = providers.Finding{Code: providers.UnknownCommand,
	Message: "This is SQL, which Redis does not speak. List keys with SCAN, and read one with a command such as GET or HGETALL."}

// maxFindings bounds the findings of a statement that names many keys.
const maxFindings = 10

// Check implements [providers.Dialect].
func (d *Dialect) Check(statement providers.Statement, inv *inventory.Inventory) []providers.Finding {
	call := Of(statement)
	if call == nil {
		return nil
	}
	commands := d.commands()
	if call.Class == Unknown {
		call = newCall(commands, call.Args) // The server may have listed it since.
	}
	findings := call.formFindings(commands)
	if len(findings) == 0 && !call.secretCode {
		findings = call.dataFindings(withKeys(inv))
	}
	if statement.Redacted != statement.Text {
		for i := range findings {
			findings[i].Fix = "" // Findings are recorded, so they hold no password.
			findings[i].Message = texts.HideURLs(findings[i].Message)
		}
	}
	return findings
}

// withKeys returns nil for a reading that kept no names, of which nothing can be asked.
func withKeys(inv *inventory.Inventory) *inventory.Inventory {
	if inv == nil || inv.Keys == nil {
		return nil
	}
	return inv
}

// formFindings are those that make the rest of a statement meaningless.
func (c *Call) formFindings(commands table) []providers.Finding {
	finding := providers.Finding{Code: providers.WrongArity}
	switch {
	case c.spec == nil && isSQL(c.Args):
		finding = sqlFinding
	case c.spec == nil:
		finding = c.unknownCommand(commands)
	case commands[c.Name] != nil && commands[c.Name].absent:
		finding.Code = providers.UnknownCommand
		finding.Message = fmt.Sprintf("This server does not list %s. It may be too old, lack the module or have the command turned off.", c.Verb())
	case c.comment > 0 && c.Class != Script && !strings.HasPrefix(c.Name, "SORT"):
		finding.Code, finding.Fix = providers.NotOneCommand, texts.QuoteAll(c.Args[:c.comment]...)
		finding.Message = "A # starts a comment only at the start of a line. Here it and the words after it would be sent as arguments."
	case c.surplus > 0:
		finding.Message = fmt.Sprintf("Argument %d of %s is left over. Put a value that has spaces in quotes. Write: %s",
			c.surplus, c.Verb(), usage(c.Name, c.spec))
	case !c.WellFormed():
		finding.Message = fmt.Sprintf("%s takes %s. Write: %s", c.Verb(), c.arityInWords(), usage(c.Name, c.spec))
	default:
		return nil
	}
	return []providers.Finding{finding}
}

func usage(name string, spec *spec) string { return strings.TrimSpace(name + " " + spec.hint) }

func (c *Call) arityInWords() string {
	nameWords := 1 + strings.Count(c.Name, " ")
	wanted, bound := c.spec.arity-nameWords, ""
	if c.spec.arity < 0 {
		wanted, bound = -c.spec.arity-nameWords, "at least "
	}
	noun := "arguments"
	if wanted == 1 {
		noun = "argument"
	}
	return fmt.Sprintf("%s%d %s, not %d", bound, wanted, noun, len(c.Args)-nameWords)
}

// otherWords are what other stores call Redis's commands.
var otherWords = map[string]string{"DELETE": "DEL", "REMOVE": "DEL", "PUT": "SET", "PREFIX": "SCAN", "EXIT": "QUIT",
	"USE": "SELECT"}

func (c *Call) unknownCommand(commands table) providers.Finding {
	finding := providers.Finding{Code: providers.UnknownCommand,
		Message: c.Verb() + " is not a Redis command that Keyplan knows."}
	parent := c.Name[:strings.IndexByte(c.Name, ' ')+1]
	if parent == "ACL " { // A mistyped subcommand may be replaced by a password.
		finding.Message = "This is not a subcommand of ACL that Keyplan knows."
	}
	near := otherWords[c.Name]
	if near == "" {
		near = inventory.Nearest(c.Name, commands.names(parent))
	}
	if near == "" {
		return finding
	}
	finding.Message += " Did you mean " + near + "?"
	words := strings.Fields(near)
	if c.Name == "PREFIX" && len(c.Args) == 2 {
		finding.Fix = scanText(inventory.EscapeGlob(c.Args[1]) + "*")
	} else if len(words) <= len(c.Args) {
		// A guess at a write is never certain enough.
		if meant := newCall(commands, append(words, c.Args[len(words):]...)); meant.Class == Read && meant.WellFormed() {
			finding.Fix = texts.QuoteAll(meant.Args...)
		}
	}
	return finding
}

func (c *Call) dataFindings(inv *inventory.Inventory) []providers.Finding {
	var findings []providers.Finding
	add := func(finding *providers.Finding) {
		if finding != nil && !slices.ContainsFunc(findings, func(other providers.Finding) bool {
			return other.Message == finding.Message
		}) {
			findings = append(findings, *finding)
		}
	}
	switch c.Name {
	case "KEYS":
		add(&providers.Finding{Code: providers.BlocksServer, Fix: scanText(c.Args[1]),
			Message: "KEYS walks the whole database while every other client waits. SCAN does the same in small steps."})
		add(c.checkPattern(1, inv))
	case "SCAN":
		if at := c.Find(2, "MATCH"); at > 0 && at+1 < len(c.Args) {
			add(c.checkPattern(at+1, inv))
		}
	}
	// Looking for a name's neighbours takes time in a large inventory.
	const maxChecked = 200
	for _, key := range c.Keys[:min(len(c.Keys), maxChecked)] {
		if len(findings) < maxFindings {
			add(c.checkKey(key, inv))
		}
	}
	return findings
}

// with returns the call's text with one argument replaced.
func (c *Call) with(at int, arg string) string {
	args := slices.Clone(c.Args)
	args[at] = arg
	return texts.QuoteAll(args...)
}
