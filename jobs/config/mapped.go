package config

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"tieout/internal/table"
	"tieout/internal/word"
	"tieout/ledger"
	"tieout/ledger/books"
	"tieout/ledger/money"
	"tieout/provider/lumx"
	"tieout/provider/mapped"
	"tieout/provider/rest"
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

// List is one of an API's lists of payments.
type List struct {
	Path    string `yaml:"path"`
	Read    string `yaml:"read"`
	Mapping `yaml:",inline"`
}

// Customers is an API's list of customers.
type Customers struct {
	Path string `yaml:"path"`
	Rows string `yaml:"rows"`
	ID   string `yaml:"id"`
	Name string `yaml:"name"`
}

// Paging says how an API's lists go on.
type Paging struct {
	By        string `yaml:"by"`
	Param     string `yaml:"param"`
	SizeParam string `yaml:"size_param"`
	Size      int    `yaml:"size"`
	Next      string `yaml:"next"`
	More      string `yaml:"more"`
	Total     string `yaml:"total"`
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

func (p *Provider) checkAPI(key string) error {
	paging := &p.Paging
	paging.Size = cmp.Or(paging.Size, 100)
	var way mapped.Way
	switch err := way.UnmarshalText([]byte(paging.By)); {
	case len(p.Lists) == 0:
		return faultf(key+".lists", "at least one is needed, such as lists: [{path: /v1/payouts}]")
	case p.Covers != Description{}.Covers:
		return faultf(key+".covers", "only a file covers a period")
	case err != nil:
		return faultf(key+".paging.by", "%v", err)
	case way != mapped.OnePage && paging.Param == "":
		return faultf(key+".paging.param", "name the query parameter that asks for the next page")
	case way == mapped.ByCursor && paging.Next == "":
		return faultf(key+".paging.next", "say where an answer has the next cursor")
	case paging.Size < 1:
		return faultf(key+".paging.size", "it must be above 0")
	case p.Auth.Header != "" && !httpguts.ValidHeaderFieldName(p.Auth.Header):
		return faultf(key+".auth.header", "give just the header's name, such as Api-Key")
	case p.Customers != nil && !isPath(p.Customers.Path):
		return faultf(key+".customers.path", "give a path that begins with /")
	}
	for i, list := range p.Lists {
		key, m := fmt.Sprintf("%s.lists[%d]", key, i), p.mapping
		switch {
		case !isPath(list.Path):
			return faultf(key+".path", "give a path that begins with /")
		case list.Read != "" && (!isPath(list.Read) || !strings.Contains(list.Read, "{id}") || strings.Contains(list.Read, "{customer}")):
			return faultf(key+".read", "give a path that begins with / and has {id} in it, and no other blank")
		case strings.Contains(list.Path, "{customer}") != (p.Customers != nil):
			return faultf(key+".path", "every path needs {customer} if the provider has customers set, and none may have it if not")
		}
		if err := list.addTo(key, &m); err != nil {
			return err
		}
		if err := complete(key, &m); err != nil {
			return err
		}
		p.lists = append(p.lists, mapped.List{Listing: mapped.Listing{Path: list.Path, Rows: cmp.Or(list.Rows, p.Rows)}, Read: list.Read, Mapping: m})
	}
	return nil
}

func isPath(path string) bool {
	address, err := url.Parse(path)
	if err == nil {
		_, err = url.ParseQuery(address.RawQuery)
	}
	return err == nil && strings.HasPrefix(path, "/") && address.Fragment == ""
}

// ExportOf returns the reader of a mapped provider that has a file.
func (c *Config) ExportOf(p *Provider) *mapped.Export {
	return &mapped.Export{Files: mapped.Files{Path: c.Path(p.File), From: ledger.Day(p.Covers.From), Through: ledger.Day(p.Covers.Through)}, Rows: p.Rows, Mapping: p.mapping}
}

// API returns the reader of a mapped provider that has lists.
func (p *Provider) API(options rest.Options) *mapped.API {
	var customers *mapped.Customers
	if c := p.Customers; c != nil {
		customers = &mapped.Customers{Listing: mapped.Listing{Path: c.Path, Rows: cmp.Or(c.Rows, p.Rows)}, ID: cmp.Or(c.ID, "id"), Name: cmp.Or(c.Name, "name")}
	}
	g := p.Paging
	return mapped.NewAPI(options, mapped.Paging{By: mapped.Way(g.By), Param: g.Param, SizeParam: g.SizeParam, Size: g.Size, Next: g.Next, More: g.More, Total: g.Total}, customers, p.lists)
}

// providerWords returns the providers' status words, less any on which two disagree.
func (c *Config) providerWords() map[string]ledger.State {
	words := map[string]ledger.State{}
	learn := func(text string, state ledger.State) {
		if other, met := words[word.Fold(text)]; met && other != state {
			state = 0
		}
		words[word.Fold(text)] = state
	}
	for _, p := range c.Providers {
		for text, status := range p.mapping.Statuses {
			learn(text, status.State())
		}
		for text, state := range lumx.Statuses {
			if p.Kind != Mapped {
				learn(text, state)
			}
		}
	}
	return words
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
