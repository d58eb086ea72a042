package pane

import (
	"keyplan/internal/workbench"
	"keyplan/providers/decode"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/viewer"
)

// NewViewer returns a viewer that remembers formats by key shape, and can ask for a .proto file.
func (e *Env) NewViewer() *viewer.Value {
	v := viewer.NewValue(e.Jobs, e.Copying)
	v.Choices, v.AskSchema = e.Conn, e.askSchema
	return v
}

// askSchema asks for a .proto file, and for one of its messages if it has several.
func (e *Env) askSchema(use func(decode.Choice)) {
	slot := new(jobs.Slot)
	e.AskOpenPath("Read with a .proto file", "Open", nil, func(dialog *kit.Dialog, path string) {
		work := func(*jobs.Job) ([]string, error) { return decode.Messages(path) }
		jobs.Start(e.Jobs, slot, "", work, func(messages []string, err error) {
			if err != nil {
				dialog.Fail(workbench.Message(err))
				return
			}
			dialog.Close()
			list := kit.NewSelect(messages, messages[0])
			choose := func() { use(decode.Choice{Format: decode.Protobuf, Schema: path, Message: list.Selected}) }
			if len(messages) == 1 {
				choose()
				return
			}
			which := &kit.Dialog{Title: "Which message is it?", Width: 34, Body: kit.Pad(4, 2, list), Focus: list}
			which.Buttons = []*kit.Button{kit.NewPrimary("Read", nil, which.Closing(choose))}
			e.Dialogs.Show(which)
		})
	})
}
