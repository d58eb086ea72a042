package mongodb

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/tables"
)

func (p *provider) Preview(ctx context.Context, statements []providers.Statement) (*providers.Impact, error) {
	impact := &providers.Impact{Loses: true, Affected: providers.Unknown, NoUndo: "Keyplan cannot undo a MongoDB command."}
	for _, statement := range statements {
		c, ok := statement.Native.(*command)
		if !ok {
			continue
		}
		targets := c.targets()
		if slices.ContainsFunc(targets, target.whole) && len(impact.Warnings) < providers.MaxChanges {
			impact.Warnings = append(impact.Warnings, fmt.Sprintf("This %s reaches every document of %s.", c.Verb(), texts.Name(c.collection())))
		}
		// Of several writes, each changes what the next one finds.
		if len(statements) == 1 && len(targets) == 1 && !targets[0].collated && riskWithin(targets[0].filter) == "" {
			p.count(ctx, c.collection(), targets[0], impact)
		}
	}
	if ctx.Err() != nil {
		return nil, readError(ctx, ctx.Err())
	}
	return impact, nil
}

// target is the documents that one write reaches.
type target struct {
	filter         bson.Raw
	many, collated bool
}

const emptyDocument = "\x05\x00\x00\x00\x00"

func (t target) whole() bool { return t.many && string(t.filter) == emptyDocument }

func (c *command) targets() []target {
	if c.name() == "drop" {
		return []target{{filter: bson.Raw(emptyDocument), many: true}}
	}
	var targets []target
	for _, write := range documentsOf(c.raw.Lookup(c.name() + "s")) {
		if filter, ok := write.Lookup("q").DocumentOK(); ok {
			limit, limited := write.Lookup("limit").AsInt64OK()
			multi, _ := write.Lookup("multi").BooleanOK()
			collated := !write.Lookup("collation").IsZero()
			targets = append(targets, target{filter: filter, many: multi || (limited && limit == 0), collated: collated})
		}
	}
	return targets
}

// count leaves the impact as it is if the documents cannot be counted cheaply.
func (p *provider) count(ctx context.Context, collection string, t target, impact *providers.Impact) {
	limit := int64(1)
	if t.many {
		limit += tables.MaxCounted
	}
	ctx, cancel := context.WithTimeout(ctx, tables.CountTime)
	defer cancel()
	// The write will find what the primary holds now, whatever the URL asks of reads.
	current := options.Collection().SetReadPreference(readpref.Primary()).SetReadConcern(readconcern.Local())
	documents := p.database.Collection(collection, current)
	count, err := documents.CountDocuments(ctx, t.filter, options.Count().SetLimit(limit))
	if count > tables.MaxCounted {
		impact.Warnings = append(impact.Warnings,
			fmt.Sprintf("It reaches more than %s documents.", humanize.Comma(tables.MaxCounted)))
	} else if err == nil {
		impact.Affected = count
	}
}
