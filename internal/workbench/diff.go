package workbench

import (
	"cmp"
	"slices"
	"strings"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/providers/inventory"
)

// Diff is how two sources differ.
type Diff struct {
	A, B *Source
	Counts
	Same int64
	// Unknown counts the keys that were not read of one side, because that is damaged or they kept changing.
	Unknown int64
	// Rows are in order of name.
	Rows []Difference

	// busy are the keys that kept changing, in order of name.
	busy    []string
	caveats []string
}

// Counts are the keys that differ.
type Counts struct {
	Different, OnlyA, OnlyB int64
	// Expired counts those of OnlyA and OnlyB whose time has passed.
	Expired int64
}

// Total counts the keys that differ in any way.
func (c Counts) Total() int64 { return c.Different + c.OnlyA + c.OnlyB }

func (c *Counts) add(row *Difference) {
	switch row.State {
	case OnlyA:
		c.OnlyA++
	case OnlyB:
		c.OnlyB++
	default:
		c.Different++
	}
	if row.Expired {
		c.Expired++
	}
}

// DiffState is how a key differs.
type DiffState uint8

// The states.
const (
	Different DiffState = iota
	OnlyA
	OnlyB
)

// String is what --json prints.
func (s DiffState) String() string { return [...]string{"different", "only_a", "only_b"}[s] }

// Sign marks the state as a diff from A to B would.
func (s DiffState) Sign() string { return [...]string{"~", "-", "+"}[s] }

// Difference is a key that differs. Its Type is that in A, if it is there.
type Difference struct {
	inventory.Key
	State DiffState
	// Expired says that the key is on one side only, and that its time has passed.
	Expired bool
	// bytes is about its size on both sides together.
	bytes uint32
}

// Complete reports whether both sides were read whole.
func (d *Diff) Complete() bool { return !d.damaged() && len(d.busy) == 0 }

func (d *Diff) damaged() bool { return d.A.Origin.Damage != "" || d.B.Origin.Damage != "" }

// Describe puts a row's state into words.
func (d *Diff) Describe(row *Difference) string {
	words := [...]string{Different: "different", OnlyA: "only in " + d.A.Name, OnlyB: "only in " + d.B.Name}[row.State]
	if row.Expired {
		words += ", expired since"
	}
	return words
}

// Summary gives the counts in words.
func (d *Diff) Summary() string {
	parts := []string{
		explorer.Count(d.Same, "key is", "keys are") + " the same", explorer.Count(d.Different, "differs", "differ"),
		explorer.Count(d.OnlyA, "is", "are") + " only in " + d.A.Name,
		"and " + explorer.Count(d.OnlyB, "is", "are") + " only in " + d.B.Name + ".",
	}
	summary := strings.Join(parts, ", ")
	if d.Expired > 0 {
		summary += " Of those on one side only, " + explorer.Count(d.Expired, "has", "have") + " expired since."
	}
	return summary
}

// Notes are sentences on what was not compared.
func (d *Diff) Notes() []string {
	notes := slices.Clone(d.caveats)
	if d.damaged() {
		notes = append(notes, "This comparison is not complete. "+explorer.Keys(d.Unknown-int64(len(d.busy)))+
			" of the other side may or may not be in the part that was not read.")
	}
	for _, name := range d.busy {
		notes = append(notes, "The key "+texts.ShortName(name)+" was not compared, as it kept changing while it was read.")
	}
	return notes
}

// PrefixCounts are the differences under one prefix, which is "" for the keys that have none.
type PrefixCounts struct {
	Prefix string
	Counts
}

// Label names the prefix as the explorer does.
func (p *PrefixCounts) Label() string {
	if p.Prefix == "" {
		return "(no prefix)"
	}
	return p.Prefix + "*"
}

// Prefixes counts the rows by prefix, those with the most first.
func (d *Diff) Prefixes() []PrefixCounts {
	prefixes := []PrefixCounts{{}}
	for i := range d.Rows {
		at, prefix := 0, inventory.PrefixOf(d.Rows[i].Name)
		if prefix != "" {
			if prefixes[len(prefixes)-1].Prefix != prefix {
				prefixes = append(prefixes, PrefixCounts{Prefix: prefix})
			}
			at = len(prefixes) - 1
		}
		prefixes[at].add(&d.Rows[i])
	}
	slices.SortStableFunc(prefixes, func(a, b PrefixCounts) int { return cmp.Compare(b.Total(), a.Total()) })
	return slices.DeleteFunc(prefixes, func(p PrefixCounts) bool { return p.Total() == 0 })
}
