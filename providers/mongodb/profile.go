package mongodb

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"golang.org/x/sync/errgroup"

	"keyplan/providers"
	"keyplan/providers/histogram"
)

// profileWorkers is how many fields are summarised at once.
const profileWorkers = 2

// figuresPipeline groups twice, since one set of all distinct values could not spill to disk.
const figuresPipeline = `[{"$group": {"_id": {"$ifNull": [%s, null]}, "n": {"$sum": 1}}},
	{"$group": {"_id": null, "rows": {"$sum": "$n"}, "values": {"$sum": 1}, "min": {"$min": "$_id"}, "max": {"$max": "$_id"},
		"nulls": {"$sum": {"$cond": [{"$eq": ["$_id", null]}, "$n", 0]}}}}]`

func (p *provider) Profile(ctx context.Context, table *providers.Group, progress providers.Progress) (*providers.Profile, error) {
	collection := p.database.Collection(cmp.Or(table.Table, table.Name))
	columns, _, err := sampleFields(ctx, collection)
	if err != nil {
		return nil, readError(ctx, err)
	}
	profile := &providers.Profile{Columns: make([]providers.ColumnProfile, len(columns)), Notes: []string{
		fmt.Sprintf("The fields are those of the first %d documents. A field that is absent counts as null.", sampledDocuments)}}
	done, total := int64(0), int64(len(columns)+1)
	progress.Report(done, total)

	var mu sync.Mutex
	steps, stepCtx := errgroup.WithContext(ctx)
	steps.SetLimit(profileWorkers)
	for i, column := range columns {
		steps.Go(func() error {
			rows, err := summarise(stepCtx, collection, column, &profile.Columns[i])
			mu.Lock()
			defer mu.Unlock()
			profile.Rows, done = max(profile.Rows, rows), done+1
			progress.Report(done, total)
			return err
		})
	}
	if err = steps.Wait(); err == nil && len(columns) > 0 {
		err = drawHistograms(ctx, collection, profile)
	}
	if err != nil {
		return nil, readError(ctx, err)
	}
	progress.Report(total, total)
	return profile, nil
}

// fieldValue is the expression for a top-level field, whatever its name holds.
func fieldValue(name string) string {
	if name == "" || strings.ContainsAny(name, ".$") {
		return object("$getField", object("$literal", quote(name)))
	}
	return quote("$" + name)
}

// summarise fills in the exact figures of a field, and returns the count of documents.
func summarise(ctx context.Context, collection *mongo.Collection, column providers.Column, into *providers.ColumnProfile) (int64, error) {
	results, err := aggregate[struct {
		Rows, Values, Nulls int64
		Min, Max            bson.RawValue
	}](ctx, collection, fmt.Sprintf(figuresPipeline, fieldValue(column.Name)))
	*into = providers.ColumnProfile{Name: column.Name, Type: column.Type, Min: providers.Null, Max: providers.Null}
	if err != nil || len(results) == 0 {
		return 0, err
	}
	figures := results[0]
	into.Nulls, into.Distinct = figures.Nulls, figures.Values-min(figures.Nulls, 1)
	if into.Distinct > 0 {
		into.Min, into.Max = cellOf(figures.Min).Cut(providers.MaxPreviewBytes), cellOf(figures.Max).Cut(providers.MaxPreviewBytes)
	}
	return figures.Rows, nil
}

func drawHistograms(ctx context.Context, collection *mongo.Collection, profile *providers.Profile) error {
	// A long text is cut and a nested value named by its type, so that the sample stays small.
	const brief = `{"$let": {"vars": {"v": %s}, "in": {"$switch": {"default": "$$v", "branches": [
		{"case": {"$eq": [{"$type": "$$v"}, "string"]}, "then": {"$substrCP": ["$$v", 0, %d]}},
		{"case": {"$in": [{"$type": "$$v"}, ["object", "array", "binData"]]}, "then": {"$concat": ["(", {"$type": "$$v"}, ")"]}}]}}}}`
	fields, sample := make([]string, len(profile.Columns)), ""
	for i, column := range profile.Columns {
		fields[i] = fmt.Sprintf(brief, fieldValue(column.Name), histogram.LabelBytes+1)
	}
	if profile.Rows > 2*histogram.SampleRows {
		sample = fmt.Sprintf(`{"$match": {"$sampleRate": %g}}`, histogram.SampleRows/float64(profile.Rows))
	}
	documents, err := aggregate[struct{ Fields bson.RawValue }](ctx, collection, array(sample, stage("$project", object("_id", "0", "fields", array(fields...)))))
	values := make([]histogram.Values, len(fields))
	for _, document := range documents {
		for i, value := range valuesOf(document.Fields) {
			if value.Type != bson.TypeNull {
				values[i].Add(cellOf(value))
			}
		}
	}
	histogram.Draw(profile, values, int64(len(documents)))
	return err
}
