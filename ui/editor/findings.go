package editor

import (
	"fyne.io/fyne/v2"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/ui/kit"
)

// Finding is a finding with its one-click remedy, which may be nil.
type Finding struct {
	providers.Finding
	remedy *kit.Button
}

// maxFindings keeps the list from crowding out the editor.
const maxFindings = 3

// Findings is a list of findings. It hides while it is empty.
type Findings struct {
	Root *fyne.Container
}

// NewFindings returns an empty list.
func NewFindings() *Findings { return &Findings{Root: kit.Hidden(kit.Column())} }

// Set replaces the findings.
func (l *Findings) Set(findings []Finding) {
	if len(findings) == 0 && !l.Root.Visible() {
		return
	}
	l.Root.Objects = nil
	for _, finding := range findings {
		var row fyne.CanvasObject = kit.Paragraph(finding.Message)
		if finding.remedy != nil {
			row = kit.Beside(row, kit.Pad(3, 3, kit.Column(finding.remedy)))
		}
		l.Root.Objects = append(l.Root.Objects, kit.Pad(2, 0, kit.Fill(kit.WarningTint, 6, row)))
	}
	kit.SetVisible(l.Root, len(findings) > 0)
	l.Root.Refresh()
}

func (e *Editor) withRemedies(result reviewed) (findings []Finding) {
	for _, finding := range result.Findings[:min(len(result.Findings), maxFindings)] {
		var remedy *kit.Button
		switch {
		case finding.Fix != "":
			label := "Use " + texts.Escape(texts.Shorten(finding.Fix, 44))
			remedy = kit.NewButton(label, nil, func() { e.fix(result.Statement.Text, finding.Fix) })
		case finding.Code != providers.NotOneCommand || result.Rest == 0:
		case result.to > 0:
			remedy = kit.NewButton("Run all of this block", nil, func() { e.runBatch(e.atCursor()) })
		default:
			remedy = kit.NewButton("Run All", nil, e.RunAll)
		}
		findings = append(findings, Finding{finding, remedy})
	}
	return findings
}

// fix replaces one statement, and leaves the text around it, comments included.
func (e *Editor) fix(statement, fixed string) {
	text := e.Text()
	from, to, found := explorer.ParseScript(e.env.Conn.Dialect(), text).Find(statement, e.Box.Offset())
	if !found {
		e.runner.host.ToConsole(fixed)
		return
	}
	e.SetAt(text[:from]+fixed+text[to:], from+len(fixed))
	e.env.Focus(e.Box)
}
