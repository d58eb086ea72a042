package explorer

import (
	"fmt"
	"go/format"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"keyplan/internal/texts"
	"keyplan/providers/inventory"
)

// Language is one that Generate Code writes.
type Language struct {
	Name  string
	write func(typeName string, fields []field) string
}

// Languages are offered in this order.
var Languages = []Language{{"Go", writeGo}, {"TypeScript", writeTypeScript}, {"Python", writePython},
	{"Java", writeJava}}

// Code declares a type for one row of a group, as [RowType] gives it. Names from the database appear only
// as identifiers made from their letters, or inside string literals.
func (l Language) Code(group *inventory.Group) string {
	columns := group.Columns
	fields := make([]field, len(columns))
	taken := map[string]bool{}
	for i, column := range columns {
		words := wordsOf(column.Name, "field")
		for n := 2; taken[strings.Join(words, "")]; n++ {
			words = append(wordsOf(column.Name, "field"), strconv.Itoa(n))
		}
		taken[strings.Join(words, "")] = true
		fields[i] = field{name: column.Name, words: words, kind: kindOf(column.Type), optional: group.Prefix == "" &&
			!column.NotNull && !column.Primary}
	}
	return l.write(pascal(wordsOf(group.Name, "table"))+"Row", fields)
}

type field struct {
	name     string
	words    []string
	kind     kind
	optional bool
}

// kind is a column's type as far as every language can tell them apart.
type kind int

const (
	kindText kind = iota
	kindInteger
	kindNumber
	kindBool
	kindObject
	kindBytes
)

// kindOf takes exact decimals as text, since a float would round them.
func kindOf(columnType string) kind {
	name := strings.ToLower(columnType)
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
	}
	switch {
	case has("[]", "json", "object", "array", "struct", "map", "document"):
		return kindObject
	case has("interval", "point", "range", "enum"):
		return kindText
	case has("int", "serial", "long"):
		return kindInteger
	case has("number", "real", "float", "double"):
		return kindNumber
	case has("bool"):
		return kindBool
	case has("blob", "bytea", "bin"):
		return kindBytes
	}
	return kindText
}

// wordsOf cuts a name into lower-case ASCII words, and puts lead in front unless
// the first starts with a letter.
func wordsOf(name, lead string) []string {
	var spaced strings.Builder
	var previous rune
	for _, r := range name {
		plain := r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
		if !plain || (unicode.IsUpper(r) && unicode.IsLower(previous)) {
			spaced.WriteByte(' ')
		}
		if plain {
			spaced.WriteRune(unicode.ToLower(r))
		}
		previous = r
	}
	words := strings.Fields(spaced.String())
	if len(words) == 0 || words[0][0] <= '9' {
		words = slices.Insert(words, 0, lead)
	}
	return words
}

func pascal(words []string) string {
	var name strings.Builder
	for _, word := range words {
		name.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return name.String()
}

// literal writes a string as TypeScript, Python and Java all read it.
func literal(s string) string {
	return string(texts.AppendJSON(nil, strings.ToValidUTF8(s, "\ufffd")))
}

func unreserved(name, reserved string) string {
	if slices.Contains(strings.Fields(reserved), name) {
		return name + "_"
	}
	return name
}

func writeGo(typeName string, fields []field) string {
	var code strings.Builder
	fmt.Fprintf(&code, "type %s struct {\n", typeName)
	for _, f := range fields {
		words := slices.Clone(f.words)
		for i, word := range words {
			if word == "id" || word == "url" {
				words[i] = strings.ToUpper(word)
			}
		}
		goType := [...]string{"string", "int64", "float64", "bool", "json.RawMessage", "[]byte"}[f.kind]
		if f.optional && f.kind < kindObject {
			goType = "*" + goType
		}
		tag := "json:" + strconv.Quote(f.name)
		if strconv.CanBackquote(tag) {
			tag = "`" + tag + "`"
		} else {
			tag = strconv.Quote(tag)
		}
		fmt.Fprintf(&code, "%s %s %s\n", pascal(words), goType, tag)
	}
	source := code.String() + "}\n"
	if slices.ContainsFunc(fields, func(f field) bool { return f.kind == kindObject }) {
		source = "import \"encoding/json\"\n\n" + source
	}
	formatted, _ := format.Source([]byte(source)) // the source is valid by construction
	return string(formatted)
}

func writeTypeScript(typeName string, fields []field) string {
	var code strings.Builder
	fmt.Fprintf(&code, "export interface %s {\n", typeName)
	for _, f := range fields {
		name := f.name
		if name != strings.Join(f.words, "_") && name != f.words[0]+pascal(f.words[1:]) {
			name = literal(name)
		}
		tsType := [...]string{"string", "number", "number", "boolean", "unknown", "Uint8Array"}[f.kind]
		if f.optional && f.kind != kindObject {
			tsType += " | null"
		}
		fmt.Fprintf(&code, "  %s: %s;\n", name, tsType)
	}
	return code.String() + "}\n"
}

// pythonReserved includes the names that the class body itself needs.
const pythonReserved = "and as assert async await break class continue def del elif else except finally for from global if import in is " +
	"lambda nonlocal not or pass raise return try while with yield field str int float bool object bytes"

func writePython(typeName string, fields []field) string {
	var body strings.Builder
	imports := "dataclass"
	for _, f := range fields {
		name := unreserved(strings.Join(f.words, "_"), pythonReserved)
		fmt.Fprintf(&body, "    %s: %s", name, [...]string{"str", "int", "float", "bool", "object", "bytes"}[f.kind])
		if f.optional && f.kind != kindObject {
			body.WriteString(" | None")
		}
		if name != f.name {
			imports = "dataclass, field"
			fmt.Fprintf(&body, ` = field(metadata={"name": %s})`, literal(f.name))
		}
		body.WriteByte('\n')
	}
	if len(fields) == 0 {
		body.WriteString("    pass\n")
	}
	return fmt.Sprintf("from dataclasses import %s\n\n\n@dataclass\nclass %s:\n%s", imports, typeName, &body)
}

// javaReserved includes the names that a record's component may not have.
const javaReserved = "abstract assert boolean break byte case catch char class const continue default do double else enum extends false final " +
	"finally float for goto if implements import instanceof int interface long native new null package private protected public return short " +
	"static strictfp super switch synchronized this throw throws transient true try void volatile while " +
	"clone finalize getClass hashCode notify notifyAll toString wait"

func writeJava(typeName string, fields []field) string {
	var imports string
	components := make([]string, len(fields))
	for i, f := range fields {
		name := unreserved(f.words[0]+pascal(f.words[1:]), javaReserved)
		components[i] = [...]string{"String", "Long", "Double", "Boolean", "Object", "byte[]"}[f.kind] + " " + name
		if name != f.name {
			imports = "import com.fasterxml.jackson.annotation.JsonProperty;\n\n"
			components[i] = "@JsonProperty(" + literal(f.name) + ") " + components[i]
		}
	}
	return fmt.Sprintf("%spublic record %s(\n    %s) {}\n", imports, typeName, strings.Join(components, ",\n    "))
}
