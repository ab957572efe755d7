// Package whole writes a file whole or not at all, readable by its owner only.
package whole

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Write puts content at a path, and makes its folder if need be.
func Write(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, content, 0o600, renameio.WithTempDir(filepath.Dir(path)), renameio.IgnoreUmask())
}

// Tidy removes what a killed Write left in a folder, of files whose names fit a pattern.
// The caller must hold a lock that keeps out other writers of such files.
func Tidy(folder, pattern string) {
	left, _ := fs.Glob(os.DirFS(folder), "."+pattern+"[0-9]*") // the pattern is valid
	for _, name := range left {
		_ = os.Remove(filepath.Join(folder, name)) // it only takes up room
	}
}
