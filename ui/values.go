package ui

func (a *App) valueActions() []*action { return nil }
