package plan

import (
	"context"
	"strings"

	"keyplan/plan/internal/masking"
	"keyplan/plan/model"
	"keyplan/providers"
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
	draft := r.checked(read.statements[0], read.prose)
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
