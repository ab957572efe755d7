package statement

import (
	"fmt"
	"strings"

	"tieout/internal/word"
	"tieout/ledger"
	"tieout/ledger/money"
)

// lines puts a bank's text fields one to a line, in a form that is the same from one download to the next.
func lines(fields ...string) string {
	var text strings.Builder
	for _, field := range fields {
		if field = strings.Join(strings.Fields(field), " "); field != "" {
			text.WriteString(field + "\n")
		}
	}
	return ledger.Key(text.String())
}

// returnWords are how banks mark a return in formats that have no field for it.
var returnWords = map[string]bool{
	"returned": true, "reversal": true, "reversed": true, "estorno": true, "estornado": true, "devolucao": true, "devolvido": true, "devolvida": true,
	"devolucion": true, "devuelto": true, "devuelta": true, "reverso": true, "rechazado": true, "rechazada": true, "ruckbuchung": true, "ruckuberweisung": true, "retoure": true,
}

// outgoingWords mark a return only where the money goes out: a tax return or a refund may be what a payout is for.
var outgoingWords = map[string]bool{"return": true, "rtn": true, "rejected": true, "refund": true, "refunded": true, "rejeitado": true}

// plainDetail is the one detail of an entry that has only a sign and words to say what it is.
func plainDetail(amount money.Amount, text string) ledger.Detail {
	d := ledger.Detail{Amount: money.Amount{Currency: amount.Currency}, Text: text}
	if amount.Stated() {
		d.Amount = money.New(amount.Value().Abs(), amount.Currency)
	}
	if amount.Value().IsPos() {
		d.Fate = ledger.FateCredited
	}
	for i, field := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \n:/", r) }) {
		if folded := word.Fold(field); returnWords[folded] || folded == "return" && i == 0 || outgoingWords[folded] && !amount.Value().IsPos() {
			d.Fate, d.Reason = ledger.FateReturned, strings.ReplaceAll(fmt.Sprintf("%.140s", text), "\n", " ")
		}
	}
	return d
}
