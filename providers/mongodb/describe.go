package mongodb

import (
	"cmp"
	"context"
	"math/big"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/tables"
)

// Describe takes the fields from a sample and from the collection's validator.
func (p *provider) Describe(ctx context.Context, table *inventory.Group) (*tables.TableRules, error) {
	group := inventory.Group{Table: cmp.Or(table.Table, table.Name)}
	specifications, err := p.database.ListCollectionSpecifications(ctx, bson.D{{Key: "name", Value: group.Table}})
	if err == nil {
		err = p.readGroup(ctx, &group)
	}
	if err != nil {
		return nil, readError(ctx, err)
	}
	rules := &tables.TableRules{}
	for _, column := range group.Columns {
		typeName, _, _ := strings.Cut(column.Type, typeSeparator)
		setType(fieldRules(rules, column.Name), typeName)
	}
	for _, specification := range specifications {
		applyValidator(rules, specification.Options.Lookup("validator"))
	}
	for _, index := range group.Indexes {
		if index.Unique {
			rules.Unique = append(rules.Unique, index.Columns)
		}
	}
	// An empty collection with no validator takes any document.
	if len(rules.Columns) == 0 {
		setType(fieldRules(rules, "name"), "string")
		setType(fieldRules(rules, "created_at"), "date")
	}
	return rules, nil
}

// fieldRules returns the rules of a field, which it adds if they are new.
func fieldRules(rules *tables.TableRules, name string) *tables.ColumnRules {
	i := slices.IndexFunc(rules.Columns, func(column tables.ColumnRules) bool { return column.Name == name })
	if i < 0 {
		i = len(rules.Columns)
		rules.Columns = append(rules.Columns, tables.ColumnRules{Name: name, Type: "string", Kind: tables.DataText})
	}
	return &rules.Columns[i]
}

func setType(field *tables.ColumnRules, typeName string) {
	field.Type, field.Kind, field.Scale = typeName, tables.DataOther, 0
	switch typeName {
	case "string":
		field.Kind = tables.DataText
	case "int", "long":
		field.Kind = tables.DataInteger
	case "double", "decimal", "number":
		field.Kind, field.Scale = tables.DataDecimal, 2
	case "bool", "boolean":
		field.Kind = tables.DataBool
	case "date":
		field.Kind = tables.DataTimestamp
	case "binData":
		field.Kind = tables.DataBytes
	default:
		// Nested values and references are copied from existing documents, not left out.
		field.Generated, field.NotNull = field.Name == "_id" && typeName == "objectId", typeName != "null"
	}
}

func applyValidator(rules *tables.TableRules, validator bson.RawValue) {
	for _, clause := range elementsOf(validator) {
		schema, ok := clause.Value().DocumentOK()
		if clause.Key() != "$jsonSchema" || !ok {
			for i := range rules.Columns {
				field := &rules.Columns[i]
				if field.Name == clause.Key() || (strings.HasPrefix(clause.Key(), "$") && field.Name != "_id") {
					field.Opaque, field.NotNull = true, true
				}
			}
			continue
		}
		for _, property := range elementsOf(schema.Lookup("properties")) {
			field := fieldRules(rules, property.Key())
			for _, keyword := range elementsOf(property.Value()) {
				applyKeyword(field, keyword.Key(), keyword.Value())
			}
			narrowExclusive(field, property.Value())
			field.NotNull = false
		}
		for _, required := range valuesOf(schema.Lookup("required")) {
			fieldRules(rules, cellOf(required).Text).NotNull = true
		}
	}
}

func applyKeyword(field *tables.ColumnRules, keyword string, value bson.RawValue) {
	size, _ := value.AsInt64OK()
	switch keyword {
	case "bsonType", "type":
		types := slices.DeleteFunc(valuesOf(value), func(name bson.RawValue) bool { return cellOf(name).Text == "null" })
		setType(field, cellOf(append(types, value)[0]).Text)
	case "enum":
		for _, choice := range valuesOf(value) {
			field.Choices = append(field.Choices, providers.Cell{Kind: providers.KindJSON, Text: extendedJSON(choice)})
		}
	case "minimum":
		field.Min = tables.DataDecimal.Magnitude(cellOf(value).Text)
	case "maximum":
		field.Max = tables.DataDecimal.Magnitude(cellOf(value).Text)
	case "minLength":
		field.MinLength = int(size)
	case "maxLength":
		field.MaxLength = int(size)
	case "title", "description", "exclusiveMinimum", "exclusiveMaximum":
	default:
		field.Opaque = true
	}
}

// narrowExclusive moves a bound that is not itself allowed by less than any step between values.
func narrowExclusive(field *tables.ColumnRules, schema bson.RawValue) {
	for _, keyword := range elementsOf(schema) {
		if set, _ := keyword.Value().BooleanOK(); set && keyword.Key() == "exclusiveMinimum" && field.Min != nil {
			field.Min.Add(field.Min, big.NewRat(1, 1000))
		} else if set && keyword.Key() == "exclusiveMaximum" && field.Max != nil {
			field.Max.Sub(field.Max, big.NewRat(1, 1000))
		}
	}
}
