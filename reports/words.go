package reports

import (
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

var english = message.NewPrinter(language.English)

// Grouped writes 12,345.
func Grouped(n int) string { return english.Sprint(n) }

// Plural writes "1 finding" or "2 findings".
func Plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return Grouped(n) + " " + many
}
