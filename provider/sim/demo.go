package sim

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/quagmt/udecimal"
)

// Demo is a company's last few weeks: what the provider holds, and what its books say
// after some webhooks were lost, doubled and misapplied.
type Demo struct {
	Account   Account
	Rows      []*Row
	Statement []byte // the company's Mexican bank account, as CSV
	Opening   []byte // the wallets before the first payment, as CSV
	Outside   []byte // a deposit that is in no transaction, as CSV
	Attest    string // the id of a payout that someone has vouched for
	Explain   string // a reference whose story is worth reading

	company  *Company
	payments []*Payment
	now      time.Time
}

const day = 24 * time.Hour

// NewDemo returns the demo as it stands at a time.
func NewDemo(now time.Time) *Demo {
	d := &Demo{company: NewCompany(2026, 8), now: now}
	const payments = 1200
	for i := range payments {
		p := d.company.Ordinary(now.Add(-time.Hour - 45*day*time.Duration(payments-i)/payments))
		if p.Type == OnRamp && i%40 == 0 {
			p.Stop("EXPIRED")
		}
		if p.Type == OffRamp && i%100 == 7 { // charged above the agreed fee, at a rate that is well off
			p.LumxFee, p.Rate = p.LumxFee.Mul64(2), p.Rate.Mul(udecimal.MustParse("0.96")).RoundHAZ(6)
			p.Target = p.Source.Sub(p.LumxFee).Sub(p.PartnerFee).Mul(p.Rate).RoundHAZ(2)
		}
		d.book(p)
	}
	d.missedEvents()
	d.wrongRows()
	held := d.providerTrouble()
	d.harmless()
	d.evidence()

	d.Account = d.company.Account(held)
	d.Account.Faults.RefuseEvery = 11
	for _, p := range d.payments {
		d.Account.Transactions = append(d.Account.Transactions, p.JSON())
	}
	d.wallets()
	return d
}

func (d *Demo) wallets() {
	balances, opening, deposit := map[string]udecimal.Decimal{}, udecimal.MustParse("150000"), udecimal.MustParse("2500")
	d.Opening = []byte("customer_id,currency,amount\n")
	for _, customer := range d.company.Customers {
		balances[customer], d.Opening = opening, fmt.Appendf(d.Opening, "%s,USDC,%s\n", customer, opening)
	}
	for _, p := range d.payments {
		p.Move(balances)
	}
	customer, lastMonth := d.company.Customers[2], d.now.AddDate(0, 0, -d.now.Day()-3)
	balances[customer], d.Account.Balances = balances[customer].Add(deposit), balances
	d.Outside = fmt.Appendf(nil, "customer_id,date,currency,amount,hash\n%s,%s,USDC,%s,0x%x\n", customer, lastMonth.Format(time.DateOnly), deposit, sha256.Sum256([]byte(customer)))
}

func (d *Demo) payment(kind, rail string, daysAgo time.Duration) *Payment {
	return d.company.Payment(kind, rail, d.now.Add(-daysAgo*day-3*time.Hour))
}

// list puts a payment at the provider only.
func (d *Demo) list(p *Payment) { d.payments = append(d.payments, p) }

// row puts a payment in the books only.
func (d *Demo) row(p *Payment) *Row {
	row := p.Row(50_001 + len(d.Rows))
	row.Provider, d.Rows = "lumx", append(d.Rows, row)
	return row
}

func (d *Demo) book(p *Payment) *Row {
	d.list(p)
	return d.row(p)
}

// bookEarlier books a payment as it stood at an earlier status.
func (d *Demo) bookEarlier(p *Payment, status string) {
	earlier := *p
	earlier.Stop(status)
	earlier.Updated = p.Created
	d.list(p)
	d.row(&earlier)
}

func (d *Demo) missedEvents() {
	d.list(d.payment(OnRamp, "PIX", 2))
	d.list(d.payment(OnRamp, "SPEI", 6))
	d.bookEarlier(d.payment(OnRamp, "PIX", 1), "AWAITING_FUNDS")

	returned := d.payment(OffRamp, "SPEI", 9)
	d.book(returned)
	returned.Status, returned.Error, returned.Updated = "REFUNDED", "ACCOUNT_CLOSED: the recipient's account is closed", returned.Updated.Add(4*day)
	d.Explain = returned.Reference

	touched := d.payment(OnRamp, "PIX", 4)
	d.book(touched)
	touched.Updated = touched.Updated.Add(2 * time.Hour)
}

func (d *Demo) wrongRows() {
	d.row(d.payment(OffRamp, "PIX", 3))

	gross := d.payment(OnRamp, "PIX", 5)
	row := d.book(gross)
	row.Target, row.Fee = amount(gross.Target.Add(gross.LumxFee).Add(gross.PartnerFee), "USDC"), "0"

	partial := d.payment(OffRamp, "SEPA", 12)
	d.book(partial).Fee = amount(partial.LumxFee, "USDC")

	doubled := d.payment(OnRamp, "SPEI", 8)
	d.book(doubled)
	d.row(doubled)

	crossed, other := d.payment(OffRamp, "SPEI", 14), d.payment(OffRamp, "SPEI", 14)
	d.book(other)
	d.book(crossed).Reference = other.Reference

	moved := d.payment(OnRamp, "PIX", 10)
	moved.Customer = d.company.Customers[0]
	d.book(moved).Customer = d.company.Customers[1]

	d.book(d.payment(OnRamp, "PIX", 7)).Status = "em análise"
}

// providerTrouble returns the customer that it puts under a compliance hold.
func (d *Demo) providerTrouble() (held string) {
	first := d.payment(OffRamp, "SPEI", 11)
	d.book(first)
	d.list(d.company.Retry(first, 40*time.Minute))

	unknown := d.payment(OffRamp, "PSE", 2)
	d.bookEarlier(unknown, "TRADING")
	unknown.Status = "UNKNOWN"

	failed := d.payment(OffRamp, "PIX", 13)
	failed.Status, failed.Error = "FAILED", "INVALID_PIX_KEY: the key is not registered"
	d.book(failed)

	stuck := d.payment(OffRamp, "SPEI", 6)
	stuck.Stop("TRANSFERRING_FIAT")
	d.book(stuck)

	short := d.payment(OnRamp, "PIX", 15)
	short.Target = short.Target.Sub(udecimal.MustParse("12.5"))
	d.book(short)
	return stuck.Customer
}

// harmless adds what looks wrong and is not.
func (d *Demo) harmless() {
	retried := d.payment(OffRamp, "PIX", 16)
	d.book(d.company.Retry(retried, time.Hour)).ProviderID = ""
	retried.Stop("FAILED")
	d.list(retried)

	d.bookEarlier(d.company.Payment(OnRamp, "PIX", d.now.Add(-5*time.Minute)), "AWAITING_FUNDS") // its webhook is on the way
}

// evidence adds payouts whose fate only the bank or a person knows.
func (d *Demo) evidence() {
	d.Statement = []byte("Fecha,Concepto,Cargo,Abono,Moneda\n")
	line := func(p *Payment, daysLater time.Duration, text, debit, credit string) {
		d.Statement = fmt.Appendf(d.Statement, "%s,%s %s,%s,%s,MXN\n", p.Updated.Add(daysLater*day).Format(time.DateOnly), text, strings.ToUpper(p.Reference), debit, credit)
	}
	paid := func(daysAgo time.Duration, less string) *Payment {
		p := d.payment(OffRamp, "SPEI", daysAgo)
		d.book(p)
		line(p, 0, "SPEI RECIBIDO", "", amount(p.Target.Sub(udecimal.MustParse(less)), "MXN"))
		return p
	}
	paid(1, "0")
	paid(3, "350")
	returned := paid(20, "0")
	line(returned, 17, "DEVOLUCION CUENTA BLOQUEADA", amount(returned.Target, "MXN"), "")
	line(&Payment{Updated: returned.Updated}, 1, "COMISION POR MANEJO DE CUENTA", "450.00", "")

	vouched := d.payment(OffRamp, "SWIFT", 2)
	d.book(vouched)
	d.Attest = vouched.ID
}
