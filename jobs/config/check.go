package config

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"tieout/internal/postgres"
	"tieout/ledger"
	"tieout/ledger/journal"
	"tieout/ledger/match"
	"tieout/ledger/money"
)

// check fills in the defaults and refuses what cannot be right.
func (c *Config) check() error {
	c.Timezone.Location = cmp.Or(c.Timezone.Location, time.UTC)
	if err := c.checkProviders(); err != nil {
		return err
	}
	for role := range c.Accounts {
		if !slices.Contains(ledger.Roles, role) {
			return faultf("accounts."+string(role), "%q is not a role. They are %v", role, ledger.Roles)
		}
	}
	if c.Wallets != "" && c.Wallets != OwnMoney && c.Wallets != CustomersMoney {
		return faultf("wallets", "%q is not own or customers", c.Wallets)
	}
	today := ledger.DayOf(time.Now().In(c.Timezone.Location))
	if ledger.Day(c.ClosedThrough) > today+31 {
		return faultf("closed_through", "%s is in the future, so every correction would be too", ledger.Day(c.ClosedThrough))
	}
	if opening := c.Close.Opening.Month.Value; opening > today.Month()+1 {
		return faultf("close.opening.month", "%s is in the future, so every correction would be too", opening)
	}
	if ledger.Day(c.Since) > today {
		return faultf("since", "%s is in the future, so nothing would be compared", ledger.Day(c.Since))
	}
	return cmp.Or(c.checkStore(), c.checkBooks(), c.checkRails(), c.checkEvidence(), c.checkPost(), c.checkClose(), c.checkUnattended(), c.checkReplay())
}

func (c *Config) checkStore() error {
	if c.StoreEnv+c.StoreFile == "" {
		c.Store = cmp.Or(c.Store, "tieout.db")
		if !postgres.IsURL(c.Store) && (strings.Contains(c.Store, "://") || strings.Contains(c.Store, "password=")) {
			return faultf("store", "it must be a file's path or a postgres:// URL")
		}
		return nil
	}
	return checkOneOf("store", c.Store, c.StoreEnv, c.StoreFile)
}

// Rules returns the settings that matching needs.
func (c *Config) Rules() *match.Rules {
	zone := c.Timezone.Location
	rules := &match.Rules{
		Zone: zone, ClosedThrough: ledger.Day(c.ClosedThrough), Timing: time.Duration(c.Matching.Timing),
		StuckAfter: time.Duration(c.Matching.StuckAfter), SwiftStuckAfter: time.Duration(c.Matching.SwiftStuckAfter),
		SharedReferences: c.Matching.SharedReferences, PayoutsBooked: c.Books.PayoutsBooked, Terms: c.Books.terms,
		ForCustomers: c.Wallets == CustomersMoney, Rails: c.rails, Chart: journal.Chart{},
	}
	if opening := c.Close.Opening.Month.Value; opening != 0 { // an entry dated before the opening balances would change them
		rules.ClosedThrough = max(rules.ClosedThrough, opening.First()-1)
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
