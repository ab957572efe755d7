package match

import (
	"tieout/ledger"
	"tieout/ledger/money"
)

// lookalikes finds, for a record with no counterpart, the only unjoined record of the
// same amount on the other side. It is a hint for a person, never a join.
type lookalikes struct {
	payments, rows byAmount
}

// byAmount holds the id of the record with an amount, or "" where there are several.
type byAmount map[string]string

func (l *lookalikes) addPayment(p *ledger.Payment) { l.payments.add(p.Source, p.ID) }

func (l *lookalikes) addRow(row *ledger.Row) {
	if !row.State.Void() {
		l.rows.add(row.Source, row.ID)
	}
}

func (b *byAmount) add(amount money.Amount, id string) {
	if *b == nil {
		*b = byAmount{}
	}
	if amount.Stated() {
		key := amount.String()
		if _, taken := (*b)[key]; taken {
			id = ""
		}
		(*b)[key] = id
	}
}

func (b byAmount) only(amount money.Amount) string { return b[amount.String()] }
