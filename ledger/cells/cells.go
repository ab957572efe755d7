// Package cells reads the ledger's values from the cells of a table, for the books and
// for evidence alike.
package cells

import (
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"tieout/internal/table"
	"tieout/ledger"
	"tieout/ledger/money"
)

// Amount reads a number and its currency, which may stand beside it or in a column of its own.
func Amount(row *table.Row, numberCol, currencyCol int) (money.Amount, error) {
	code := row.Text(currencyCol)
	currency, err := money.ParseCurrency(code)
	if err != nil && code != "-" {
		if currency, err = money.ParseCurrency(strings.TrimSuffix(norm.NFKC.String(code), ".")); err != nil {
			return money.Amount{}, row.Errorf(currencyCol, "%w", err)
		}
	}
	number, beside, err := row.Number(numberCol)
	if err != nil {
		return money.Amount{Currency: currency}, err
	}
	if beside != "" {
		if currency != 0 && !strings.EqualFold(beside, currency.String()) {
			return money.Amount{}, row.Errorf(numberCol, "is not a number of %s", currency)
		}
		currency, _ = money.ParseCurrency(beside) // it is all letters
	}
	amount, err := money.Parse(number, currency)
	if err != nil {
		return amount, row.Errorf(numberCol, "%w", err)
	}
	return amount, nil
}

var roundedByASheet = regexp.MustCompile(`^[0-9](?:[.,][0-9]+)?E\+[0-9]+$`)

// Key reads an id or a reference.
func Key(row *table.Row, col int) (string, error) {
	key := ledger.Key(row.Text(col))
	switch {
	case key == "-":
		return "", nil
	case len(key) > ledger.MaxKeyLength:
		return "", row.Errorf(col, "is longer than the limit of %d bytes", ledger.MaxKeyLength)
	case strings.Contains(key, "E+") && roundedByASheet.MatchString(key):
		return "", row.Errorf(col, "is a long number that a spreadsheet has rounded; export the column as text")
	}
	return key, nil
}
