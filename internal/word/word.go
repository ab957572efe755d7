// Package word compares headers and keywords the way that people type them.
package word

import (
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
