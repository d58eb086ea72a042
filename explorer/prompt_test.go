package explorer

import (
	"strings"
	"testing"

	"keyplan/providers/redis/command"
)

func TestHelpGivesACommandItsSubcommandsOrThoseThatStartAlike(t *testing.T) {
	for topic, want := range map[string]string{
		"set": "SET key value", "config": "CONFIG GET ", "Config get": "CONFIG GET ", "xr": "XRANGE key start end",
	} {
		result, err := Help(command.NewDialect(), topic)
		if err != nil || !strings.HasPrefix(result.Rows[0][0].Text, want) || result.Lone() != (topic == "set" || topic == "Config get") {
			t.Errorf("help %s gives %+v, %v", topic, result, err)
		}
	}
	if _, err := Help(command.NewDialect(), "nonsense"); err == nil {
		t.Error("there is help on nonsense")
	}
}
