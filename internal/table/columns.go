package table

import (
	"fmt"

	"tieout/internal/word"
)

// Find returns the column of a header that has a name, or -1. Two such are an error.
func Find(header []string, name string) (int, error) {
	col, wanted := -1, word.Fold(name)
	for i, cell := range header {
		if word.Fold(cell) != wanted {
			continue
		}
		if col >= 0 {
			return col, fmt.Errorf("columns %d and %d are both named %q. Rename one", col+1, i+1, name)
		}
		col = i
	}
	return col, nil
}
