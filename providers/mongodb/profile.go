package mongodb

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/profiling"
	"keyplan/providers/tables"
)

// figuresPipeline groups twice, since one set of all distinct values could not spill to disk.
const figuresPipeline = `[{"$group": {"_id": {"$ifNull": [%s, null]}, "n": {"$sum": 1}}},
	{"$group": {"_id": null, "rows": {"$sum": "$n"}, "values": {"$sum": 1},
		"min": {"$min": "$_id"}, "max": {"$max": "$_id"},
		"nulls": {"$sum": {"$cond": [{"$eq": ["$_id", null]}, "$n", 0]}}}}]`

func (p *provider) Profile(
	ctx context.Context, table *inventory.Group, progress providers.Progress,
) (*tables.Profile, error) {
	collection := p.database.Collection(cmp.Or(table.Table, table.Name))
	columns, _, err := sampleFields(ctx, collection)
	if err != nil {
		return nil, readError(ctx, err)
	}
	profile, err := profiling.Run(ctx, len(columns), profiling.Queries{
		Aggregate: func(ctx context.Context, first int, into []tables.ColumnProfile) (int64, error) {
			return summarise(ctx, collection, columns[first:first+len(into)], into)
		},
		Sample: func(ctx context.Context, share float64, visit func([]providers.Cell)) error {
			return sample(ctx, collection, columns, share, visit)
		},
	}, progress)
	if err != nil {
		return nil, readError(ctx, err)
	}
	profile.Notes = append(profile.Notes, fmt.Sprintf("The fields are those of the first %d documents. A field that is absent counts as null.", sampledDocuments))
	return profile, nil
}

// fieldValue is the expression for a top-level field, whatever its name holds.
func fieldValue(name string) string {
	if name == "" || strings.ContainsAny(name, ".$") {
		return object("$getField", object("$literal", quote(name)))
	}
	return quote("$" + name)
}

// facets is a pipeline that gives the figures of each field, under its position, in one scan.
func facets(columns []inventory.Column) string {
	var pairs []string
	for i, column := range columns {
		pairs = append(pairs, strconv.Itoa(i), fmt.Sprintf(figuresPipeline, fieldValue(column.Name)))
	}
	return array(stage("$facet", object(pairs...)))
}

// summarise fills in the exact figures of some fields, and returns the count of documents.
func summarise(
	ctx context.Context, collection *mongo.Collection, columns []inventory.Column, into []tables.ColumnProfile,
) (rows int64, err error) {
	results, err := aggregate[map[string][]struct {
		Rows, Values, Nulls int64
		Min, Max            bson.RawValue
	}](ctx, collection, facets(columns))
	if err != nil {
		return 0, err
	}
	for i, column := range columns {
		into[i] = tables.ColumnProfile{Name: column.Name, Type: column.Type, Min: providers.Null, Max: providers.Null}
		for _, figures := range results[0][strconv.Itoa(i)] {
			rows, into[i].Nulls, into[i].Distinct = figures.Rows, figures.Nulls, figures.Values-min(figures.Nulls, 1)
			into[i].Min, into[i].Max = figure(figures.Min), figure(figures.Max)
		}
	}
	return rows, nil
}

// figure is cellOf for a profile, in which null and absent are the same.
func figure(value bson.RawValue) providers.Cell {
	if value.Type == bson.TypeNull {
		return providers.Null
	}
	return cellOf(value).Cut(providers.MaxPreviewBytes)
}

func sample(
	ctx context.Context, collection *mongo.Collection, columns []inventory.Column, share float64,
	visit func([]providers.Cell),
) error {
	// A long text is cut and a nested value named by its type, so that the sample stays small.
	const brief = `{"$let": {"vars": {"v": %s}, "in": {"$switch": {"default": "$$v", "branches": [
		{"case": {"$eq": [{"$type": "$$v"}, "string"]}, "then": {"$substrCP": ["$$v", 0, %d]}},
		{"case": {"$in": [{"$type": "$$v"}, ["object", "array", "binData"]]},
			"then": {"$concat": ["(", {"$type": "$$v"}, ")"]}}]}}}}`
	fields := make([]string, len(columns))
	for i, column := range columns {
		fields[i] = fmt.Sprintf(brief, fieldValue(column.Name), profiling.LabelBytes+1)
	}
	pipeline := array(fmt.Sprintf(`{"$match": {"$sampleRate": %g}}`, share),
		stage("$project", object("_id", "0", "fields", array(fields...))))
	documents, err := aggregate[struct{ Fields bson.RawValue }](ctx, collection, pipeline)
	row := make([]providers.Cell, len(columns))
	for _, document := range documents {
		for i, value := range valuesOf(document.Fields) {
			row[i] = figure(value)
		}
		visit(row)
	}
	return err
}
