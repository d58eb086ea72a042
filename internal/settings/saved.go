package settings

import "keyplan/internal/texts"

// Favourite is a starred key, in the database where it was starred.
type Favourite struct {
	Location texts.Bytes `json:"location"`
	Database string      `json:"database,omitempty"`
	Key      texts.Bytes `json:"key"`
}

// Statement is a statement that was saved under a name. Every connection of its engine offers it.
type Statement struct {
	Name   string      `json:"name"`
	Engine string      `json:"engine"`
	Text   texts.Bytes `json:"text"`
}
