package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"keyplan/internal/texts"
	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

// equality matches a name that is compared with quoted text. Other quoted text is matched too, so
// that what is inside it is passed over.
var equality = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(where|set)\b|(?:"((?:[^"]|"")+)"|([\pL_][\pL\pN_]*))\s*(?:=|==|<>|!=)\s*'((?:[^']|'')*)'|'(?:[^']|'')*'`)
})

// Compares reports whether a statement may have findings from [ValueFindings].
func Compares(statement providers.Statement) bool {
	return statement.Problem == nil && statement.Redacted == statement.Text && strings.Contains(statement.Text, "'") &&
		(keyquery.Of(statement) != nil || len(statement.Reads)+len(statement.Writes) == 0)
}

// ValueFindings tells where SQL compares a field with a text that its sampled values never have.
func ValueFindings(statement providers.Statement, inv *inventory.Inventory) (findings []providers.Finding) {
	if inv == nil || inv.Contents == nil || !Compares(statement) {
		return nil
	}
	text, fields, inWhere := statement.Text, fieldsRead(statement, inv), false
	for _, at := range equality().FindAllStringSubmatchIndex(text, 50) {
		if at[2] >= 0 {
			inWhere = strings.EqualFold(text[at[2]:at[3]], "where")
		}
		if at[8] < 0 || !inWhere {
			continue
		}
		name := strings.TrimPrefix(text[max(at[4], at[6]):max(at[5], at[7])], "$.")
		value := strings.ReplaceAll(text[at[8]:at[9]], "''", "'")
		if finding, near, found := unseenValue(name, value, fields); found {
			if near != "" && statement.ReadOnly {
				finding.Fix = text[:at[8]] + strings.ReplaceAll(near, "'", "''") + text[at[9]:]
			}
			findings = append(findings, finding)
		}
	}
	return findings
}

// fieldsRead returns the sampled fields of what a statement reads.
func fieldsRead(statement providers.Statement, inv *inventory.Inventory) (fields []*inventory.Field) {
	if query := keyquery.Of(statement); query != nil {
		for _, source := range query.Sources() {
			for _, family := range inv.Contents.Matching(source.Pattern) {
				fields = append(fields, map[bool][]*inventory.Field{false: family.Fields,
					true: family.ElementFields}[source.Elements]...)
			}
		}
		return fields
	}
	for _, table := range TablesIn(statement, inv) {
		fields = append(fields, inv.Contents.Tables[table.Name]...)
	}
	return fields
}

// TablesIn returns the tables whose names a statement has.
func TablesIn(statement providers.Statement, inv *inventory.Inventory) (tables []*inventory.Group) {
	said := words.SetOf(statement.Text)
	for i := range inv.Groups {
		if table := &inv.Groups[i]; table.Table != "" && said.Names(table.Table) {
			tables = append(tables, table)
		}
	}
	return tables
}

// unseenValue judges only a field whose few values recur, or one that has a near spelling.
func unseenValue(name, value string, fields []*inventory.Field) (finding providers.Finding, near string, found bool) {
	var values []string
	whole, repeats := true, true
	for _, field := range fields {
		if field.Name() == name && field.Kind == inventory.Text {
			values, whole, repeats = append(values, field.Common()...), whole && field.Whole, repeats && field.Repeats()
		}
	}
	if len(values) == 0 || slices.Contains(values, value) {
		return finding, "", false
	}
	near = inventory.NearestWord(value, slices.Compact(slices.Sorted(slices.Values(values))))
	message := fmt.Sprintf("No sampled %s is %s.", texts.ShortName(name), texts.ShortName(value))
	if whole {
		message = fmt.Sprintf("The field %s is never %s.", texts.ShortName(name), texts.ShortName(value))
	}
	if near != "" {
		message += " Did you mean " + texts.ShortName(near) + "?"
	}
	return providers.Finding{Code: providers.UnknownName, Message: message}, near, repeats || (whole && near != "")
}
