package config

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tieout/internal/table"
	"tieout/internal/word"
	"tieout/ledger"
	"tieout/ledger/books"
	"tieout/ledger/money"
	"tieout/provider/mapped"
)

// Description says how to read a provider of the kind mapped.
type Description struct {
	Mapping          `yaml:",inline"`
	Statuses         map[string]Words                        `yaml:"statuses"`
	Types            map[string]Words                        `yaml:"types"`
	Rails            map[string]Words                        `yaml:"rails"`
	MinorUnits       ByCurrency[uint8]                       `yaml:"minor_units"`
	ReferencePattern Parsed[mapped.Pattern, *mapped.Pattern] `yaml:"reference_pattern"`
	Writing          `yaml:",inline"`
	Balances         string `yaml:"balances"` // a file of what it held at the end of each month

	// Of an export.
	Covers struct {
		From    Day `yaml:"from"`
		Through Day `yaml:"through"`
	} `yaml:"covers"`
	StaleAfter Duration `yaml:"stale_after"`

	// Of an API.
	Auth struct {
		Header string `yaml:"header"`
		Prefix string `yaml:"prefix"`
	} `yaml:"auth"`
	Lists     []List     `yaml:"lists"`
	Customers *Customers `yaml:"customers"`
	Paging    Paging     `yaml:"paging"`

	mapping mapped.Mapping
	lists   []mapped.List
}

// Mapping is the part of a description in which one list may differ from the others.
type Mapping struct {
	Rows     string           `yaml:"rows"`
	Fields   map[string]Words `yaml:"fields"`
	Defaults map[string]Text  `yaml:"defaults"`
}

func (c *Config) checkMapped(key string, p *Provider) (err error) {
	m := &p.mapping
	*m = mapped.Mapping{Provider: ledger.NameOf(p.Name), MinorUnits: p.MinorUnits, Pattern: p.ReferencePattern.Value,
		Environment: c.Environment, Format: c.format(p.Writing, key)}
	var statusesErr, typesErr, railsErr error
	m.Statuses, statusesErr = vocabulary[mapped.Status](key+".statuses", p.Statuses)
	m.Types, typesErr = vocabulary[mapped.Direction](key+".types", p.Types)
	m.Rails, railsErr = vocabulary[mapped.End](key+".rails", p.Rails)
	if err := cmp.Or(statusesErr, typesErr, railsErr, p.addTo(key, m)); err != nil {
		return err
	}
	if slices.ContainsFunc(slices.Collect(maps.Values(m.MinorUnits)), func(decimals uint8) bool { return decimals > 18 }) {
		return faultf(key+".minor_units", "give the number of decimals, from 0 to 18: it is 2 for hundredths")
	}
	if p.File == "" {
		return p.checkAPI(key)
	}
	p.StaleAfter = cmp.Or(p.StaleAfter, Duration(35*table.Day))
	switch files := c.ExportOf(p).Files; {
	case len(p.Lists) > 0 || p.Customers != nil || p.Paging != Paging{}:
		return faultf(key+".file", "lists, customers and paging are for an API. Give either file, or base_url and lists")
	case files.Dated() && files.From+files.Through != 0:
		return faultf(key+".covers", "the files' names state their periods, so leave this out")
	case !files.Dated() && (files.From == 0 || files.Through < files.From):
		return faultf(key+".covers", "say on which days the file's payments were created, as covers: {from: 2026-11-01, through: 2026-11-30}, "+
			"or put {from} and {through} in its name")
	}
	return complete(key, m)
}

// vocabulary reads a provider's words for our names, as they are compared.
func vocabulary[K comparable, P textual[K]](key string, in map[string]Words) (map[string]K, error) {
	byMeaning, err := meanings[K, P](key, in)
	words := map[string]K{}
	for meaning, spellings := range byMeaning {
		for _, spelling := range spellings {
			words[word.Fold(spelling)] = meaning
		}
	}
	return words, err
}

// addTo lays the fields and defaults over those that a mapping has.
func (in Mapping) addTo(key string, m *mapped.Mapping) error {
	fields, fieldsErr := keyed[mapped.Field](key+".fields", in.Fields, func(w Words) []string { return w })
	defaults, err := keyed[mapped.Field](key+".defaults", in.Defaults, func(t Text) string { return string(t) })
	for field, value := range defaults {
		var wrong error
		switch {
		case !slices.Contains(mapped.Defaultable, field):
			wrong = fmt.Errorf("only %v can have a default", mapped.Defaultable)
		case field == mapped.Type:
			wrong = new(mapped.Direction).UnmarshalText([]byte(value))
		case strings.HasSuffix(string(field), "_currency"):
			wrong = new(money.Currency).UnmarshalText([]byte(value))
		}
		if wrong != nil {
			return faultf(key+".defaults."+string(field), "%v", wrong)
		}
	}
	m.Fields, m.Defaults = over(m.Fields, fields), over(m.Defaults, defaults)
	return cmp.Or(fieldsErr, err)
}

func over[K comparable, V any](under, top map[K]V) map[K]V {
	both := map[K]V{}
	maps.Copy(both, under)
	maps.Copy(both, top)
	return both
}

// complete checks that a mapping says all that a payment needs.
func complete(key string, m *mapped.Mapping) error {
	for _, needed := range []mapped.Field{mapped.ID, mapped.State, mapped.CreatedAt} {
		if !m.Has(needed) {
			return faultf(key+".fields", "it needs %s: the provider's name for that. See docs/providers.md", needed)
		}
	}
	switch {
	case !m.Has(mapped.SourceAmount) && !m.Has(mapped.TargetAmount):
		return faultf(key+".fields", "it needs source_amount, target_amount or both")
	case !m.Has(mapped.Type) && (!m.Has(mapped.SourceRail) || !m.Has(mapped.TargetRail)):
		return faultf(key+".fields", "it needs type, or source_rail and target_rail. For a provider that only pays out, set defaults: {type: off_ramp}")
	}
	return nil
}

// ExportOf returns the reader of a mapped provider that has a file.
func (c *Config) ExportOf(p *Provider) *mapped.Export {
	return &mapped.Export{Files: mapped.Files{Path: c.Path(p.File), From: ledger.Day(p.Covers.From), Through: ledger.Day(p.Covers.Through)}, Rows: p.Rows, Mapping: p.mapping}
}

// ReadHeld returns what a mapped provider held at the end of a month, or nil where nothing says.
func (c *Config) ReadHeld(ctx context.Context, p *Provider, month ledger.Month) (money.Totals, error) {
	if p.Balances == "" {
		return nil, nil
	}
	format := p.mapping.Format
	format.Sheet = ""
	return books.ReadHeld(ctx, &books.Listing{File: c.Path(p.Balances), Format: format}, month)
}
