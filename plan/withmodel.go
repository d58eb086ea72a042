package plan

import (
	"context"
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/plan/internal/masking"
	"keyplan/plan/internal/words"
	"keyplan/plan/model"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// maxRepairFindings bounds the repair turn, as one statement can name many keys.
const maxRepairFindings = 5

// WithModel returns the drafter that asks a model, and gives it one more turn to
// mend what the check finds.
func WithModel(client model.Client) Drafter { return modelDrafter{client} }

type modelDrafter struct {
	model.Client
}

func (m modelDrafter) draft(ctx context.Context, request Request) (*Draft, error) {
	chat := request.chat()
	reply, err := m.Chat(ctx, chat)
	if err != nil {
		return nil, err
	}
	first := request.draftOf(reply)
	first.Sent = render(chat)
	if len(first.Review.Findings) == 0 {
		return first, nil
	}

	answer := "```" + request.Engine.ID + "\n" + first.Statement + "\n```"
	chat.Messages = append(chat.Messages,
		model.Message{FromModel: true, Text: answer},
		model.Message{Text: repairTurn(first.Review.Findings, first.Sent+answer)})
	first.Sent += "\n===== second request, to mend the findings =====\n\n" + render(chat)
	reply, err = m.Chat(ctx, chat)
	if providers.CodeOf(err) == providers.CodeStopped {
		return nil, err
	}
	if err != nil {
		first.Rationale = strings.TrimSpace(first.Rationale + "\n\nThe findings could not be mended. " + err.Error())
		return first, nil
	}
	second := request.draftOf(reply)
	if second.Outcome == Unanswered {
		return first, nil
	}
	second.Sent = first.Sent
	return second, nil
}

func repairTurn(findings []providers.Finding, conversation string) string {
	text := "Keyplan checked that statement and found:\n"
	for _, finding := range findings[:min(len(findings), maxRepairFindings)] {
		text += "- " + masking.Finding(finding, conversation) + "\n"
	}
	return text + "Reply in the same form with one corrected statement, or with NO STATEMENT: and one question. Do not swap in a name that the objective does not mean."
}

// resolved returns a model's draft with the names mended that can only mean one thing, which
// saves a repair turn and sends nothing. A write is never redirected.
func (r Request) resolved(draft *Draft) *Draft {
	statement := draft.Review.Statement
	if r.Inventory == nil || !statement.ReadOnly {
		return draft
	}
	text := draft.Statement
	for _, key := range statement.Reads {
		if only := r.onlyKeyLike(key); only != "" && texts.QuoteAll(only) == only {
			text = strings.Replace(text, key, only, 1)
		}
	}
	// A near name is certain where it is the objective's own word.
	said := words.SetOf(r.about() + " " + draft.Statement)
	for _, finding := range draft.Review.Findings {
		if text == draft.Statement && finding.Code == providers.UnknownName && finding.Fix != "" &&
			!slices.ContainsFunc(words.Split(finding.Fix), func(word string) bool { return !said.Names(word) }) {
			text = finding.Fix
		}
	}
	mended := r.checked(text, strings.TrimSpace(draft.Rationale+" Keyplan put in a name as this database has it."))
	if text == draft.Statement || len(mended.Review.Findings) > 0 {
		return draft
	}
	return mended
}

// onlyKeyLike returns the one key of a whole reading that fits a name with a mask in it, or "".
func (r Request) onlyKeyLike(name string) (only string) {
	mask := masking.MaskIn(name)
	if mask == "" || !r.Inventory.Complete || r.Inventory.Sampled {
		return ""
	}
	start, end, _ := strings.Cut(name, mask)
	for key := range inventory.KeysUnder(r.Inventory.Keys, start) {
		if middle, ok := strings.CutSuffix(key.Name[len(start):], end); ok && !strings.Contains(middle, ":") {
			if only != "" {
				return ""
			}
			only = key.Name
		}
	}
	return only
}

func (r Request) draftOf(reply *model.Reply) *Draft {
	read := readReply(reply.Text, r.Engine.ID)
	switch {
	case reply.Refusal != "":
		return &Draft{Outcome: Unanswered, Rationale: reply.Refusal}
	case read.refused:
		return &Draft{Outcome: NoStatement, Question: read.prose}
	case read.open || (reply.Cut && len(read.statements) == 0):
		return &Draft{Outcome: Unanswered, Rationale: "The reply was cut off before its statement ended, so there is no draft. Try again."}
	case len(read.statements) == 0:
		return &Draft{Outcome: Unanswered, Rationale: strings.TrimSpace("The reply holds neither a statement nor a question. Try again, or reword the objective.\n\n" + read.prose)}
	}
	draft := r.resolved(r.checked(read.statements[0], read.prose))
	if len(read.statements) > 1 {
		draft.flagSeveral()
	}
	// A dialect takes a mask for a field, a member or a key that is merely absent.
	if mask := masking.MaskIn(draft.Statement); len(draft.Review.Findings) == 0 && !strings.Contains(r.about(), mask) {
		draft.Review.Findings = []providers.Finding{{Code: providers.UnknownName,
			Message: mask + " stands for a name that the model was not shown. Put the real one in its place."}}
	}
	return draft
}
