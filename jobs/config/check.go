package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"tieout/internal/postgres"
	"tieout/internal/word"
	"tieout/ledger"
	"tieout/ledger/books"
	"tieout/ledger/journal"
	"tieout/ledger/match"
	"tieout/ledger/money"
	"tieout/provider/lumx"
)

// check fills in the defaults and refuses what cannot be right.
func (c *Config) check() error {
	c.Timezone.Location = cmp.Or(c.Timezone.Location, time.UTC)
	if len(c.Providers) == 0 {
		return faultf("providers", "at least one is needed. See config.example.yaml")
	}
	for i := range c.Providers {
		p, key := &c.Providers[i], fmt.Sprintf("providers[%d]", i)
		if err := p.check(key); err != nil {
			return err
		}
		if slices.ContainsFunc(c.Providers[:i], func(q Provider) bool { return q.Name == p.Name }) {
			return faultf(key+".name", "another provider is named %q too", p.Name)
		}
		if first := c.Providers[0]; p.Environment != first.Environment {
			return faultf(key, "%s is %s and %s is %s, and those never share a store", p.Name, p.Environment, first.Name, first.Environment)
		}
	}
	for role := range c.Accounts {
		if !slices.Contains(ledger.Roles, role) {
			return faultf("accounts."+string(role), "%q is not a role. They are %v", role, ledger.Roles)
		}
	}
	today := ledger.DayOf(time.Now().In(c.Timezone.Location))
	if ledger.Day(c.ClosedThrough) > today+31 {
		return faultf("closed_through", "%s is in the future, so every correction would be too", ledger.Day(c.ClosedThrough))
	}
	if ledger.Day(c.Since) > today {
		return faultf("since", "%s is in the future, so nothing would be compared", ledger.Day(c.Since))
	}
	return cmp.Or(c.checkStore(), c.checkBooks(), c.checkRails(), c.checkEvidence())
}

func (c *Config) checkStore() error {
	if c.StoreEnv+c.StoreFile == "" {
		c.Store = cmp.Or(c.Store, "tieout.db")
		if !postgres.IsURL(c.Store) && (strings.Contains(c.Store, "://") || strings.Contains(c.Store, "password=")) {
			return faultf("store", "it must be a file's path or a postgres:// URL")
		}
		return nil
	}
	if c.Store != "" {
		return faultf("store", "give only one of store, store_env and store_file")
	}
	return checkSecret("store", c.StoreEnv, c.StoreFile)
}

func (c *Config) checkBooks() (err error) {
	b := &c.Books
	switch {
	case (b.File == "") == (b.Query == ""), b.File != "" && b.DSNEnv+b.DSNFile != "":
		return faultf("books", "give either file, or dsn_env and query")
	case b.PayoutsBooked != "" && b.PayoutsBooked != match.AtRequest && b.PayoutsBooked != match.WhenSent:
		return faultf("books.payouts_booked", "%q is not at_request or when_sent", b.PayoutsBooked)
	case b.Query != "":
		if err := checkSecret("books.dsn", b.DSNEnv, b.DSNFile); err != nil {
			return err
		}
	}
	b.source = books.Source{File: c.Path(b.File), Query: b.Query, ProviderWords: lumx.Statuses, Format: c.format(b.Writing, "books")}
	if b.source.Columns, err = keyed[books.Column]("books.columns", b.Columns, func(t Text) string { return string(t) }); err != nil {
		return err
	}
	if b.source.Statuses, err = meanings[ledger.State]("books.statuses", b.Statuses); err != nil {
		return err
	}
	if b.source.Types, err = meanings[ledger.Type]("books.types", b.Types); err != nil {
		return err
	}
	b.terms.Decimals = b.Decimals
	b.terms.Currencies, err = keyed[money.Currency]("books.currencies", b.Currencies, func(c Currency) money.Currency { return c.Value })
	return err
}

// meanings reads a mapping from our names to the user's words, each of which must mean one thing.
func meanings[K comparable, P textual[K]](path string, in map[string]Words) (map[K][]string, error) {
	meaning := map[string]string{}
	for ours, words := range in {
		for _, theirs := range words {
			if other, taken := meaning[word.Fold(theirs)]; taken && other != ours {
				return nil, faultf(path, "%q stands under both %s and %s", theirs, min(ours, other), max(ours, other))
			}
			meaning[word.Fold(theirs)] = ours
		}
	}
	return keyed[K, P](path, in, func(w Words) []string { return w })
}

// BooksSource returns how to read the books, with the connection string if they need one.
func (c *Config) BooksSource() (source books.Source, err error) {
	if source = c.Books.source; source.Query != "" {
		source.DSN, err = c.secret("the books' connection string", c.Books.DSNEnv, c.Books.DSNFile)
	}
	return source, err
}

// Rules returns the settings that matching needs.
func (c *Config) Rules() *match.Rules {
	zone := c.Timezone.Location
	rules := &match.Rules{
		Zone: zone, ClosedThrough: ledger.Day(c.ClosedThrough), Timing: time.Duration(c.Matching.Timing),
		StuckAfter: time.Duration(c.Matching.StuckAfter), SwiftStuckAfter: time.Duration(c.Matching.SwiftStuckAfter),
		SharedReferences: c.Matching.SharedReferences, PayoutsBooked: c.Books.PayoutsBooked, Terms: c.Books.terms,
		Rails: c.rails, Chart: journal.Chart{},
	}
	if c.Since != 0 {
		rules.Since = ledger.Day(c.Since).Start(zone)
	}
	for role, codes := range c.Accounts {
		rules.Chart[role] = map[money.Currency]string{}
		for currency, code := range codes {
			rules.Chart[role][currency] = string(code)
		}
	}
	return rules
}
