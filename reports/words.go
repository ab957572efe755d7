package reports

import (
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"tieout/ledger"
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

// Spans writes the days that some exports cover.
func Spans(spans []ledger.Span, zone *time.Location) string {
	var texts []string
	for _, span := range spans {
		texts = append(texts, fmt.Sprintf("%s to %s", span.From.Day(zone), (span.To-1).Day(zone)))
	}
	return strings.Join(texts, " and ")
}
