package plan

import (
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/plan/internal/masking"
	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// maxSuggestions is how many objectives [Suggest] offers.
const maxSuggestions = 4

// Suggest returns a few objectives that fit the request's database. The built-in drafter
// answers each with a statement that only reads.
func Suggest(request Request) []string {
	if request.Inventory == nil {
		return nil
	}
	var objectives []string
	for _, request.Objective = range ideas(request.Inventory) {
		if len(objectives) == maxSuggestions {
			break
		}
		draft := request.builtinDraft()
		if texts.Printable(request.Objective) && draft.Outcome == Drafted && draft.Review.Statement.ReadOnly &&
			len(draft.Review.Findings) == 0 {
			objectives = append(objectives, request.Objective)
		}
	}
	return objectives
}

// ideas returns objectives about the largest groups, those of different kinds first.
func ideas(inv *inventory.Inventory) []string {
	var byKind [4][]string
	for _, group := range inv.Groups[:min(len(inv.Groups), 3)] {
		noun := strings.TrimSuffix(group.Name, ":*")
		if !words.Plural(noun) {
			noun = group.Name
		}
		byKind[2] = append(byKind[2], "count "+noun)
		byKind[3] = append(byKind[3], "list "+noun)
		for _, field := range fieldsOf(inv, group) {
			// A name such as "atm" tells nobody what the objective is about.
			if !slices.ContainsFunc(words.Split(field.Name()), func(word string) bool {
				return masking.IsCommon(words.Stem(word))
			}) {
				continue
			}
			if field.Kind == inventory.Text && field.Repeats() && len(field.Values) > 1 {
				byKind[0] = append(byKind[0], "count "+noun+" by "+field.Name())
			} else if field.Kind == inventory.Number && !strings.HasSuffix(words.Form(field.Name()), "id") {
				byKind[1] = append(byKind[1], "top 10 "+noun+" by "+field.Name())
			}
		}
	}
	var all []string
	for round := range 3 {
		for _, objectives := range byKind {
			all = append(all, objectives[min(round, len(objectives)):min(round+1, len(objectives))]...)
		}
	}
	return all
}

func fieldsOf(inv *inventory.Inventory, group inventory.Group) []*inventory.Field {
	if inv.Contents == nil {
		return nil
	}
	for _, family := range inv.Contents.Families {
		if group.Prefix != "" && strings.HasPrefix(family.Names[0], group.Prefix) {
			return family.Fields
		}
	}
	return inv.Contents.Tables[group.Name]
}

// Complete returns the names and fields that could end the last word of an objective. inv may be nil.
func Complete(objective string, inv *inventory.Inventory) providers.Completion {
	from := strings.LastIndexAny(objective, " \t\n,(\"'") + 1
	completion, typed := providers.Completion{From: from}, objective[from:]
	if inv == nil || typed == "" {
		return completion
	}
	offer := func(name string) bool {
		fits := len(name) > len(typed) && strings.EqualFold(name[:len(typed)], typed)
		if fits && texts.Printable(name) && !strings.Contains(name, " ") && !slices.Contains(completion.Candidates, name) {
			completion.Candidates = append(completion.Candidates, name)
		}
		return len(completion.Candidates) < providers.MaxCandidates
	}
	for _, name := range namesIn(inv) {
		if !offer(name) {
			return completion
		}
	}
	at, end := inventory.Span(inv.Keys, typed)
	for end = min(end, at+1000); at < end; at++ {
		// A group's keys are offered once its colon is typed.
		name := inv.Keys.At(at).Name
		if strings.Contains(typed, ":") == strings.Contains(name, ":") && !offer(name) {
			break
		}
	}
	return completion
}

// namesIn returns the names of a reading's groups, and then of their parts and fields.
func namesIn(inv *inventory.Inventory) []string {
	var names, inner []string
	for i := range inv.Groups {
		group := &inv.Groups[i]
		names = append(names, strings.TrimSuffix(group.Name, ":*"))
		for j := 0; (group.Declared || group.Table != "") && j < len(group.Columns); j++ {
			inner = append(inner, group.Columns[j].Name)
		}
		for _, shape := range group.Shapes {
			inner = append(inner, shape.Fields...)
			for _, segment := range shape.Segments {
				inner = append(inner, segment.Text)
			}
		}
	}
	for i := 0; inv.Contents != nil && i < len(inv.Contents.Families); i++ {
		for _, field := range slices.Concat(inv.Contents.Families[i].Fields, inv.Contents.Families[i].ElementFields) {
			inner = append(inner, field.Path[len(field.Path)-1])
		}
	}
	return append(names, inner...)
}
