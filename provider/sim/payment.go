package sim

import (
	"fmt"
	"strings"
	"time"

	"github.com/quagmt/udecimal"
)

// The types of transaction, in Lumx's words.
const (
	OnRamp   = "ON_RAMP"
	OffRamp  = "OFF_RAMP"
	Transfer = "TRANSFER"
)

// Payment is the truth about one transaction.
type Payment struct {
	ID, Reference, Customer string
	Type, Status, Rail      string
	To                      string // of a transfer: a customer or an address

	SourceCurrency, TargetCurrency string
	Source, Target, Rate           udecimal.Decimal
	LumxFee, PartnerFee            udecimal.Decimal // in USDC

	Hash, Error      string // the hash shows once the stablecoin has moved
	Created, Updated time.Time
}

const stamp = "2006-01-02T15:04:05.000Z"

// Converted reports whether the payment got far enough to have a receipt.
func (p *Payment) Converted() bool {
	return p.Status == "SUCCESS" || p.Status == "REFUNDED" && p.Type == OffRamp
}

// Stop takes the payment back to a status before its conversion.
func (p *Payment) Stop(status string) {
	p.Status = status
	if p.Type != OffRamp || status == "TRANSFERRING_STABLECOIN" || status == "FAILED" {
		p.Hash = ""
	}
}

// Move does to the customers' balances what the payment has done. A refund is not its doing.
func (p *Payment) Move(balances map[string]udecimal.Decimal) {
	switch {
	case p.Type == OnRamp && p.Status == "SUCCESS":
		balances[p.Customer] = balances[p.Customer].Add(p.Target)
	case p.Type == OffRamp && p.Hash != "", p.Type == Transfer && p.Status == "SUCCESS":
		balances[p.Customer] = balances[p.Customer].Sub(p.Source)
		if p.Type == Transfer && !strings.HasPrefix(p.To, "0x") {
			balances[p.To] = balances[p.To].Add(p.Source)
		}
	}
}

func amount(value udecimal.Decimal, currency string) string {
	if currency == "USDC" {
		return value.StringFixed(6)
	}
	return value.StringFixed(2)
}

// JSON returns the transaction as Lumx shows it.
func (p *Payment) JSON() []byte {
	source := amount(p.Source, p.SourceCurrency)
	b := fmt.Appendf(make([]byte, 0, 1000), `{"id":%q,"customerId":%q,"type":%q,"request":`, p.ID, p.Customer, p.Type)
	switch p.Type {
	case OnRamp:
		b = fmt.Appendf(b, `{"rail":%q,"sourceCurrency":%q,"sourceAmount":%q,"targetCurrency":%q}`, p.Rail, p.SourceCurrency, source, p.TargetCurrency)
	case OffRamp:
		b = fmt.Appendf(b, `{"destinationId":%q,"sourceCurrency":%q,"sourceAmount":%q}`, p.Customer, p.SourceCurrency, source)
	default:
		b = fmt.Appendf(b, `{"currency":%q,"from":%q,"to":%q,"amount":%q}`, p.SourceCurrency, p.Customer, p.To, source)
	}
	b = fmt.Appendf(b, `,"state":{"status":%q`, p.Status)
	if p.Type != Transfer {
		b = fmt.Appendf(b, `,"payment":{"rail":%q}`, p.Rail)
	}
	if p.Type != Transfer && p.Converted() {
		b = fmt.Appendf(b, `,"receipt":{"sourceCurrency":%q,"sourceAmount":%q,"targetCurrency":%q,"baseExchangeRate":%q,`+
			`"fees":{"lumx":{"rate":"15","flatAmount":"1.00","totalAmount":%q,"currency":"USDC"},`+
			`"partner":{"rate":"5","flatAmount":"0","totalAmount":%q,"currency":"USDC"}},"finalTargetAmount":%q}`,
			p.SourceCurrency, source, p.TargetCurrency, p.Rate.StringFixed(6), amount(p.LumxFee, "USDC"), amount(p.PartnerFee, "USDC"), amount(p.Target, p.TargetCurrency))
	}
	if p.Hash != "" {
		b = fmt.Appendf(b, `,"blockchain":{"transactionHash":%q,"blockExplorerUrl":"https://explorer.example/tx/%s"}`, p.Hash, p.Hash)
	}
	if code, message, failed := strings.Cut(p.Error, ": "); failed {
		b = fmt.Appendf(b, `,"error":{"code":%q,"message":%q}`, code, message)
	}
	return fmt.Appendf(b, `},"metadata":{"reference":%q},"createdAt":%q,"updatedAt":%q}`, p.Reference, p.Created.UTC().Format(stamp), p.Updated.UTC().Format(stamp))
}

// Row is a payment as a company's webhook handler books it.
type Row struct {
	ID, Reference, ProviderID, Type, Status string
	Source, SourceCurrency                  string
	Target, TargetCurrency                  string
	Fee, FeeCurrency                        string
	Returned, ReturnedCurrency              string
	Customer, Created, Updated              string
	Provider                                string
}

// Header names the cells of a Row.
var Header = []string{"id", "reference", "provider_id", "type", "status", "source_amount", "source_currency", "target_amount", "target_currency",
	"fee_amount", "fee_currency", "returned_amount", "returned_currency", "customer_id", "created_at", "provider_updated_at", "provider"}

// Cells returns the row in the order of Header.
func (r *Row) Cells() []string {
	return []string{r.ID, r.Reference, r.ProviderID, r.Type, r.Status, r.Source, r.SourceCurrency, r.Target, r.TargetCurrency,
		r.Fee, r.FeeCurrency, r.Returned, r.ReturnedCurrency, r.Customer, r.Created, r.Updated, r.Provider}
}

var booked = map[string]string{"SUCCESS": "settled", "FAILED": "failed", "EXPIRED": "expired", "REFUNDED": "returned"}

// Row returns the row that a handler writes if it has missed nothing.
func (p *Payment) Row(id int) *Row {
	r := &Row{ID: fmt.Sprint(id), Reference: p.Reference, ProviderID: p.ID, Type: strings.ToLower(p.Type), Status: booked[p.Status],
		Source: amount(p.Source, p.SourceCurrency), SourceCurrency: p.SourceCurrency,
		Customer: p.Customer, Created: p.Created.UTC().Format(stamp), Updated: p.Updated.UTC().Format(stamp)}
	if r.Status == "" {
		r.Status = "pending"
	}
	if p.Converted() {
		r.Target, r.TargetCurrency = amount(p.Target, p.TargetCurrency), p.TargetCurrency
		r.Fee, r.FeeCurrency = amount(p.LumxFee.Add(p.PartnerFee), "USDC"), "USDC"
	}
	return r
}
