package plan

import (
	"context"
	"strings"

	"keyplan/plan/internal/words"
	"keyplan/providers"
)

// Builtin returns the drafter that needs no model, account or network.
func Builtin() Drafter { return builtin{} }

type builtin struct{}

func (builtin) Name() string { return "built-in" }

func (builtin) draft(_ context.Context, request Request) (*Draft, error) {
	said := words.SetOf(request.Objective)
	if request.Inventory != nil && (said["list"] || said["show"]) {
		for i, group := range request.Inventory.Groups {
			intent := providers.Intent{Op: providers.OpScan, Prefix: group.Prefix}
			if group.Prefix == "" {
				intent = providers.Intent{Op: providers.OpSelect, Table: &request.Inventory.Groups[i]}
			}
			if text, err := request.Dialect.Compose(intent); err == nil && said.Names(group.Name) {
				return request.checked(text, "Lists "+providers.Name(group.Name)+"."), nil
			}
		}
	}
	return &Draft{Outcome: NoStatement, Question: "The objective names nothing in this database. Which name do you mean?"}, nil
}

// NamedKeys returns the few whole keys that the objective spells out or implies.
func NamedKeys(request Request) []string {
	var keys []string
	for word := range strings.FieldsSeq(request.Objective) {
		if strings.Contains(word, ":") && len(keys) < 8 {
			keys = append(keys, word)
		}
	}
	return keys
}
