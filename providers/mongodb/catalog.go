package mongodb

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"golang.org/x/sync/errgroup"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

const (
	maxCollections = 200
	// Fields are learned from so many documents, and so many of them are kept.
	sampledDocuments, maxFields = 100, 100
	// readers is how many collections are read at once.
	readers = 8
	// sampleTime bounds the reading of one collection, since a view may be any pipeline.
	sampleTime = 3 * time.Second
	// typeSeparator stands between the types of a field that has several.
	typeSeparator = " | "
)

// fieldsPipeline keeps the values on the server, and returns each field's name and type.
const fieldsPipeline = `[{"$limit": %d}, {"$project": {"_id": 0, "fields": {"$map": {
	"input": {"$slice": [{"$objectToArray": "$$ROOT"}, %d]},
	"in": {"name": "$$this.k", "type": {"$type": "$$this.v"}}}}}}]`

// aggregate runs a pipeline of the engine's own, written in Extended JSON.
func aggregate[T any](ctx context.Context, collection *mongo.Collection, pipeline string) (results []T, err error) {
	var stages []bson.Raw
	if err := bson.UnmarshalExtJSON([]byte(pipeline), false, &stages); err != nil {
		return nil, err
	}
	cursor, err := collection.Aggregate(ctx, stages, options.Aggregate().SetAllowDiskUse(true))
	if err != nil {
		return nil, err
	}
	err = cursor.All(ctx, &results)
	return results, err
}

func (p *provider) Inventory(ctx context.Context) (*inventory.Inventory, error) {
	// In this form the list takes no lock, and needs no right to the whole database.
	namesOnly := options.ListCollections().SetNameOnly(true).SetAuthorizedCollections(true)
	cursor, err := p.database.ListCollections(ctx, bson.D{}, namesOnly)
	var all []struct{ Name, Type string }
	if err == nil {
		err = cursor.All(ctx, &all)
	}
	if err != nil {
		return nil, readError(ctx, err)
	}
	inv := &inventory.Inventory{ReadAt: time.Now()}
	for _, collection := range all {
		if !strings.HasPrefix(collection.Name, "system.") {
			inv.Groups = append(inv.Groups,
				inventory.Group{Name: collection.Name, Table: collection.Name, Kind: collection.Type, Count: providers.Unknown})
		}
	}
	inventory.SortGroups(inv.Groups)
	inv.Notes = []string{fmt.Sprintf("Fields are sampled from the first %d documents of each collection; others may exist.", sampledDocuments)}
	inv.Complete = len(inv.Groups) <= maxCollections
	if !inv.Complete {
		inv.Notes = slices.Insert(inv.Notes, 0, fmt.Sprintf("The reading stops at the first %d of %d collections, by name.", maxCollections, len(inv.Groups)))
		inv.Groups = inv.Groups[:maxCollections]
	}
	if err := p.readGroups(ctx, inv); err != nil {
		return nil, err
	}
	inventory.SortGroups(inv.Groups)
	return inv, nil
}

// readGroups fills in each group. One that is refused or slow is listed with what was learned.
func (p *provider) readGroups(ctx context.Context, inv *inventory.Inventory) error {
	var work errgroup.Group
	work.SetLimit(readers)
	failures := make([]error, len(inv.Groups))
	for i := range inv.Groups {
		work.Go(func() error {
			ctx, cancel := context.WithTimeout(ctx, sampleTime)
			defer cancel()
			failures[i] = p.readGroup(ctx, &inv.Groups[i])
			return nil
		})
	}
	if err := cmp.Or(work.Wait(), ctx.Err()); err != nil {
		return readError(ctx, err)
	}
	if i := slices.IndexFunc(failures, func(err error) bool { return err != nil }); i >= 0 {
		inv.Notes = append(inv.Notes, fmt.Sprintf("Some collections were not read in full, such as %s: %s",
			texts.Name(inv.Groups[i].Name), scrub(failures[i].Error())))
	}
	return nil
}

func (p *provider) readGroup(ctx context.Context, group *inventory.Group) error {
	collection := p.database.Collection(group.Table)
	columns, sampled, err := sampleFields(ctx, collection)
	if err != nil {
		return err
	}
	group.Columns = columns
	if sampled < sampledDocuments {
		group.Count = int64(sampled)
	} else if group.Kind == "collection" {
		count, err := collection.EstimatedDocumentCount(ctx)
		if err != nil {
			return err
		}
		group.Count, group.Estimated = count, true
	}
	if group.Kind != "view" {
		group.Indexes, err = readIndexes(ctx, collection)
	}
	return err
}

// sampleFields returns the fields in the order first seen, each with its types, the
// commonest first, and how many documents it looked at.
func sampleFields(ctx context.Context, collection *mongo.Collection) ([]inventory.Column, int, error) {
	type field struct{ Name, Type string }
	pipeline := fmt.Sprintf(fieldsPipeline, sampledDocuments, maxFields)
	documents, err := aggregate[struct{ Fields []field }](ctx, collection, pipeline)
	var columns []inventory.Column
	types, uses := map[string]map[string]int{}, map[string]int{}
	for _, document := range documents {
		for _, field := range document.Fields {
			uses[field.Name]++
			if types[field.Name] == nil && len(columns) < maxFields {
				types[field.Name] = map[string]int{}
				isID := field.Name == "_id"
				columns = append(columns, inventory.Column{Name: field.Name, Primary: isID, NotNull: isID})
			}
			if counts := types[field.Name]; counts != nil && field.Type != "null" {
				counts[field.Type]++
			}
		}
	}
	for i, column := range columns {
		counts := types[column.Name]
		names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
			return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b))
		})
		columns[i].Type = cmp.Or(strings.Join(names, typeSeparator), "null")
		columns[i].Rare = !column.Primary && (uses[column.Name] == 1 || 2*uses[column.Name] < len(documents))
	}
	return columns, len(documents), err
}

func readIndexes(ctx context.Context, collection *mongo.Collection) ([]inventory.Index, error) {
	specifications, err := collection.Indexes().ListSpecifications(ctx)
	indexes := make([]inventory.Index, len(specifications))
	for i, specification := range specifications {
		unique := specification.Name == "_id_" || (specification.Unique != nil && *specification.Unique)
		indexes[i] = inventory.Index{Name: specification.Name, Unique: unique}
		keys, _ := specification.KeysDocument.Elements()
		for _, key := range keys {
			indexes[i].Columns = append(indexes[i].Columns, key.Key())
		}
	}
	return indexes, err
}
