// Package export writes journal entries in the formats that ledgers import.
package export

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"tieout/ledger"
)

// Format is a kind of file.
type Format string

var formats = map[Format]func(Settings, []*ledger.Correction) ([][]byte, error){
	"csv": Settings.csv, "hledger": Settings.hledger, "xero": Settings.xero, "quickbooks": Settings.quickBooks, "netsuite": Settings.netSuite,
}

// UnmarshalText reads a format's name.
func (f *Format) UnmarshalText(text []byte) error {
	if *f = Format(strings.ToLower(string(text))); formats[*f] == nil {
		return fmt.Errorf("%q is none of %v", text, slices.Sorted(maps.Keys(formats)))
	}
	return nil
}

// Extension returns how the name of such a file ends.
func (f Format) Extension() string {
	if f == "hledger" {
		return "journal"
	}
	return "csv"
}

// Write returns the files that hold the entries: one, unless the format limits its length.
func Write(format Format, s Settings, entries []*ledger.Correction) ([][]byte, error) {
	return formats[format](s, entries)
}

// inert keeps a spreadsheet from taking text for a formula.
func inert(text string) string {
	if text != "" && strings.ContainsRune("=+-@\t\r", rune(text[0])) {
		return "'" + text
	}
	return text
}

// oneLine joins the words of a text with single spaces.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

func csvFile(rows [][]string) []byte {
	var file bytes.Buffer
	_ = csv.NewWriter(&file).WriteAll(rows) // to memory
	return file.Bytes()
}

func (Settings) csv(entries []*ledger.Correction) ([][]byte, error) {
	rows := [][]string{{"correction_id", "date", "account", "currency", "debit", "credit", "amount", "role", "customer_id",
		"books_id", "provider", "provider_id", "reference", "memo", "approved_by"}}
	for _, c := range entries {
		for _, l := range c.Lines {
			debit, credit := l.Sides()
			rows = append(rows, []string{string(c.ID), c.Date.String(), inert(l.Account), l.Currency.String(), debit.String(), credit.String(), l.Amount.String(),
				string(l.Role), inert(l.Customer.String()), inert(c.BooksID), c.Provider, inert(c.ProviderID), inert(c.Reference), inert(c.Memo), inert(c.Approver)})
		}
	}
	return [][]byte{csvFile(rows)}, nil
}
