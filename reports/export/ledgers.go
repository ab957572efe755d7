package export

import (
	"cmp"
	"fmt"
	"time"

	"tieout/ledger"
)

// How many lines, with the header, each ledger takes in a file.
const (
	xeroLines       = 300
	quickBooksLines = 1000
	netSuiteLines   = 25_000
)

// files writes journals, starting a new file where the next would not fit whole.
func files(journals []*carried, limit int, header []string, row func(*carried, carriedLine) []string) ([][]byte, error) {
	var written [][]byte
	rows := [][]string{header}
	for _, j := range journals {
		if len(j.lines) >= limit {
			return nil, fmt.Errorf("%s has %d lines, and the ledger takes %d in a file. Export it as csv", j.ID, len(j.lines), limit-1)
		}
		if len(rows)+len(j.lines) > limit {
			written, rows = append(written, csvFile(rows)), rows[:1]
		}
		for _, l := range j.lines {
			rows = append(rows, row(j, l))
		}
	}
	return append(written, csvFile(rows)), nil
}

// number is unique to a journal, in at most 18 characters.
func (j *carried) number() string { return fmt.Sprint(j.ID, "-", j.currency) }

func (j *carried) date(layout, otherwise string) string {
	return j.Date.Date().Format(cmp.Or(layout, otherwise))
}

func (l carriedLine) sides() (debit, credit string) {
	if l.value.IsNeg() {
		return "", l.value.Neg().StringFixed(2)
	}
	return l.value.StringFixed(2), ""
}

// xero merges the lines that share a narration and a date, so each narration begins with its entry's id.
func (s Settings) xero(entries []*ledger.Correction) ([][]byte, error) {
	journals, err := s.carry(entries)
	if err != nil {
		return nil, err
	}
	for _, j := range journals {
		if first := journals[0].currency; j.currency != first {
			return nil, fmt.Errorf("Xero imports only its base currency, and these entries have %s and %s. Under export.carry, carry every other currency into it: a stablecoin at par, and the rest by rates", first, j.currency) //nolint:staticcheck // a name
		}
	}
	return files(journals, xeroLines, []string{"*Narration", "*Date", "Description", "*AccountCode", "*TaxRate", "*Amount"}, func(j *carried, l carriedLine) []string {
		return []string{string(j.ID) + " " + oneLine(j.Memo), j.date(s.DateLayout, "02 Jan 2006"), l.describe(), inert(l.Account), inert(s.TaxRate), l.value.StringFixed(2)}
	})
}

func (s Settings) quickBooks(entries []*ledger.Correction) ([][]byte, error) {
	journals, err := s.carry(entries)
	if err != nil {
		return nil, err
	}
	header := []string{"*JournalNo", "*JournalDate", "*AccountName", "*Debits", "*Credits", "Description", "Name", "Currency", "Location", "Class"}
	return files(journals, quickBooksLines, header, func(j *carried, l carriedLine) []string {
		debit, credit := l.sides()
		return []string{j.number(), j.date(s.DateLayout, time.DateOnly), inert(l.Account), debit, credit, inert(oneLine(j.Memo)) + "; " + l.describe(), "", j.currency.String(), "", ""}
	})
}

func (s Settings) netSuite(entries []*ledger.Correction) ([][]byte, error) {
	journals, err := s.carry(entries)
	if err != nil {
		return nil, err
	}
	header := []string{"External ID", "Date", "Currency", "Subsidiary", "Memo", "Account", "Debit", "Credit", "Line Memo"}
	return files(journals, netSuiteLines, header, func(j *carried, l carriedLine) []string {
		debit, credit := l.sides()
		return []string{j.number(), j.date(s.DateLayout, time.DateOnly), j.currency.String(), inert(s.Subsidiary), inert(oneLine(j.Memo)), inert(l.Account), debit, credit, l.describe()}
	})
}
