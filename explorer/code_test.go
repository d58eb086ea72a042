package explorer

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"keyplan/providers/inventory"
)

func TestCodeNamesTheRow(t *testing.T) {
	users := &inventory.Group{Name: "users:*", Prefix: "users:", Declared: true, Kind: "relational",
		Columns: []inventory.Column{{Name: "id", Type: "string", Primary: true}, {Name: "signed_up", Type: "number"}}}
	for i, want := range []string{
		"type UsersRow struct {\n\tID       string  `json:\"id\"`\n\tSignedUp float64 `json:\"signed_up\"`\n}\n",
		"export interface UsersRow {\n  id: string;\n  signed_up: number;\n}\n",
		"@dataclass\nclass UsersRow:\n    id: str\n    signed_up: float\n",
		"public record UsersRow(\n    String id,\n    @JsonProperty(\"signed_up\") Double signedUp) {}\n",
	} {
		if got := Languages[i].Code(users); !strings.HasSuffix(got, want) {
			t.Errorf("%s:\n%s", Languages[i].Name, got)
		}
	}
}

func hostileTable() *inventory.Group {
	table := &inventory.Group{Name: "1 */ drop\n"}
	for _, name := range []string{"class", "a b", "a_b", "aB", "", "9", "`\"\\u000a\n*/ exit(1)", "名前", "field", "int"} {
		table.Columns = append(table.Columns, inventory.Column{Name: name, Type: "text"})
	}
	return table
}

func TestHostileNamesStayTextInGo(t *testing.T) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "row.go", "package row\n"+Languages[0].Code(hostileTable()), 0)
	if err != nil {
		t.Fatal(err)
	}
	checked, err := (&types.Config{Importer: importer.Default()}).Check("row", files, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if row := checked.Scope().Lookup("Table1DropRow").Type().Underlying().(*types.Struct); row.NumFields() != len(hostileTable().Columns) {
		t.Errorf("the row is %s", row)
	}
}

func TestHostileNamesStayTextInOtherLanguages(t *testing.T) {
	annotation := "package com.fasterxml.jackson.annotation; public @interface JsonProperty { String value(); }"
	for language, command := range map[int][]string{2: {"python3", "Table1DropRow.py"}, 3: {"javac", "-encoding", "UTF-8", "Table1DropRow.java", "JsonProperty.java"}} {
		t.Run(Languages[language].Name, func(t *testing.T) {
			if _, err := exec.LookPath(command[0]); err != nil {
				t.Skip(command[0] + " is not installed")
			}
			dir := t.TempDir()
			code := Languages[language].Code(hostileTable())
			for name, text := range map[string]string{"Table1DropRow.py": code, "Table1DropRow.java": code, "JsonProperty.java": annotation} {
				if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			run := exec.CommandContext(t.Context(), command[0], command[1:]...)
			run.Dir = dir
			if output, err := run.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s\n%s", err, output, code)
			}
		})
	}
}
