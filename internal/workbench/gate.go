package workbench

import (
	"context"
	"slices"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// action is anything that wants to pass the gate.
type action struct {
	// status is where the action would run.
	status providers.Status
	// verb is "Run" if empty.
	verb string
	// what is read after the preview, which may add to it.
	what     string
	why      []string
	risk     providers.Risk
	readOnly bool
	wipes    bool
	drafted  bool
	// onlyRemoves says that the action is not carried out unless it is confirmed,
	// so there is nothing to ask if it would remove nothing.
	onlyRemoves bool
	// checked is the statement whose findings the question shows, or nil.
	checked *providers.Statement
	// fate ends the sentence on the affected keys, if not "would change".
	fate string
	// undoes is the id of the change that the action takes back, or "".
	undoes string
	// noUndo, unless it is "", overrules the preview.
	noUndo  string
	preview func(ctx context.Context) (*providers.Impact, error)

	// previewed says that impact and previewErr hold the answer of preview.
	previewed  bool
	impact     *providers.Impact
	previewErr error
	// promise is what the gate has said, or would say, of undo.
	promise promise
}

// look returns the preview, which is made once however many need it.
func (a *action) look(ctx context.Context) (*providers.Impact, error) {
	if !a.previewed {
		a.impact, a.previewErr = a.preview(ctx)
		a.previewed = true
	}
	return a.impact, a.previewErr
}

// pass is the gate, which every write goes through. It returns an error if the
// action must not run, and otherwise whether a person confirmed it.
func (c *Connection) pass(ctx context.Context, a *action, ask Asker) (confirmed bool, err error) {
	if c.marksFor(a).ReadOnly && !a.readOnly {
		return false, providers.Errorf(CodeReadOnly, "This connection is read-only, and only known reads run on it. Nothing was changed.")
	}
	question, err := c.question(ctx, a)
	if err != nil || question == nil {
		return false, err
	}
	err = question.put(ctx, ask)
	return err == nil, err
}

// marksFor returns the marks as they are now. A plain read needs none that are fresh.
func (c *Connection) marksFor(a *action) Marks {
	if !a.readOnly {
		c.workbench.reloadMarks()
	}
	return c.Marks()
}

// policy is a sentence on why a write asks whatever it does, or "".
func (a *action) policy(marks Marks) string {
	switch {
	case a.readOnly:
		return ""
	case marks.Production:
		return marks.why
	case a.drafted:
		return "This write was drafted, so it asks before it runs."
	}
	return ""
}

// question returns what the gate would ask, or nil if it lets the action through.
func (c *Connection) question(ctx context.Context, a *action) (*Question, error) {
	risky := a.risk == providers.Always
	var impact *providers.Impact
	var warnings []string
	if !a.readOnly {
		var err error
		impact, err = a.look(ctx)
		switch {
		case previewRefused(err) && a.risk == providers.Safe:
			impact = nil
		case previewRefused(err):
			impact, risky = nil, true
			warnings = []string{"What it would change could not be looked up: " + Message(err)}
		case err != nil:
			return nil, err
		case a.onlyRemoves && impact.Affected == 0:
			return nil, nil
		default:
			risky, warnings = risky || (impact.Loses && a.risk != providers.Safe), impact.Warnings
		}
		a.promise = c.promise(a, impact)
		c.refreshMarks() // the preview may have reached another server
	}
	marks := c.Marks()
	var why []string
	if risky {
		why = a.why
	}
	reasons := slices.DeleteFunc(slices.Concat(why, warnings, []string{a.policy(marks)}), func(s string) bool {
		return s == ""
	})
	if !risky && len(reasons) == 0 {
		return nil, nil
	}
	return c.word(a, marks, reasons, impact), nil
}

// withPreviewed adds what a preview has just seen to a reading, which may be partial
// or old, so that no finding denies a key that the question lists. Both may be nil.
func withPreviewed(inv *inventory.Inventory, impact *providers.Impact) *inventory.Inventory {
	if inv == nil || inv.Keys == nil || impact == nil {
		return inv
	}
	keys := make([]inventory.KeyInfo, len(impact.Changes))
	for i, change := range impact.Changes {
		keys[i] = change.KeyInfo
	}
	return inv.With(keys)
}

// previewRefused reports whether the database would not answer a preview, which
// says nothing of whether it would take the write.
func previewRefused(err error) bool {
	code := providers.CodeOf(err)
	return code == providers.CodePermission || code == providers.CodeStatement
}
