package desktop

import (
	"encoding/json"
	"io"
	"os"

	"keyplan/internal/files"
)

// Draft is text that was in an editor, with its passwords hidden.
type Draft struct {
	Connection string `json:"connection"`
	Text       string `json:"text"`
}

// draftsPath holds the format's version, so that no release meets a form that it does not know.
func (i *Instance) draftsPath() string { return i.Base + ".drafts-1.json" }

// Drafts returns what was last kept, or nothing.
func (i *Instance) Drafts() (drafts []Draft) {
	if data, err := os.ReadFile(i.draftsPath()); err == nil {
		_ = json.Unmarshal(data, &drafts) // the file is replaced whole, so it is whole or absent
	}
	return drafts
}

// KeepDrafts saves the editors' text. With none, it removes what was saved.
func (i *Instance) KeepDrafts(drafts []Draft) error {
	if len(drafts) == 0 {
		return os.RemoveAll(i.draftsPath())
	}
	return files.Replace(i.draftsPath(), func(w io.Writer) error { return json.NewEncoder(w).Encode(drafts) })
}
