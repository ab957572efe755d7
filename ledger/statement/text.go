package statement

import (
	"fmt"
	"strings"
	"unicode"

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

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for _, w := range strings.Fields(words) {
		set[w] = true
	}
	return set
}

var (
	// returnWords are how banks mark a return in formats that have no field for it.
	returnWords = wordSet("returned reversal reversed estorno estornado estornada devol devolucao devolvido devolvida devolucion devuelto devuelta " +
		"reverso rechazado rechazada ruckbuchung rueckbuchung ruckuberweisung rueckueberweisung retoure storno")
	// outgoingWords mark a return only where the money goes out: a tax return or a refund may be what a payout is for.
	outgoingWords = wordSet("return rtn rejected refund refunded rejeitado rejeitada reembolso")

	// In a column of statuses, these say that the money did not stay, or has not moved.
	undoneWords  = wordSet("failed reverted bounced falhou falha fallido fallida recusado recusada")
	unmovedWords = wordSet("pending processing scheduled declined cancelled canceled pendente processando agendado agendada cancelado cancelada " +
		"pendiente programado programada vorgemerkt")
)

// plainDetail is the one detail of an entry that has only a sign and words to say what it is.
// said is the part of its text that may speak of a return.
func plainDetail(amount money.Amount, text, said string) ledger.Detail {
	d := ledger.Detail{Amount: money.Amount{Currency: amount.Currency}, Text: text}
	if amount.Stated() {
		d.Amount = money.New(amount.Value().Abs(), amount.Currency)
	}
	if amount.Value().IsPos() {
		d.Fate = ledger.FateCredited
	}
	for line := range strings.Lines(said) {
		if saysReturned(line, !amount.Value().IsPos()) {
			d.Fate, d.Reason = ledger.FateReturned, strings.TrimSpace(strings.ReplaceAll(fmt.Sprintf("%.140s", said), "\n", " "))
		}
	}
	return d
}

func saysReturned(line string, outgoing bool) bool {
	fields := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \n:/", r) })
	for i, field := range fields {
		if hasDigit(field) { // a reference, such as refund-12
			continue
		}
		for part := range strings.FieldsFuncSeq(field, unicode.IsPunct) {
			if folded := word.Fold(part); returnWords[folded] || outgoing && outgoingWords[folded] {
				return true
			}
		}
		// "Return payout-1" is one, and "Return flight" is not.
		if i == 0 && word.Fold(field) == "return" && (len(fields) == 1 || hasDigit(fields[1]) || returnedThings[word.Fold(fields[1])]) {
			return true
		}
	}
	return false
}

var returnedThings = wordSet("of ach wire payment payout transfer item ref")

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }
