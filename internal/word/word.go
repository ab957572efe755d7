// Package word compares headers and keywords the way that people type them.
package word

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Fold drops case, accents, spaces and punctuation: "Provider ID", "provider_id" and
// "providerId" are one word.
func Fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKD.String(text))
}

// OneOf sets a name to text, which must be one of some names.
func OneOf[N ~string](name *N, text []byte, names []N) error {
	if *name = N(text); !slices.Contains(names, *name) {
		return fmt.Errorf("%q is none of %v", text, names)
	}
	return nil
}
