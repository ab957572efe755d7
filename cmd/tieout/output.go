package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"tieout/ledger/money"
)

// Writes go to a buffer, which keeps its first error for execute to report.

func (a *app) printf(format string, args ...any) {
	_, _ = a.out.WriteString(harmless(fmt.Sprintf(format, args...)))
}

// notef tells the person something that is not a result.
func notef(format string, args ...any) {
	fmt.Fprintln(os.Stderr, harmless(fmt.Sprintf(format, args...)))
}

// harmless keeps outside text from steering the terminal.
func harmless(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r) {
			return '�'
		}
		return r
	}, text)
}

func sentence(err error) string {
	text := strings.TrimSpace(harmless(strings.ReplaceAll(err.Error(), "\t", " ")))
	if strings.ContainsAny(text, "?") || strings.HasSuffix(text, ".") {
		return text
	}
	return text + "."
}

// printJSON prints one object a line.
func printJSON[T, J any](a *app, items []T, object func(T) J) error {
	encoder := json.NewEncoder(a.out)
	encoder.SetEscapeHTML(false)
	for _, item := range items {
		if err := encoder.Encode(object(item)); err != nil {
			return err
		}
	}
	return nil
}

func itself[T any](item T) T { return item }

// amountJSON is an amount as a decimal string, beside its currency.
type amountJSON struct {
	Amount   string         `json:"amount"`
	Currency money.Currency `json:"currency"`
}

func amountOf(a money.Amount) *amountJSON {
	if !a.Stated() {
		return nil
	}
	return &amountJSON{a.Number(), a.Currency}
}

// columns lines up rows of text. A heading that begins with > is aligned right.
type columns struct {
	indent string
	rows   [][]string
}

func newColumns(indent string, headings ...string) *columns {
	return &columns{indent, [][]string{headings}}
}

func (c *columns) add(cells ...string) { c.rows = append(c.rows, cells) }

func (a *app) printColumns(c *columns) {
	headings := c.rows[0]
	widths, right := make([]int, len(headings)), make([]bool, len(headings))
	for i := range headings {
		headings[i], right[i] = strings.CutPrefix(headings[i], ">")
	}
	for _, row := range c.rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range c.rows {
		var line strings.Builder
		for i, cell := range row {
			gap := strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell))
			if cell = strings.ReplaceAll(cell, "\n", " "); right[i] {
				gap, cell = cell, gap
			}
			line.WriteString(cell + gap + "  ")
		}
		if text := strings.TrimRight(line.String(), " "); text != "" {
			a.printf("%s%s\n", c.indent, text)
		}
	}
}
