package dialogs

import (
	"strings"

	"fyne.io/fyne/v2/container"

	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// SignIn asks for what the keyring does not hold. The answer is not saved.
func SignIn(host Host, env *pane.Env, target workbench.Target, cause error) {
	config := &target.Config
	user := kit.NewEntry("optional").With(config.User)
	fields := []kit.Field{kit.NewField("Username", user)}
	add := func(label string, secret *string) *kit.Entry {
		entry := kit.NewPassword("").With(*secret)
		entry.OnChanged = func(text string) { *secret = text }
		fields = append(fields, kit.NewField(label, entry))
		return entry
	}
	dialog := &kit.Dialog{Title: "Sign in to " + texts.Escape(target.Name), Width: 38}
	if config.SSH == nil {
		dialog.Focus = add("Password", &config.Secrets.Password)
	} else {
		dialog.Focus = add("Database password", &config.Secrets.Password)
		tunnel := add("SSH password or passphrase", &config.Secrets.SSH)
		if strings.Contains(cause.Error(), "SSH") {
			dialog.Focus = tunnel
		}
	}
	if config.Sentinel != nil {
		add("Sentinel password", &config.Secrets.Sentinel)
	}
	if config.AgentUser != "" {
		add("Agent password", &config.Secrets.AgentPassword)
	}
	connect := func() {
		config.User = user.Trimmed()
		host.Connect(Opening{Target: Known(target), From: dialog})
	}
	dialog.Body = container.NewVBox(kit.Note(workbench.Message(cause)), kit.Form(connect, fields...))
	dialog.Buttons = []*kit.Button{kit.NewPrimary("Connect", nil, connect)}
	env.Dialogs.Show(dialog)
}
