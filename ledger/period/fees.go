package period

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tieout/ledger"
	"tieout/ledger/money"
)

// Terms are what fees and rates are held against.
type Terms struct {
	Schedule []AgreedFee
	Outlier  money.Decimal // how many percent from its day's median makes a rate an outlier
}

// AgreedFee is a line of the fee schedule. What it leaves empty fits any payment.
type AgreedFee struct {
	Provider ledger.Name // never empty
	Type     ledger.Type
	Rail     ledger.Rail
	Currency money.Currency // on either side
	From     ledger.Day
	Points   money.Decimal // hundredths of a percent
	Flat     money.Decimal // in the currency that the fee is charged in
}

// Route is what the payments of a corridor have in common.
type Route struct {
	Provider                     ledger.Name
	Type                         ledger.Type
	Rail                         ledger.Rail
	Source, Target, Fee, Partner money.Currency
}

// Corridor is the month's conversions on one route.
type Corridor struct {
	Route
	Name                                string
	Payments                            int
	Sources, Targets, Fees, PartnerFees money.Decimal
}

// Remark is a payment whose rate or fee stands out.
type Remark struct {
	Payment         *ledger.Payment
	Corridor        *Corridor
	Found, Expected money.Decimal
}

// Fees is what conversions cost in the month.
type Fees struct {
	Corridors   []*Corridor
	Outliers    []Remark // the furthest first
	OffSchedule []Remark // the furthest first
	Scheduled   bool
	Unscheduled int // payments that no line of the schedule fits

	routes map[Route]*Corridor
}

func (f *Fees) corridor(p *ledger.Payment, provider ledger.Name, named bool) *Corridor {
	coin := stablecoin(p.Type, p.Source.Currency, p.Target.Currency)
	route := Route{provider, p.Type, p.Rail, p.Source.Currency, p.Target.Currency, coin, coin}
	if !p.ProviderFee.IsZero() {
		route.Fee = p.ProviderFee.Currency
	}
	if !p.PartnerFee.IsZero() {
		route.Partner = p.PartnerFee.Currency
	}
	if f.routes[route] == nil {
		c := &Corridor{Route: route, Name: strings.TrimSpace(fmt.Sprintf("%s → %s %s", route.Source, route.Target, route.Rail))}
		if named {
			c.Name += " at " + provider.String()
		}
		if route.Fee != coin || route.Partner != coin {
			c.Name += fmt.Sprintf(", fees in %s and %s", route.Fee, route.Partner)
		}
		if slices.ContainsFunc(f.Corridors, func(d *Corridor) bool { return d.Name == c.Name }) {
			c.Name += " " + route.Type.String()
		}
		f.routes[route], f.Corridors = c, append(f.Corridors, c)
	}
	return f.routes[route]
}

// stablecoin picks, of the two sides of a conversion, the wallet's.
func stablecoin[T any](kind ledger.Type, source, target T) T {
	if kind == ledger.OnRamp {
		return target
	}
	return source
}

// Rate returns how much of the other currency went for one stablecoin.
func (r Route) Rate(source, target money.Decimal) money.Decimal {
	rate, _ := stablecoin(r.Type, target, source).Div(stablecoin(r.Type, source, target)) // 0 where nothing was converted
	return rate
}

// Volume returns the corridor's total on the stablecoin's side.
func (c *Corridor) Volume() money.Amount {
	return money.New(stablecoin(c.Type, c.Sources, c.Targets), stablecoin(c.Type, c.Source, c.Target))
}

// beforeFees returns what was converted, and what it bought.
func beforeFees(p *ledger.Payment) (source, target money.Decimal) {
	source, target = p.Source.Value(), p.Target.Value()
	for _, fee := range [...]money.Amount{p.ProviderFee, p.PartnerFee} {
		switch fee.Currency {
		case p.Target.Currency:
			target = target.Add(fee.Value())
		case p.Source.Currency:
			source = source.Sub(fee.Value())
		}
	}
	return source, target
}

// EnoughForADay is how many payments a day needs for its own median; else the month's serves.
const EnoughForADay = 5

func (f *Fees) sum(transactions []*Transaction, in *Input) {
	slices.SortFunc(f.Corridors, func(a, b *Corridor) int { return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Name, b.Name)) })
	type group struct {
		*Corridor
		day ledger.Day
	}
	days := map[group][]Remark{}
	f.Scheduled = len(in.Terms.Schedule) > 0
	for _, t := range transactions {
		if c, p := t.Corridor, t.Payment; c != nil {
			c.Payments, c.Sources, c.Targets = c.Payments+1, c.Sources.Add(p.Source.Value()), c.Targets.Add(p.Target.Value())
			c.Fees, c.PartnerFees = c.Fees.Add(p.ProviderFee.Value()), c.PartnerFees.Add(p.PartnerFee.Value())
			day := p.Created.Day(in.Rules.Zone)
			days[group{c, day}] = append(days[group{c, day}], Remark{Payment: p, Corridor: c, Found: c.Rate(beforeFees(p)).RoundHAZ(6)})
			f.holdAgainst(in.Terms.Schedule, p, c, day)
		}
	}
	median := func(rates []Remark) money.Decimal {
		slices.SortFunc(rates, func(a, b Remark) int { return a.Found.Cmp(b.Found) })
		return rates[len(rates)/2].Found
	}
	months := map[*Corridor][]Remark{}
	for g, rates := range days {
		months[g.Corridor] = append(months[g.Corridor], Remark{Found: median(rates)})
	}
	for g, rates := range days {
		usual := rates[len(rates)/2].Found
		if len(rates) < EnoughForADay {
			usual = median(months[g.Corridor])
		}
		for _, r := range rates {
			if r.Expected = usual; r.Found.Sub(usual).Abs().Mul64(100).GreaterThan(usual.Mul(in.Terms.Outlier)) {
				f.Outliers = append(f.Outliers, r)
			}
		}
	}
	for _, remarks := range [][]Remark{f.Outliers, f.OffSchedule} {
		slices.SortFunc(remarks, func(a, b Remark) int {
			return cmp.Or(b.Percent().Abs().Cmp(a.Percent().Abs()), cmp.Compare(a.Payment.ID, b.Payment.ID))
		})
	}
}

// Percent returns how far what was found is from what was expected.
func (r Remark) Percent() money.Decimal {
	percent, _ := r.Found.Sub(r.Expected).Mul64(100).Div(r.Expected) // 0 where nothing was expected
	return percent.RoundHAZ(2)
}

// holdAgainst compares the provider's fee with the first line of the schedule that fits, to the cent.
func (f *Fees) holdAgainst(schedule []AgreedFee, p *ledger.Payment, c *Corridor, day ledger.Day) {
	i := slices.IndexFunc(schedule, func(a AgreedFee) bool {
		return a.Provider == c.Provider && !p.Feeless && cmp.Or(a.Type, p.Type) == p.Type && cmp.Or(a.Rail, p.Rail) == p.Rail && a.From <= day && (a.Currency == 0 || a.Currency == c.Source || a.Currency == c.Target)
	})
	if i < 0 {
		f.Unscheduled++
		return
	}
	base := p.Source.Value()
	if c.Fee == c.Target {
		_, base = beforeFees(p)
	}
	agreed := base.Mul(schedule[i].Points).Mul(money.Unit(4)).Add(schedule[i].Flat).RoundHAZ(6)
	if agreed.Sub(p.ProviderFee.Value()).Abs().GreaterThanOrEqual(money.Unit(2)) {
		f.OffSchedule = append(f.OffSchedule, Remark{p, c, p.ProviderFee.Value(), agreed})
	}
}
