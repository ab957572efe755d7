package sim

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/quagmt/udecimal"
)

// Company makes up customers and payments. The same seed gives the same ones.
type Company struct {
	Customers []string
	random    *rand.Rand
	count     int
}

// NewCompany returns a company with so many customers.
func NewCompany(seed uint64, customers int) *Company {
	c := &Company{random: rand.New(rand.NewPCG(seed, seed))}
	for range customers {
		c.Customers = append(c.Customers, c.uuid())
	}
	return c
}

func (c *Company) uuid() string {
	a, b := c.random.Uint64(), c.random.Uint64()
	return fmt.Sprintf("%08x-%04x-4%03x-a%03x-%012x", a>>32, a>>16&0xffff, a&0xfff, b>>52, b&0xffffffffffff)
}

// Account returns an account that has the company's customers and no transactions.
// The customers in held are under a compliance hold.
func (c *Company) Account(held ...string) Account {
	var account Account
	for i, id := range c.Customers {
		status := "APPROVED"
		if slices.Contains(held, id) {
			status = "RFI"
		}
		account.Customers = append(account.Customers,
			json.RawMessage(fmt.Sprintf(`{"id":%q,"type":"BUSINESS","legalName":"Sample Business %d","verification":{"status":%q}}`, id, i+1, status)))
	}
	return account
}

// The fiat currency of each rail, and its price for one USDC in millionths.
var corridors = map[string]struct {
	currency string
	price    int64
}{
	"PIX": {"BRL", 5_412_000}, "SPEI": {"MXN", 18_240_000}, "PSE": {"COP", 4_085_000_000}, "SEPA": {"EUR", 921_000}, "SWIFT": {"USD", 999_000},
	"PAGO_MOVIL": {"VES", 310_000_000},
}

// Ordinary returns a successful payment of any type, made at a time.
func (c *Company) Ordinary(at time.Time) *Payment {
	switch n := c.random.IntN(100); {
	case n < 50:
		return c.Payment(OnRamp, []string{"PIX", "PIX", "SPEI"}[n%3], at)
	case n < 95:
		return c.Payment(OffRamp, []string{"SPEI", "SPEI", "SPEI", "PIX", "PIX", "PSE", "SEPA", "SWIFT"}[n%8], at)
	default:
		return c.Payment(Transfer, "", at)
	}
}

// Payment returns a successful payment of a type on a rail, made at a time.
func (c *Company) Payment(kind, rail string, at time.Time) *Payment {
	c.count++
	at = at.Truncate(time.Millisecond)
	p := &Payment{
		ID: c.uuid(), Customer: c.Customers[c.random.IntN(len(c.Customers))], Type: kind, Status: "SUCCESS", Rail: rail,
		Hash:    fmt.Sprintf("0x%016x%016x%016x%016x", c.random.Uint64(), c.random.Uint64(), c.random.Uint64(), c.random.Uint64()),
		Created: at, Updated: at.Add(time.Duration(20_000+c.random.IntN(200_000)) * time.Millisecond),
		SourceCurrency: "USDC", TargetCurrency: "USDC",
	}
	dollars := udecimal.MustFromInt64(int64(5_000+c.random.IntN(1_000)*c.random.IntN(1_500)), 2)
	corridor := corridors[rail]
	price := udecimal.MustFromInt64(corridor.price+corridor.price*int64(c.random.IntN(201)-100)/10_000, 6)
	charge := func(base udecimal.Decimal) udecimal.Decimal {
		p.LumxFee = base.Mul(udecimal.MustParse("0.0015")).Add(udecimal.One).RoundHAZ(6)
		p.PartnerFee = base.Mul(udecimal.MustParse("0.0005")).RoundHAZ(6)
		return base.Sub(p.LumxFee).Sub(p.PartnerFee)
	}

	switch kind {
	case OnRamp:
		p.Reference, p.SourceCurrency = fmt.Sprint("order-", 10_000+c.count), corridor.currency
		p.Source, p.Rate = dollars.Mul(price).RoundHAZ(0), udecimal.One.MustDiv(price).RoundHAZ(6)
		p.Target = charge(p.Source.Mul(p.Rate).RoundHAZ(6))
	case OffRamp:
		p.Reference, p.TargetCurrency = fmt.Sprint("payout-", 10_000+c.count), corridor.currency
		p.Source, p.Rate = dollars, price
		p.Target = charge(dollars).Mul(price).RoundHAZ(2)
	default:
		p.Reference, p.Source, p.Target, p.To = fmt.Sprint("transfer-", 10_000+c.count), dollars, dollars, p.Hash[:42]
		if other := c.Customers[c.random.IntN(len(c.Customers))]; other != p.Customer && c.count%2 == 0 {
			p.To = other
		}
	}
	return p
}

// Retry returns another attempt at a payment, under the same reference, some time later.
func (c *Company) Retry(p *Payment, after time.Duration) *Payment {
	again := *p
	again.ID, again.Created, again.Updated = c.uuid(), p.Created.Add(after), p.Updated.Add(after)
	return &again
}

// WriteBooks writes rows as CSV.
func WriteBooks(w io.Writer, rows iter.Seq[*Row]) error {
	out := csv.NewWriter(w)
	_ = out.Write(Header) // Error reports it
	for row := range rows {
		_ = out.Write(row.Cells())
	}
	out.Flush()
	return out.Error()
}
