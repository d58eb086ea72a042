//go:build !realwindow

package ui

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"keyplan/internal/apptest"
	"keyplan/ui/kit"
)

func TestAChoiceIsPickedByDigitOrClickAndRunsNothing(t *testing.T) {
	u := start(t, apptest.Redis(t, "RPUSH mail:failed a", "RPUSH sms:failed b c").Address())
	for _, pick := range []func(){func() { u.window.Canvas().Focused().TypedRune('2') }, func() { u.click("2") }} {
		u.choose("Objective")
		u.write("show failed")
		u.press(fyne.KeyReturn)
		lines := allOf[*kit.Line](within(u.current.plan.Root))
		if u.current.plan.Editor() != nil {
			t.Fatalf("a choice was picked unasked:\n%s", u.screen())
		}
		var offered []string
		for _, line := range lines {
			if strings.Contains(line.Text(), ":failed") {
				offered = append(offered, line.Text())
			}
		}
		pick()
		u.settle()
		if len(offered) < 2 || u.current.plan.Editor().Text() != offered[1] {
			t.Errorf("of %q the draft is not the second:\n%s", offered, u.screen())
		}
		u.hasTabs()
	}
}

func TestTheObjectiveCompletesAndOffersExamples(t *testing.T) {
	u := start(t, apptest.Redis(t).Address())
	u.choose("Objective")
	u.write("count users by ag")
	u.sees("Tab: age")
	u.press(fyne.KeyTab)
	if text := u.current.plan.Objective.Text; text != "count users by age" {
		t.Errorf("it completed to %q", text)
	}
	u.write("")
	u.press(fyne.KeyDown)
	u.pick("")
	u.choose("Run")
	if grid := u.subject().Document.Grid; grid == nil || grid.Len() == 0 {
		t.Errorf("the first example gave no rows:\n%s", u.screen())
	}
}
