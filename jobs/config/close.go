package config

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"tieout/internal/table"
	"tieout/ledger"
	"tieout/ledger/books"
	"tieout/ledger/money"
	"tieout/ledger/period"
	"tieout/reports/export"
)

// Close is the settings of the month-end close.
type Close struct {
	Opening        Opening     `yaml:"opening"`
	OutlierPercent Number      `yaml:"outlier_percent"`
	Fees           []AgreedFee `yaml:"fees"`

	opening *books.Listing
}

// Opening is the books' wallet balances at the start of the first month.
type Opening struct {
	Month    Parsed[ledger.Month, *ledger.Month] `yaml:"month"`
	Balances map[string]ByCurrency[Number]       `yaml:"balances"` // by customer
	Listing  `yaml:",inline"`
}

// AgreedFee is a line of the provider's fee schedule.
type AgreedFee struct {
	Provider    string                            `yaml:"provider"` // by default, the first
	Type        Parsed[ledger.Type, *ledger.Type] `yaml:"type"`
	Rail        Parsed[ledger.Rail, *ledger.Rail] `yaml:"rail"`
	Currency    Currency                          `yaml:"currency"`
	From        Day                               `yaml:"from"`
	BasisPoints Number                            `yaml:"basis_points"`
	Flat        Number                            `yaml:"flat"`
}

// Number is an exact number.
type Number struct{ money.Amount }

// UnmarshalYAML reads it as it was typed.
func (n *Number) UnmarshalYAML(node ast.Node) error {
	return scalar(node, func(text string) (err error) {
		if n.Amount, err = money.Parse(text, 0); err != nil {
			return fmt.Errorf("%q %w. Write it like 1234.50", text, err)
		}
		return nil
	})
}

// Rates names a file of what each currency was worth in the reporting currency.
type Rates struct {
	Currency Currency `yaml:"currency"`
	Listing  `yaml:",inline"`

	listing *books.Listing
}

// Export says how a general ledger takes entries.
type Export struct {
	Carry      map[string]Text                           `yaml:"carry"`
	TaxRate    string                                    `yaml:"tax_rate"`
	Subsidiary Text                                      `yaml:"subsidiary"`
	DateOrder  Parsed[table.DateOrder, *table.DateOrder] `yaml:"date_order"`

	settings export.Settings
}

func (c *Config) checkClose() (err error) {
	o, r := &c.Close.Opening, &c.Rates
	switch {
	case o.Query+r.Query != "":
		return faultf(map[bool]string{true: "close.opening.query", false: "rates.query"}[o.Query != ""], "this takes a file, and no query")
	case (o.Month.Value != 0) != (o.File != "" || o.Balances != nil), o.File != "" && o.Balances != nil:
		return faultf("close.opening", "give the month that they open, and either file or balances")
	case (r.File != "") != (r.Currency.Value != 0):
		return faultf("rates", "give the file, and the currency that its rates are in")
	}
	for customer, balances := range o.Balances {
		if _, unnamed := balances[0]; unnamed {
			return faultf("close.opening.balances."+customer, "name each currency, like {USDC: 1200.50}")
		}
	}
	for i, f := range c.Close.Fees {
		if f.Provider != "" && !slices.ContainsFunc(c.Providers, func(p Provider) bool { return strings.EqualFold(p.Name, f.Provider) }) {
			return faultf(fmt.Sprintf("close.fees[%d].provider", i), "no provider is named %q", f.Provider)
		}
	}
	if o.File != "" {
		c.Close.opening, err = c.listing("close.opening", &o.Listing, books.BalanceHeadings)
	}
	if r.File != "" && err == nil {
		r.listing, err = c.listing("rates", &r.Listing, books.RateHeadings)
	}
	return cmp.Or(err, c.checkExport())
}

func (c *Config) checkExport() error {
	e := &c.Export
	e.settings = export.Settings{Carry: map[money.Currency]money.Currency{}, TaxRate: cmp.Or(e.TaxRate, "Tax Exempt"), Subsidiary: string(e.Subsidiary),
		DateLayout: map[table.DateOrder]string{table.DayFirst: "02/01/2006", table.MonthFirst: "01/02/2006"}[e.DateOrder.Value]}
	for code, as := range e.Carry {
		from, err := money.ParseCurrency(code)
		to, toErr := money.ParseCurrency(string(as))
		switch {
		case err != nil || toErr != nil || to == 0:
			return faultf("export.carry."+code, "write a currency on the left, and on the right another or the word rates")
		case as == "rates" && c.Rates.File == "":
			return faultf("export.carry."+code, "carrying it by rates needs rates.file and rates.currency")
		case as == "rates":
			to = export.ByRates
		}
		e.settings.Carry[from] = to
	}
	return nil
}

// ReadRates reads the file of rates, and returns nil if there is none.
func (c *Config) ReadRates(ctx context.Context) (*ledger.Rates, error) {
	if c.Rates.listing == nil {
		return nil, nil
	}
	return books.ReadRates(ctx, c.Rates.listing, c.Rates.Currency.Value)
}

// ExportSettings returns how a general ledger takes entries, with the rates.
func (c *Config) ExportSettings(ctx context.Context) (settings export.Settings, err error) {
	settings = c.Export.settings
	settings.Chart = c.Rules().Chart
	settings.Rates, err = c.ReadRates(ctx)
	return settings, err
}

// ReadOpening returns the opening balances of the first month.
func (c *Config) ReadOpening(ctx context.Context) (opening period.Opening, err error) {
	if opening.Month = c.Close.Opening.Month.Value; c.Close.opening != nil {
		opening.Balances, err = books.ReadBalances(ctx, c.Close.opening)
	}
	for customer, balances := range c.Close.Opening.Balances {
		for currency, amount := range balances {
			opening.Balances = append(opening.Balances, ledger.Balance{Holding: ledger.Holding{Customer: ledger.NameOf(ledger.Key(customer)), Currency: currency}, Amount: amount.Value()})
		}
	}
	slices.SortFunc(opening.Balances, func(a, b ledger.Balance) int { return a.Compare(b.Holding) })
	return opening, err
}

// CloseTerms returns what fees and rates are held against.
func (c *Config) CloseTerms() period.Terms {
	terms := period.Terms{Outlier: c.Close.OutlierPercent.Or(money.Must("2")).Value()}
	for _, f := range c.Close.Fees {
		terms.Schedule = append(terms.Schedule, period.AgreedFee{Provider: ledger.NameOf(strings.ToLower(cmp.Or(f.Provider, c.Providers[0].Name))), Type: f.Type.Value, Rail: f.Rail.Value, Currency: f.Currency.Value,
			From: ledger.Day(f.From), Points: f.BasisPoints.Value(), Flat: f.Flat.Value()})
	}
	return terms
}

// TableFormat returns how the company writes its files.
func (c *Config) TableFormat() table.Format {
	format := c.Books.source.Format
	format.Sheet = ""
	return format
}
