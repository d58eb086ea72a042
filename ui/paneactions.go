package ui

func (a *App) paneActions() []*action { return nil }
