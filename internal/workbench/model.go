package workbench

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"keyplan/internal/settings"
	"keyplan/plan"
	"keyplan/plan/model"
	"keyplan/providers"
)

// Model returns the model that is set up, without its key, and false if there is
// none. The environment overrides the settings.
func (w *Workbench) Model() (model.Config, bool) {
	var saved settings.Model
	if stored := w.Settings.Get().Model; stored != nil {
		saved = *stored
	}
	config := model.Config{
		API:   strings.ToLower(os.Getenv("KEYPLAN_MODEL_API")),
		URL:   os.Getenv("KEYPLAN_MODEL_URL"),
		Model: os.Getenv("KEYPLAN_MODEL"),
	}
	if config.API == "" || config.API == saved.API {
		config = model.Config{API: saved.API, URL: cmp.Or(config.URL, saved.URL), Model: cmp.Or(config.Model, saved.Name)}
	}
	if config == (model.Config{}) {
		return config, false
	}
	config.API = cmp.Or(config.API, "openai")
	return config, true
}

// ModelKey returns the key that was set for an endpoint, and no other.
// KEYPLAN_MODEL_KEY belongs to the endpoint that is in use.
func (w *Workbench) ModelKey(config model.Config) string {
	inUse, ok := w.Model()
	if key := os.Getenv("KEYPLAN_MODEL_KEY"); key != "" && ok && inUse.Endpoint() == config.Endpoint() {
		return key
	}
	if saved := w.Settings.Get().Model; saved == nil || !saved.HasKey {
		return ""
	}
	return w.Settings.ModelKey(config.Endpoint())
}

// SaveModel makes a model the drafter. With [settings.ErrNoKeyring], all but its key was saved.
func (w *Workbench) SaveModel(config model.Config) error {
	checked := config
	checked.Key = cmp.Or(config.Key, w.ModelKey(config))
	if _, err := model.New(checked); err != nil {
		return err
	}
	keyringErr := w.forgetKeyUnless(config.Endpoint())
	if config.Key != "" {
		keyringErr = w.Settings.SetModelKey(config.Endpoint(), config.Key)
	}
	return cmp.Or(w.Settings.Update(func(s *settings.Settings) {
		s.Model = &settings.Model{API: config.API, URL: config.URL, Name: config.Model, HasKey: checked.Key != ""}
	}), keyringErr)
}

// ForgetModel goes back to the built-in drafter, and removes the model's key.
func (w *Workbench) ForgetModel() error {
	return errors.Join(w.forgetKeyUnless(""), w.Settings.Update(func(s *settings.Settings) { s.Model = nil }))
}

// forgetKeyUnless removes the saved model's key, unless that is for the given endpoint.
func (w *Workbench) forgetKeyUnless(endpoint string) error {
	saved := w.Settings.Get().Model
	if saved == nil || !saved.HasKey {
		return nil
	}
	if own := (model.Config{API: saved.API, URL: saved.URL}).Endpoint(); own != endpoint {
		return w.Settings.SetModelKey(own, "")
	}
	return nil
}

// Disclosure is something about to be sent to a model for the first time.
type Disclosure struct {
	Endpoint string
	// Explanation says what will leave the machine.
	Explanation string
	// Request is the exact request, where it is known beforehand.
	Request string
}

// Approver asks whether a disclosure may happen, and waits. If there is nobody to
// ask, it fails with [CodeUnconfirmed].
type Approver func(ctx context.Context, disclosure Disclosure) (bool, error)

// approve asks unless the list holds entry, and adds it on a yes.
func (w *Workbench) approve(
	ctx context.Context, ask Approver, disclosure Disclosure, list func(*settings.Settings) *[]string, entry string,
) error {
	if current := w.Settings.Get(); slices.Contains(*list(&current), entry) {
		return nil
	}
	if yes, err := ask(ctx, disclosure); err != nil {
		return err
	} else if !yes {
		return providers.Errorf(CodeDeclined, "Cancelled. Nothing was sent to the model.")
	}
	w.Remember(func(s *settings.Settings) { *list(s) = append(*list(s), entry) })
	return nil
}

func (w *Workbench) client(config model.Config) (model.Client, error) {
	config.Key = w.ModelKey(config)
	return model.New(config)
}

// Drafter returns the drafter that is set up. Before the first use of an endpoint
// that is not local, it asks for approval of the request that prompt returns.
func (w *Workbench) Drafter(ctx context.Context, ask Approver, prompt func() (string, error)) (plan.Drafter, error) {
	config, ok := w.Model()
	if !ok {
		return plan.Builtin(), nil
	}
	client, err := w.client(config)
	if err != nil {
		return nil, err
	}
	if !config.Local() {
		disclosure := Disclosure{Endpoint: config.Endpoint(),
			Explanation: "This endpoint is not on this machine. It is sent your objective and the names in the inventory, with ids masked, and never a value."}
		if disclosure.Request, err = prompt(); err == nil {
			err = w.approve(ctx, ask, disclosure, func(s *settings.Settings) *[]string { return &s.Approved }, config.Endpoint())
		}
	}
	return plan.WithModel(client), err
}
