package sim

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"strings"
	"time"

	"github.com/quagmt/udecimal"
)

// Payout is a payment as a second provider, which pays by pago movil, exports it.
type Payout struct {
	*Payment
	Key, Quote string
}

// PayoutHeader names the cells of a Payout.
var PayoutHeader = []string{"id", "idempotency_key", "quote_id", "status", "error_code", "amount", "currency", "amount_ves", "fee", "mode", "created_at", "updated_at"}

// Payout returns a successful payout by pago movil, made at a time.
func (c *Company) Payout(at time.Time) *Payout {
	p := c.Payment(OffRamp, "PAGO_MOVIL", at)
	p.Customer, p.Reference = "", strings.Replace(p.Reference, "payout", "remesa", 1)
	return &Payout{p, p.Reference, "q_" + p.Hash[2:14]}
}

// Cells returns the payout in the order of PayoutHeader.
func (p *Payout) Cells() []string {
	status := cmp.Or(map[string]string{"SUCCESS": "succeeded", "TRADING": "processing"}[p.Status], strings.ToLower(p.Status))
	var target, fee string
	if p.Converted() {
		target, fee = amount(p.Target, p.TargetCurrency), amount(p.LumxFee.Add(p.PartnerFee), "USDC")
	}
	return []string{p.ID, p.Key, p.Quote, status, p.Error, amount(p.Source, "USDC"), "USDC", target, fee, "live", p.Created.UTC().Format(stamp), p.Updated.UTC().Format(stamp)}
}

// WritePayouts writes an export as CSV.
func WritePayouts(payouts []*Payout) []byte {
	lines := [][]string{PayoutHeader}
	for _, p := range payouts {
		lines = append(lines, p.Cells())
	}
	var export bytes.Buffer
	_ = csv.NewWriter(&export).WriteAll(lines) // to memory
	return export.Bytes()
}

// Payouts is the demo's second provider.
type Payouts struct {
	Export []byte
	Rows   []*Row
	Held   []byte // its balance at the end of each month, as CSV
}

// NewPayouts returns some weeks of payouts, from a wallet that began with USDC 400,000.
// The months end in a zone.
func NewPayouts(now time.Time, zone *time.Location) *Payouts {
	company, d := NewCompany(2027, 1), &Payouts{Held: []byte("date,currency,amount\n")}
	var payouts []*Payout
	list := func(daysAgo time.Duration, change func(*Payout)) *Payout {
		p := company.Payout(now.Add(-daysAgo*day - 5*time.Hour))
		change(p)
		payouts = append(payouts, p)
		return p
	}
	book := func(p *Payout) {
		row := p.Row(70_001 + len(d.Rows))
		row.Provider, row.ProviderID, d.Rows = "payouts", "", append(d.Rows, row)
	}
	for daysAgo := range time.Duration(40) {
		book(list(daysAgo, func(*Payout) {}))
	}
	first := payouts[9]
	list(7, func(p *Payout) { // a queue sent it again two days later
		p.Reference, p.Key, p.Source, p.Target, p.LumxFee, p.PartnerFee = first.Reference, first.Key, first.Source, first.Target, first.LumxFee, first.PartnerFee
	})
	failed := list(12, func(p *Payout) { p.Status, p.Error = "FAILED", "invalid_phone" })
	book(list(11, func(p *Payout) { p.Reference, p.Key = failed.Reference, failed.Key+"-retry1" }))
	d.Export = WritePayouts(payouts)

	year, month, _ := now.In(zone).Date()
	for back := range time.Month(3) {
		end, held := time.Date(year, month-back, 1, 0, 0, 0, 0, zone), udecimal.MustParse("400000")
		for _, p := range payouts {
			if p.Converted() && p.Updated.Before(end) {
				held = held.Sub(p.Source)
			}
		}
		d.Held = fmt.Appendf(d.Held, "%s,USDC,%s\n", end.AddDate(0, 0, -1).Format(time.DateOnly), held)
	}
	return d
}
