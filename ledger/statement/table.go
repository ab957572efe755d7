package statement

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tieout/internal/table"
	"tieout/internal/word"
	"tieout/ledger"
	"tieout/ledger/cells"
	"tieout/ledger/money"
)

// readTable reads a list of confirmations, which has an outcome column, or a bank's export.
func (f *File) readTable(path string, layout Layout) error {
	f.Format = "table"
	layout.Format.Sides = true
	t, err := table.Open(path, layout.Format, func(header []string) bool { return layout.locate(header).missing() == "" })
	if none, is := errors.AsType[*table.NoHeaderError](err); is {
		column := layout.locate(none.Widest).missing()
		return fmt.Errorf("%s is not OFX, camt or a CEP, and as a table it has no %s column; its columns are %.30q.\nSet evidence.columns.%[2]s to the right one",
			f.Name, column, none.Widest[:min(len(none.Widest), 30)])
	}
	if err != nil {
		return err
	}
	defer t.Close()

	r := tableReader{places: layout.locate(t.Header), header: t.Header, latest: f.latest, fates: map[string]ledger.Fate{}}
	r.unit = cmp.Or(r.unit, layout.Currency)
	for fate := ledger.FateCredited; fate <= ledger.FateReturned; fate++ {
		for _, name := range append([]string{fate.String()}, layout.Outcomes[fate]...) {
			r.fates[word.Fold(name)] = fate
		}
	}
	var entries []*ledger.Entry
	err = t.Each(func(row *table.Row) error {
		entry, err := r.entry(row)
		if entry != nil && !row.Undecided() {
			entries = append(entries, entry)
		}
		return err
	})
	f.add(entries)
	return err
}

type tableReader struct {
	places
	header []string
	latest ledger.Day
	fates  map[string]ledger.Fate
}

var directions = map[string]int{
	"c": 1, "cr": 1, "crdt": 1, "credit": 1, "credito": 1, "abono": 1, "h": 1, "haben": 1, "entrada": 1, "in": 1,
	"d": -1, "dr": -1, "db": -1, "dbit": -1, "debit": -1, "debito": -1, "cargo": -1, "s": -1, "soll": -1, "saida": -1, "out": -1,
}

// entry reads a row. It returns nil for what banks put among their entries: totals,
// balances, notes and the header again.
func (r *tableReader) entry(row *table.Row) (*ledger.Entry, error) {
	text := func(c Column) string { return row.Text(r.one[c]) }
	if text(date) == r.header[r.one[date]] || text(amount)+text(credit)+text(debit)+text(outcome) == "" {
		return nil, nil
	}
	var fields []string
	for _, col := range r.text {
		fields = append(fields, row.Text(col))
	}
	when, _, err := row.Time(r.one[date])
	if when.IsZero() && (row.IsTotal() || isBalance(word.Fold(text(date)+strings.Join(fields, ""))) || text(date) == "" && r.nameless(row, fields)) {
		return nil, nil
	}
	switch {
	case err != nil:
	case when.IsZero() && unmovedWords[word.Fold(text(status))]:
		return nil, nil
	case when.IsZero():
		err = row.Errorf(r.one[date], "is empty; every entry needs a date. Fill it in, or set evidence.columns.date to a column that has one")
	case text(outcome) != "" && ledger.DayOf(when) > r.latest && !row.Undecided():
		err = row.Errorf(r.one[date], "is in the future. Give the day on which it happened")
	}
	if err = cmp.Or(row.Misaligned(), err); err != nil {
		return nil, err
	}
	signed, err := r.amount(row)
	if err != nil {
		return nil, err
	}

	d := r.detail(row, signed, lines(fields...))
	if stated := text(outcome); stated != "" {
		if d.Fate, d.Reason = r.fates[word.Fold(stated)], ""; d.Fate == 0 {
			return nil, row.Errorf(r.one[outcome], "is not credited or returned. Map it under evidence.outcomes, or leave such rows out")
		}
		if signed = d.Amount; d.Fate == ledger.FateReturned && signed.Stated() {
			signed = money.New(signed.Value().Neg(), signed.Currency)
		}
	}
	for _, c := range []Column{providerID, endToEnd, reference} {
		if key, err := cells.Key(row, r.one[c]); err != nil {
			return nil, err
		} else if key != "" {
			d.Keys = append(d.Keys, key)
		}
	}
	source := "export "
	if r.one[outcome] >= 0 {
		source = "confirmations "
	}
	return &ledger.Entry{Account: ledger.Key(source + text(account)), Day: ledger.DayOf(when), Amount: signed, Details: []ledger.Detail{d}}, nil
}

// detail reads what a bank's row says by its sign, its words and its status. A name says nothing.
func (r *tableReader) detail(row *table.Row, signed money.Amount, text string) ledger.Detail {
	said := []string{row.Text(r.one[kind])}
	for _, col := range r.text {
		if col != r.one[kind] && col != r.one[party] {
			said = append(said, row.Text(col))
		}
	}
	d := plainDetail(signed, text, lines(append(said, row.Text(r.one[reference]))...))
	switch stated := row.Text(r.one[status]); {
	case stated == "":
	case r.fates[word.Fold(stated)] == ledger.FateReturned || undoneWords[word.Fold(stated)] || saysReturned(stated, true):
		d.Fate, d.Reason = ledger.FateReturned, ledger.Key(stated)
	case unmovedWords[word.Fold(stated)]:
		d.Fate, d.Reason = 0, ""
	}
	return d
}

// nameless reports whether a row has nothing but numbers, as an unlabelled sum does.
func (r *tableReader) nameless(row *table.Row, fields []string) bool {
	return strings.Join(fields, "") == "" && !slices.ContainsFunc([]Column{reference, providerID, endToEnd, outcome},
		func(c Column) bool { return row.Text(r.one[c]) != "" })
}

// amount reads a row's amount, from a signed column or from credits less debits.
func (r *tableReader) amount(row *table.Row) (money.Amount, error) {
	var total money.Amount
	for _, c := range []Column{amount, credit, debit} {
		a, err := cells.Amount(row, r.one[c], r.one[currency])
		if err != nil {
			return a, err
		}
		value := a.Value()
		switch {
		case !a.Stated():
			continue
		case c == debit: // banks write it with or without its sign
			value = value.Abs().Neg()
		case c == amount && row.Text(r.one[direction]) != "":
			sign := directions[word.Fold(row.Text(r.one[direction]))]
			if sign == 0 {
				return a, row.Errorf(r.one[direction], "is not a debit or a credit, such as D or C")
			}
			if value = value.Abs(); sign < 0 {
				value = value.Neg()
			}
		case c == amount && directions[word.Fold(row.Text(r.one[kind]))] < 0:
			value = value.Abs().Neg()
		}
		if total = money.New(total.Value().Add(value), cmp.Or(a.Currency, r.unit)); c == amount {
			break
		}
	}
	return total, nil
}
