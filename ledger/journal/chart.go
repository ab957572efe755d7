package journal

import (
	"cmp"
	"strings"

	"tieout/ledger"
	"tieout/ledger/money"
)

// Chart maps each role to the company's account code for each currency.
// The zero Currency stands for any that is not listed.
type Chart map[ledger.Role]map[money.Currency]string

// Account returns the code for a role. An unmapped role goes by its own name.
func (c Chart) Account(role ledger.Role, currency money.Currency) string {
	return cmp.Or(c[role][currency], c[role][0], string(role))
}

// Role returns the role that an account has in a currency. Of several that share it, that is the first.
func (c Chart) Role(account string, currency money.Currency) (role ledger.Role, known bool) {
	for _, role := range ledger.Roles {
		if strings.EqualFold(c.Account(role, currency), account) {
			return role, true
		}
	}
	return "", false
}

// mapped reports whether the company has named an account for a role.
func (c Chart) mapped(role ledger.Role, currency money.Currency) bool {
	return c[role][currency] != "" || c[role][0] != ""
}

// Code puts the account codes on the lines. It reports false if they then move nothing,
// as between two roles that share an account.
func (c Chart) Code(lines []ledger.Line) (moves bool) {
	var byAccount entry
	for i, l := range lines {
		lines[i].Account = c.Account(l.Role, l.Currency)
		l.Role = ledger.Role(lines[i].Account)
		byAccount.add(l)
	}
	return len(byAccount.netted()) > 0
}
