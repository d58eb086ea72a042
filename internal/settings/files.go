package settings

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"keyplan/internal/files"
)

func (s *Store) keptFolder() string { return filepath.Join(filepath.Dir(s.path), "certificates") }

// KeptPath is where [Store.KeepFile] puts a content.
func (s *Store) KeptPath(content string) string {
	return filepath.Join(s.keptFolder(), fmt.Sprintf("%.8x.pem", sha256.Sum256([]byte(content))))
}

// KeepFile stores a certificate or key that came inside an imported file, for its owner
// alone. It is removed when the last connection that names it is forgotten.
func (s *Store) KeepFile(content string) error {
	if err := os.MkdirAll(s.keptFolder(), 0o700); err != nil {
		return err
	}
	return files.Replace(s.KeptPath(content), func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	})
}

func (p Profile) files() (paths []string) {
	if tls := p.Config.TLS; tls != nil {
		paths = append(paths, tls.CAFile, tls.CertFile, tls.KeyFile)
	}
	if ssh := p.Config.SSH; ssh != nil {
		paths = append(paths, ssh.KeyFile)
	}
	return paths
}

func (s *Store) dropKeptFiles(forgotten Profile) {
	for _, path := range forgotten.files() {
		names := func(p Profile) bool { return slices.Contains(p.files(), path) }
		if filepath.Dir(path) == s.keptFolder() && !slices.ContainsFunc(s.Get().Connections, names) {
			_ = os.Remove(path) // the connection is forgotten all the same
		}
	}
}
