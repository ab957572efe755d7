package lumx

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"tieout/ledger"
	"tieout/ledger/money"
)

// Statuses gives the state that each of Lumx's status words means. A successful
// off-ramp is only sent: the money has left Lumx's bank.
var Statuses = map[string]ledger.State{
	"AWAITING_FUNDS": ledger.Pending, "TRANSFERRING_FIAT": ledger.Pending, "TRADING": ledger.Pending,
	"TRANSFERRING_STABLECOIN": ledger.Pending, "PROCESSING": ledger.Pending, "REFUNDING": ledger.Pending,
	"SUCCESS": ledger.Settled, "FAILED": ledger.Failed, "EXPIRED": ledger.Expired, "REFUNDED": ledger.Returned,
	"UNKNOWN": ledger.Unknown,
}

var types = map[string]ledger.Type{"ON_RAMP": ledger.OnRamp, "OFF_RAMP": ledger.OffRamp, "TRANSFER": ledger.Transfer}

// An off-ramp at one of these steps has already given up its stablecoin.
var debitedSteps = map[string]bool{"TRADING": true, "TRANSFERRING_FIAT": true, "SUCCESS": true, "REFUNDING": true, "REFUNDED": true}

// Read turns a transaction's JSON into a record. One that cannot be understood keeps
// whatever identifies it, has no state, and says why in its Note.
func (c *Client) Read(raw []byte) ledger.Record {
	var r reading
	if err := json.Unmarshal(raw, &r.tx); err != nil {
		r.salvage(raw, err)
	}
	tx := &r.tx
	record := ledger.Record{JSON: raw, Hash: ledger.Storable(string(cmp.Or(tx.State.Blockchain.TransactionHash,
		tx.State.Receipt.Blockchain.TransactionHash, tx.State.TransactionHash, tx.State.Receipt.TransactionHash)))}
	p := &record.Payment
	if p.ID = r.key("id", tx.ID); p.ID != string(tx.ID) {
		c.Key(string(tx.ID))
	}
	if p.ID == "" {
		p.ID = ledger.NoID(raw)
		r.fail(errors.New("id is missing"))
	} else {
		p.Bare = absent(tx.Metadata) && absent(tx.Request.Metadata)
	}
	p.Reference = cmp.Or(r.reference(tx.Metadata, c.reference), r.reference(tx.Request.Metadata, c.reference))
	p.EndToEnd = r.key("endToEndId", cmp.Or(tx.State.Payment.EndToEndID, tx.State.Receipt.EndToEndID, tx.State.EndToEndID))
	p.Customer = ledger.NameOf(r.key("customerId", cmp.Or(tx.CustomerID, tx.Request.CustomerID)))
	p.Rail = ledger.RailOf(string(cmp.Or(tx.Request.Rail, tx.Request.Payment.Rail, tx.State.Payment.Rail)))
	p.Trace = crc32.ChecksumIEEE([]byte(record.Hash))
	r.status(p, record.Hash != "")
	if tx.UpdatedAt != "" {
		p.Updated = r.time("updatedAt", tx.UpdatedAt)
	}
	p.Created = r.time("createdAt", cmp.Or(tx.CreatedAt, tx.UpdatedAt))
	if p.Type == ledger.Transfer {
		r.transfer(p)
	} else {
		r.conversion(p)
	}
	if r.problem != nil {
		p.State, p.Note = 0, ledger.NameOf(ledger.Storable(r.problem.Error()))
	}
	return record
}

// reading is one transaction being understood.
type reading struct {
	tx      transaction
	problem error // the first
}

func (r *reading) fail(err error) { r.problem = cmp.Or(r.problem, err) }

// salvage reads a malformed transaction field by field, to name the one at fault and to
// keep the others, so that its books row is not called missing.
func (r *reading) salvage(raw []byte, cause error) {
	r.tx = transaction{}
	var fields map[string]json.RawMessage
	if json.Unmarshal(raw, &fields) != nil {
		r.fail(fmt.Errorf("%.40s is not a transaction", raw))
		return
	}
	var faults []string
	var try func(prefix, suffix, path string, fields map[string]json.RawMessage)
	try = func(prefix, suffix, path string, fields map[string]json.RawMessage) {
		for name, value := range fields {
			key, _ := json.Marshal(name)
			opening := prefix + "{" + string(key) + ":"
			if json.Unmarshal([]byte(opening+string(value)+"}"+suffix), &r.tx) == nil {
				continue
			}
			var inner map[string]json.RawMessage
			if json.Unmarshal([]byte(opening+"{}}"+suffix), &r.tx) == nil && json.Unmarshal(value, &inner) == nil {
				try(opening, "}"+suffix, path+name+".", inner)
			} else {
				faults = append(faults, fmt.Sprintf("%s is %.40s, which is not the shape expected", path+name, value))
			}
		}
	}
	try("", "", "", fields)
	if len(faults) > 0 {
		cause = errors.New(slices.Min(faults))
	}
	r.fail(cause)
}

func (r *reading) key(field string, value text) string {
	if len(value) > ledger.MaxKeyLength {
		r.fail(fmt.Errorf("%s is longer than the limit of %d bytes", field, ledger.MaxKeyLength))
		return ""
	}
	return ledger.Key(string(value))
}

func (r *reading) status(p *ledger.Payment, onChain bool) {
	if p.Type = types[strings.ToUpper(string(r.tx.Type))]; p.Type == 0 {
		r.fail(fmt.Errorf("type %.40q is not a type that tieout knows", r.tx.Type))
	}
	step := strings.ToUpper(string(r.tx.State.Status))
	p.Step = ledger.NameOf(ledger.Storable(step))
	if p.State = Statuses[step]; p.State == 0 {
		r.fail(fmt.Errorf("state.status %.40q is not a status that tieout knows", r.tx.State.Status))
	}
	p.Unfunded = step == "AWAITING_FUNDS"
	if p.Type == ledger.OffRamp {
		p.Debited = onChain || debitedSteps[step]
		if p.State == ledger.Settled {
			p.State = ledger.Sent
		}
	}
	var failure struct{ Code, Message text }
	if !absent(r.tx.State.Error) && json.Unmarshal(r.tx.State.Error, &failure) == nil {
		p.Note = ledger.NameOf(ledger.Storable(fmt.Sprintf("%.300s", strings.Trim(string(failure.Code+": "+failure.Message), ": "))))
	}
}

func (r *reading) time(field string, value text) ledger.Instant {
	t, err := time.Parse(time.RFC3339, string(value))
	if err != nil {
		r.fail(fmt.Errorf("%s %.40q is not a time", field, value))
	}
	return ledger.At(t)
}

func (r *reading) amount(field string, number, code text) money.Amount {
	currency, err := money.ParseCurrency(string(code))
	if err != nil {
		r.fail(fmt.Errorf("the currency of %s, %.40q, %w", field, code, err))
	}
	amount, err := money.Parse(string(number), currency)
	switch {
	case err != nil:
		r.fail(fmt.Errorf("%s %.40q %w", field, number, err))
	case !amount.IsZero() && currency == 0:
		r.fail(fmt.Errorf("%s has no currency", field))
	}
	return amount
}

func (r *reading) transfer(p *ledger.Payment) {
	request := &r.tx.Request
	p.Source = r.amount("request.amount", request.Amount, request.Currency)
	if !p.Source.Stated() {
		r.fail(errors.New("request.amount is missing"))
	}
	p.Target = p.Source
	p.From, p.To = r.customerAt(request.From), r.customerAt(request.To)
	if p.From == 0 && p.To == 0 { // its customer's wallet goes by its address, and only a wallet of ours can send
		p.From = p.Customer
	}
	p.Customer = cmp.Or(p.From, p.To) // the same under whichever customer it is listed
}

// customerAt returns the customer at one end of a transfer, or nothing for an address.
// An address begins with 0x, or is a long run of letters and digits with no dash.
func (r *reading) customerAt(end text) ledger.Name {
	id := r.key("an end of the transfer", end)
	if strings.HasPrefix(strings.ToLower(id), "0x") || len(id) >= 26 && !strings.ContainsAny(id, "-_") {
		return 0
	}
	return ledger.NameOf(id)
}

// conversion reads an on-ramp's or off-ramp's amounts. They come from the receipt: the
// request stands in only until there is one.
func (r *reading) conversion(p *ledger.Payment) {
	request, receipt := &r.tx.Request, &r.tx.State.Receipt
	p.Source = r.amount("sourceAmount", cmp.Or(receipt.SourceAmount, request.SourceAmount), cmp.Or(receipt.SourceCurrency, request.SourceCurrency))
	p.Target = r.amount("state.receipt.finalTargetAmount", cmp.Or(receipt.FinalTargetAmount, receipt.TargetAmount),
		cmp.Or(receipt.TargetCurrency, request.TargetCurrency))
	if p.State.Paid() && (receipt.SourceAmount == "" || !p.Target.Stated()) {
		r.fail(errors.New("it succeeded, and state.receipt has no sourceAmount or no final amount"))
	}
	var err error
	if p.Rate, err = money.Parse(string(receipt.BaseExchangeRate), 0); err != nil {
		r.fail(fmt.Errorf("state.receipt.baseExchangeRate %.40q %w", receipt.BaseExchangeRate, err))
	}

	fees := &receipt.Fees
	p.ProviderFee = r.fee("state.receipt.fees.lumx", fees.Lumx, fees.Currency)
	p.PartnerFee = r.fee("state.receipt.fees.partner", cmp.Or(fees.Partner, fees.Developer), fees.Currency)
	if total := r.amount("state.receipt.fees.total", fees.Total, cmp.Or(fees.Currency, fees.Lumx.Currency)); total.Stated() {
		p.ProviderFee = money.New(total.Value().Sub(p.PartnerFee.Value()), total.Currency) // the total is what was charged
	}
}

func (r *reading) fee(field string, f fee, code text) money.Amount {
	code = cmp.Or(f.Currency, code)
	switch {
	case f.TotalAmount != "":
		return r.amount(field, f.TotalAmount, code)
	case f.Flat != "" || f.Percentage != "":
		flat, share := r.amount(field, f.Flat, code), r.amount(field, f.Percentage, code)
		return money.New(flat.Value().Add(share.Value()), flat.Currency)
	case strings.Trim(string(f.FlatAmount+f.Rate), "0.") != "":
		r.fail(fmt.Errorf("%s has no totalAmount", field))
	}
	return money.Amount{}
}
