package eval

import (
	"context"
	"slices"

	"keyplan/providers"
	"keyplan/providers/keyquery"
)

// applyQuery carries out a key query's write on a scratch copy, which needs neither gate nor undo.
func applyQuery(ctx context.Context, provider providers.Provider, query *keyquery.Query) error {
	streamer, _ := provider.(providers.KeyStreamer)
	bulk, ok := provider.(providers.Bulk)
	if !ok {
		return providers.Errorf(providers.CodeUnsupported, "This engine cannot be written to.")
	}
	change, err := query.Change(ctx, streamer, keyquery.Options{})
	if err != nil {
		return err
	}
	var names []string
	if err := change.Match(ctx, func(name string) { names = append(names, name) }); err != nil || len(names) == 0 {
		return err
	}
	var records []providers.Record
	err = bulk.Export(ctx, providers.Selection{Keys: names}, func(part *providers.Record) error {
		if !part.Continues {
			records = append(records, providers.Record{Key: part.Key, ExpiresAt: part.ExpiresAt, Value: part.Value})
		}
		whole := &records[len(records)-1]
		whole.Items, whole.Stream = append(whole.Items, part.Items...), part.Stream
		return nil
	})
	if err != nil {
		return err
	}
	rewriter, err := change.Rewriter(ctx)
	if err != nil {
		return err
	}
	defer rewriter.Close()
	done, err := rewriter.Rewrite(records)
	if err != nil {
		return err
	}
	_, err = bulk.Apply(ctx, func(yield func(*providers.Write, error) bool) {
		for _, write := range done.Writes {
			if !yield(write, nil) {
				return
			}
		}
	}, providers.ApplyOptions{Journal: unkept(0), Warned: true})
	return err
}

// unkept is a journal that keeps nothing, and its attempt at so many writes, which all go ahead.
type unkept int

func (unkept) Keeps() bool                                            { return false }
func (unkept) Begin(_ string, w []*providers.Write) providers.Attempt { return unkept(len(w)) }
func (unkept) NeedsValue(int) bool                                    { return false }
func (unkept) Before(*providers.Record) error                         { return nil }
func (n unkept) Prepare() ([]bool, error) {
	return slices.Repeat([]bool{true}, int(n)), nil
}
func (unkept) After(*providers.Record) error { return nil }
func (unkept) Commit() error                 { return nil }
func (unkept) Abort()                        {}
