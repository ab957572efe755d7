// Package intern gives each distinct string a small number, so that millions of
// records can share a few currencies, rails and customers without a pointer each.
// The numbers last as long as the process: they are never stored and never sorted.
package intern

import (
	"strings"
	"sync"
)

// Table numbers strings from 1; the empty string is 0. The zero Table is ready to use.
type Table struct {
	mu      sync.RWMutex
	numbers map[string]uint32
	texts   []string
}

// Number returns the number of text, and gives it one if it has none.
func (t *Table) Number(text string) uint32 {
	if text == "" {
		return 0
	}
	t.mu.RLock()
	number, known := t.numbers[text]
	t.mu.RUnlock()
	if known {
		return number
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	if number, known = t.numbers[text]; known {
		return number
	}
	if t.numbers == nil {
		t.numbers = map[string]uint32{}
	}
	text = strings.Clone(text) // it may be a slice of a whole response
	t.texts = append(t.texts, text)
	t.numbers[text] = uint32(len(t.texts))
	return uint32(len(t.texts))
}

// Text returns the string that was given the number.
func (t *Table) Text(number uint32) string {
	if number == 0 {
		return ""
	}
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.texts[number-1]
}
