package statement

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"tieout/internal/table"
	"tieout/internal/word"
	"tieout/ledger"
	"tieout/ledger/money"
)

// Layout says how tables of evidence are written, where they do not show it themselves.
type Layout struct {
	Columns  map[Column][]string // the user's names; any one of them may stand in a file
	Outcomes map[ledger.Fate][]string
	Currency money.Currency // of a table that names none
	Format   table.Format
	Today    ledger.Day
}

// Column is one of the columns that tieout knows in a table of evidence.
type Column string

// The columns.
const (
	date        Column = "date"
	amount      Column = "amount"
	credit      Column = "credit"
	debit       Column = "debit"
	direction   Column = "direction"
	currency    Column = "currency"
	outcome     Column = "outcome"
	reference   Column = "reference"
	providerID  Column = "provider_id"
	endToEnd    Column = "end_to_end_id"
	description Column = "description"
	account     Column = "account"
	kind        Column = "type"
	status      Column = "status"
	party       Column = "counterparty"
)

// usualNames are the headers that banks give each column, folded, the best first.
var usualNames = map[Column]string{
	date: "date bookingdate postingdate posteddate transactiondate starteddate completeddate data datalancamento datadolancamento datamovimento " +
		"fecha fechaoperacion fechadeoperacion fechamovimiento buchungstag buchungsdatum datum valuedate",
	amount:     "amount transactionamount valor monto importe betrag umsatz",
	credit:     "credit credits creditamount moneyin paidin deposit deposits credito entrada entradas abono abonos deposito depositos haben",
	debit:      "debit debits debitamount moneyout paidout withdrawal withdrawals debito saida saidas cargo cargos retiro retiros soll",
	direction:  "direction debitcredit creditdebit dc cd drcr crdr cdtdbtind sollhaben",
	currency:   "currency ccy moeda moneda divisa wahrung waehrung",
	outcome:    "outcome",
	reference:  "reference ref paymentreference customerreference referencia",
	providerID: "providerid",
	endToEnd:   "endtoendid e2eid claverastreo clavederastreo",
	description: "description details memo narrative remittanceinformation transactiondescription descricao historico lancamento detalhes " +
		"descripcion concepto detalle verwendungszweck buchungstext vwz",
	account: "account accountnumber conta cuenta kontonummer",
	kind:    "type transactiontype tipo tipodetransacao tipotransacao tipodelancamento natureza tipodemovimiento tipodeoperacion umsatzart",
	status:  "status state result estado estatus situacao resultado",
	party: "counterparty counterpartyname name payee payer payername sender beneficiary nome contraparte remetente pagador favorecido " +
		"nombre ordenante beneficiario",
}

// UnmarshalText reads a column's name.
func (c *Column) UnmarshalText(text []byte) error {
	if *c = Column(text); usualNames[*c] == "" {
		return fmt.Errorf("%q is not an evidence column; they are %v", text, slices.Sorted(maps.Keys(usualNames)))
	}
	return nil
}

// places says where each column is in one table.
type places struct {
	one  map[Column]int // -1 where it is absent
	text []int          // of free text
	// unit is the currency in the amount's header, as in "Amount (BRL)".
	unit money.Currency
}

// locate finds the columns in a header: by the user's names, or else by the usual ones.
func (l Layout) locate(header []string) places {
	at := places{one: map[Column]int{}}
	whole, bare, units := make([]string, len(header)), make([]string, len(header)), make([]string, len(header))
	for i, cell := range header {
		name, unit, _ := strings.Cut(cell, "(")
		whole[i], bare[i], units[i] = word.Fold(cell), strings.TrimRight(word.Fold(name), "0123456789"), strings.Trim(unit, " )")
	}
	claimed := make([]bool, len(header))
	claim := func(c Column, names, folded []string) {
		for _, name := range names {
			for i := range header {
				if _, found := at.one[c]; folded[i] == word.Fold(name) && !claimed[i] && (!found || c == description) {
					at.one[c], claimed[i] = i, true
					if c == description {
						at.text = append(at.text, i)
					}
				}
			}
		}
	}
	columns := slices.Sorted(maps.Keys(usualNames))
	for _, c := range columns {
		claim(c, l.Columns[c], whole)
	}
	for _, c := range columns {
		if _, mapped := at.one[c]; !mapped {
			claim(c, strings.Fields(usualNames[c]), bare)
		}
		if _, found := at.one[c]; !found {
			at.one[c] = -1
		}
	}

	if max(at.one[amount], at.one[credit], at.one[debit], at.one[outcome]) < 0 { // a list of confirmations
		at.one[outcome] = at.one[status]
	}

	// A bank's export with no description that we know has its text in the other columns.
	if len(at.text) == 0 && at.one[outcome] < 0 {
		for i := range header {
			if (!claimed[i] || i == at.one[kind] || i == at.one[party]) && !isBalance(bare[i]) {
				at.text = append(at.text, i)
			}
		}
	}
	slices.Sort(at.text)
	if i := max(at.one[amount], at.one[credit]); i >= 0 {
		at.unit, _ = money.ParseCurrency(units[i]) // R$ and the like name none
	}
	return at
}

func isBalance(folded string) bool {
	return strings.Contains(folded, "balance") || strings.Contains(folded, "saldo") || folded == "kontostand"
}

// missing returns what a table lacks, or "" if it can be read.
func (at places) missing() string {
	switch {
	case at.one[date] < 0:
		return "date"
	case max(at.one[amount], at.one[credit], at.one[debit], at.one[outcome]) < 0:
		return "amount"
	case max(at.one[reference], at.one[providerID], at.one[endToEnd]) < 0 && len(at.text) == 0:
		return "reference"
	}
	return ""
}
