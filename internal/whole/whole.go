// Package whole writes a file whole or not at all, readable by its owner only.
package whole

import (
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
