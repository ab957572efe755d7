package statement

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"tieout/ledger"
	"tieout/ledger/money"
)

// camt is the state of reading ISO 20022 statements and notifications. Their versions
// differ only in details, so elements are looked for in each place that a version has them.
type camt struct {
	file    *File
	entries []*ledger.Entry // of this statement
}

var camtFormats = map[string]string{"Stmt": "camt.053", "Ntfctn": "camt.054"}

// returnCodes are the bank transaction sub-families of a return or a reversal.
var returnCodes = []string{"RRTN", "ARET", "AREV", "RPCR"}

func (c *camt) closed(e *element, around []*element) (taken bool, err error) {
	if len(around) == 0 {
		return false, nil
	}
	parent := around[len(around)-1]
	switch {
	case e.name == "Ntry" && camtFormats[parent.name] != "":
		return true, c.entry(e, parent)
	case camtFormats[e.name] != "" && strings.HasPrefix(parent.name, "BkToCstmr"):
		c.file.Format = camtFormats[e.name]
		c.file.add(c.entries)
		c.entries = nil
		return true, nil
	}
	return false, nil
}

func (c *camt) entry(e, statement *element) error {
	if status := cmp.Or(e.value("Sts", "Cd"), e.value("Sts", "Prtry"), e.value("Sts"), "BOOK"); !strings.EqualFold(status, "BOOK") {
		return nil // pending, or for information
	}
	direction := e.value("CdtDbtInd")
	if direction != "CRDT" && direction != "DBIT" {
		return faultf(e.offset, "this entry's CdtDbtInd %.20q is not CRDT or DBIT", direction)
	}
	amount, err := camtAmount(e.first("Amt"))
	if err == nil && !amount.Stated() {
		err = faultf(e.offset, "this entry has no amount")
	}
	if err != nil {
		return err
	}
	written := cmp.Or(e.value("BookgDt", "Dt"), e.value("BookgDt", "DtTm"), e.value("ValDt", "Dt"), e.value("ValDt", "DtTm"), statement.value("CreDtTm"))
	date, err := time.Parse(time.DateOnly, written[:min(len(written), len(time.DateOnly))])
	if err != nil {
		return faultf(e.offset, "this entry's date %.40q is not a date", written)
	}

	account := cmp.Or(statement.value("Acct", "Id", "IBAN"), statement.value("Acct", "Id", "Othr", "Id"))
	entry := &ledger.Entry{Account: camtFormats[statement.name] + " " + ledger.Key(account), Day: ledger.DayOf(date), Amount: amount}
	if direction == "DBIT" {
		entry.Amount = money.New(amount.Value().Neg(), amount.Currency)
	}
	details := e.all("NtryDtls", "TxDtls")
	if len(details) == 0 {
		details = []*element{{}}
	}
	about := camtEntry{e, amount, direction == "CRDT", e.value("RvslInd") == "true" || e.value("RvslInd") == "1" || hasReturnCode(e), len(details) > 1}
	for _, tx := range details {
		d, err := about.detail(tx)
		if err != nil {
			return err
		}
		entry.Details = append(entry.Details, d)
	}
	c.entries = append(c.entries, entry)
	return nil
}

// camtEntry is what an entry's details share.
type camtEntry struct {
	*element
	amount                  money.Amount
	credit, reversed, batch bool
}

func hasReturnCode(e *element) bool {
	return slices.Contains(returnCodes, e.value("BkTxCd", "Domn", "Fmly", "SubFmlyCd"))
}

func (e camtEntry) detail(tx *element) (d ledger.Detail, err error) {
	stated := cmp.Or(tx.first("Amt"), tx.first("AmtDtls", "TxAmt", "Amt"))
	if e.batch { // else what was booked says better what arrived than what was instructed
		stated = cmp.Or(stated, tx.first("AmtDtls", "InstdAmt", "Amt"))
	}
	if d.Amount, err = camtAmount(stated); err != nil {
		return d, err
	}
	if !e.batch && d.Amount.IsZero() {
		d.Amount = e.amount
	} else if !e.batch && !d.Amount.Equal(e.amount) {
		d.Reason = fmt.Sprintf("the account was booked %s", e.amount)
	}

	for _, key := range slices.Concat(tx.texts("Refs", "EndToEndId"), tx.texts("RmtInf", "Strd", "CdtrRefInf", "Ref")) {
		if key = ledger.Key(key); key != "" && !strings.EqualFold(key, "NOTPROVIDED") {
			d.Keys = append(d.Keys, key)
		}
	}
	text := slices.Concat(tx.texts("RmtInf", "Ustrd"), tx.texts("RmtInf", "Strd", "AddtlRmtInf"), tx.texts("RmtInf", "Strd", "RfrdDocInf", "Nb"),
		tx.texts("AddtlTxInf"), tx.texts("Refs", "InstrId"), tx.texts("Refs", "TxId"), tx.texts("Refs", "UETR"), tx.texts("Refs", "Prtry", "Ref"))
	if !e.batch {
		text = append(text, e.value("AddtlNtryInf"))
	}
	d.Text = lines(text...)

	switch back := tx.first("RtrInf"); {
	case back != nil || e.reversed || hasReturnCode(tx):
		d.Fate = ledger.FateReturned
		d.Reason = strings.TrimSpace(cmp.Or(back.value("Rsn", "Cd"), back.value("Rsn", "Prtry")) + " " + strings.Join(back.texts("AddtlInf"), " "))
	case e.credit && tx.value("CdtDbtInd") != "DBIT":
		d.Fate = ledger.FateCredited
	}
	return d, nil
}

func camtAmount(e *element) (money.Amount, error) {
	if e == nil {
		return money.Amount{}, nil
	}
	currency, err := money.ParseCurrency(e.attribute("Ccy"))
	if err != nil {
		return money.Amount{}, faultf(e.offset, "the currency %.20q %v", e.attribute("Ccy"), err)
	}
	number := strings.TrimSuffix(e.text, ".") // XML's decimals include 5. and .5
	if strings.HasPrefix(number, ".") {
		number = "0" + number
	}
	amount, err := money.Parse(number, currency)
	if err != nil || amount.Value().IsNeg() {
		return amount, faultf(e.offset, "%.40q is not an amount", e.text)
	}
	return amount, nil
}
