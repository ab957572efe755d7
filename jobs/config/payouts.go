package config

import (
	"cmp"
	"strings"

	"tieout/internal/table"
	"tieout/ledger"
	"tieout/ledger/statement"
	"tieout/ledger/transit"
)

// Rail overrides what tieout assumes about a payment network.
type Rail struct {
	Days            *uint8                                    `yaml:"days"`
	RequireEvidence bool                                      `yaml:"require_evidence"`
	Calendar        Parsed[transit.Country, *transit.Country] `yaml:"calendar"`
}

// Evidence says where statements arrive, and how those that are tables are written.
type Evidence struct {
	Folder   string           `yaml:"folder"`
	Columns  map[string]Words `yaml:"columns"`
	Outcomes map[string]Words `yaml:"outcomes"`
	Currency Currency         `yaml:"currency"`
	Writing  `yaml:",inline"`

	layout statement.Layout
}

// Writing settles what a table's cells may leave open.
type Writing struct {
	Sheet     string                                        `yaml:"sheet"`
	Decimal   Parsed[table.DecimalMark, *table.DecimalMark] `yaml:"decimal"`
	DateOrder Parsed[table.DateOrder, *table.DateOrder]     `yaml:"date_order"`
	Timezone  Zone                                          `yaml:"timezone"`
}

func (c *Config) format(w Writing, settings string) table.Format {
	return table.Format{Decimal: w.Decimal.Value, DateOrder: w.DateOrder.Value, Zone: cmp.Or(w.Timezone.Location, c.Timezone.Location), Sheet: w.Sheet, Settings: settings}
}

func (c *Config) checkRails() (err error) {
	c.rails = transit.DefaultRails(c.Timezone.Location)
	defaults := transit.DefaultRails(c.Timezone.Location)
	for name, set := range c.Rails {
		rail := ledger.RailOf(strings.TrimSuffix(name, "default"))
		window := defaults.Window(rail)
		if _, known := defaults.Windows[rail]; !known && set.Days == nil { // a misspelt name would quietly require no evidence
			return faultf("rails."+name, "is not a rail that tieout knows; they are listed in docs/payouts.md. Mend the name or, to add a rail, give its days")
		}
		if set.Days != nil {
			window.Days = int(*set.Days)
		}
		window.RequireEvidence, window.Country = set.RequireEvidence, cmp.Or(set.Calendar.Value, window.Country)
		c.rails.Windows[rail] = window
	}
	c.rails.Holidays, err = keyed[transit.Country]("holidays", c.Holidays, func(days []Day) (extra []ledger.Day) {
		for _, day := range days {
			extra = append(extra, ledger.Day(day))
		}
		return extra
	})
	return err
}

func (c *Config) checkEvidence() (err error) {
	e := &c.Evidence
	e.layout = statement.Layout{Currency: e.Currency.Value, Format: c.format(e.Writing, "evidence")}
	if e.layout.Columns, err = meanings[statement.Column]("evidence.columns", e.Columns); err != nil {
		return err
	}
	e.layout.Outcomes, err = meanings[ledger.Fate]("evidence.outcomes", e.Outcomes)
	return err
}

// EvidenceLayout returns how tables of evidence are written.
func (c *Config) EvidenceLayout(now ledger.Instant) statement.Layout {
	layout := c.Evidence.layout
	layout.Today = now.Day(c.Timezone.Location)
	return layout
}
