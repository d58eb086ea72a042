package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"keyplan/providers"
	"keyplan/providers/decode"
	"keyplan/providers/keyquery"
)

// decoding is what --decode and its companions ask for.
type decoding struct {
	format string
	choice decode.Choice
	// ofQuery says that the result is a key query's, whose fields have been read in the chosen format already.
	ofQuery bool
	// problems counts the values that were left as they are, and first says why for the first of them.
	problems int
	first    *decode.Problem
}

const autoFormat = "auto"

func (d *decoding) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&d.format, "decode", "", "print values decoded; --decode=`FORMAT` chooses the format")
	cmd.Flags().Lookup("decode").NoOptDefVal = autoFormat
	cmd.Flags().StringVar(&d.choice.Schema, "proto", "", "decode values as Protobuf, with this .proto `FILE`")
	cmd.Flags().StringVar(&d.choice.Message, "message", "", "the `NAME` of the message in that file")
}

// check refuses a wrong request before anything runs.
func (d *decoding) check() error {
	format, known := decode.FormatNamed(d.format)
	switch {
	case !known && d.format != "" && !strings.EqualFold(d.format, autoFormat):
		var names []string
		for _, format := range decode.Formats() {
			names = append(names, string(format))
		}
		return usageError("--decode takes one of: %s.", strings.Join(names, ", "))
	case d.choice.Schema == "" && d.choice.Message != "", d.choice.Schema != "" && known && format != decode.Protobuf:
		return usageError("--message goes with --proto, and --proto with no other format.")
	case d.choice.Schema != "":
		format, d.format = decode.Protobuf, string(decode.Protobuf)
		if err := d.choice.Check(); err != nil {
			return usageError("--proto: %v.", err)
		}
	}
	d.choice.Format = format
	return nil
}

// apply returns a result whose pages are decoded as they are fetched.
func (d *decoding) apply(page *providers.Result) *providers.Result {
	if d.format == "" {
		return page
	}
	decoded := *page
	decoded.Rows = make([][]providers.Cell, len(page.Rows))
	for i, row := range page.Rows {
		decoded.Rows[i] = slices.Clone(row)
		for column, cell := range row {
			if name := page.Columns[column]; (page.Keyed && column == 0) || name == "key" || name == "field" {
				decoded.Rows[i][column].Text = decode.Name(cell.Text)
			} else if cell.Kind == providers.KindText && !cell.Partial() {
				decoded.Rows[i][column] = d.cell(cell, name)
			}
		}
	}
	if d.problems > 0 {
		note := fmt.Sprintf("Values left as they are: %d. For the first, %v.", d.problems, d.first)
		decoded.Notes = append(slices.Clone(page.Notes), note)
	}
	if page.Next != nil {
		decoded.Next = func(ctx context.Context) (*providers.Result, error) {
			next, err := page.Next(ctx)
			if err != nil {
				return nil, err
			}
			return d.apply(next), nil
		}
	}
	return &decoded
}

func (d *decoding) cell(cell providers.Cell, column string) providers.Cell {
	choice := d.choice
	if d.ofQuery && column != keyquery.Value && column != keyquery.Member {
		choice = decode.Choice{}
	}
	value := decode.As(cell.Text, choice)
	switch {
	case value.Problem != nil:
		if d.problems == 0 {
			d.first = value.Problem
		}
		d.problems++
		return cell
	case value.Object && value.Text[0] != '"':
		return providers.Cell{Kind: providers.KindJSON, Text: value.Text}
	}
	return providers.Text(value.Plain())
}
