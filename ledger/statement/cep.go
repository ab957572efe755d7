package statement

import (
	"time"

	"tieout/ledger"
	"tieout/ledger/money"
)

// readCEP reads Banxico's receipt for a SPEI transfer, which is issued only once the
// recipient has been credited. Its seal is not verified.
func (f *File) readCEP(receipt *element) error {
	f.Format = "SPEI CEP"
	recipient := receipt.first("Beneficiario")
	if recipient == nil {
		return faultf(receipt.offset, "the receipt has no Beneficiario")
	}
	amount, err := money.Parse(recipient.attribute("MontoPago"), money.MustCurrency("MXN"))
	if err != nil || !amount.Value().IsPos() {
		return faultf(recipient.offset, "MontoPago %.40q is not an amount", recipient.attribute("MontoPago"))
	}
	date, err := time.Parse(time.DateOnly, receipt.attribute("FechaOperacion"))
	if err != nil {
		return faultf(receipt.offset, "FechaOperacion %.40q is not a date", receipt.attribute("FechaOperacion"))
	}
	d := ledger.Detail{Fate: ledger.FateCredited, Amount: amount, Text: lines(recipient.attribute("Concepto"))}
	if key := ledger.Key(receipt.attribute("claveRastreo")); key != "" {
		d.Keys = []string{key}
	}
	account := "cep " + recipient.attribute("Cuenta") + " " + receipt.attribute("Hora")
	f.add([]*ledger.Entry{{Account: ledger.Key(account), Day: ledger.DayOf(date), Amount: amount, Details: []ledger.Detail{d}}})
	return nil
}
