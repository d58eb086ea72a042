package ui

func (a *App) compareActions() []*action { return nil }
