package lumx

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/goccy/go-json"

	"tieout/internal/retry"
	"tieout/ledger"
	"tieout/ledger/money"
	"tieout/provider/rest"
)

// Customers lists the customers. With an error, it returns those that it had read.
func (c *Client) Customers(ctx context.Context) ([]ledger.Customer, error) {
	var customers []ledger.Customer
	seen := map[string]bool{}
	err := c.each(ctx, "/customers", func(row []byte) error {
		var customer struct {
			ID, Name, LegalName text
			Verification        struct{ Status text }
		}
		if err := json.Unmarshal(row, &customer); err != nil || customer.ID == "" {
			return fmt.Errorf("a customer has no readable id: %.80q", row)
		}
		if id := c.Key(string(customer.ID)); !seen[id] {
			seen[id] = true
			customers = append(customers, ledger.Customer{
				ID: ledger.NameOf(id), Name: ledger.Storable(string(cmp.Or(customer.LegalName, customer.Name))), Held: held(customer.Verification.Status),
			})
		}
		return nil
	})
	if retry.Status(err) == http.StatusForbidden {
		err = c.Refused(err)
	}
	return customers, err
}

// Account is a customer's virtual account.
type Account struct {
	Customer ledger.Name
	Held     bool // under a compliance hold
}

// Accounts lists the virtual accounts by id. With an error, it returns those that it had read.
func (c *Client) Accounts(ctx context.Context) (map[string]Account, error) {
	accounts := map[string]Account{}
	return accounts, c.each(ctx, "/accounts", func(row []byte) error {
		var account struct{ ID, CustomerID, Status text }
		err := json.Unmarshal(row, &account)
		accounts[ledger.Key(string(account.ID))] = Account{ledger.NameOf(ledger.Key(string(account.CustomerID))), held(account.Status)}
		return err
	})
}

func held(status text) bool { return strings.EqualFold(string(status), "RFI") }

// each visits every row of a list, going on past a row that visit cannot read.
func (c *Client) each(ctx context.Context, path string, visit func(row []byte) error) error {
	var unreadable error
	err := rest.Walk(ledger.List{}, func(cursor string) (rest.Page, error) {
		rows, page, err := c.page(ctx, path, url.Values{}, cursor, pageSize)
		for _, row := range rows {
			unreadable = cmp.Or(unreadable, visit(row))
		}
		return page, err
	}, func(ledger.List) error { return nil })
	return cmp.Or(err, unreadable)
}

// Balances returns what a customer's wallets hold now, over all blockchains. It returns nil
// where Lumx shows no wallets, as for a customer that is not approved.
func (c *Client) Balances(ctx context.Context, customer ledger.Name) (money.Totals, error) {
	var totals money.Totals
	err := c.Get(ctx, "/customers/"+url.PathEscape(c.Spelling(customer.String())), url.Values{"includeBalances": {"true"}}, func(body []byte) error {
		var answer struct {
			Wallets []struct {
				Balances *[]struct{ Currency, Amount text }
			}
		}
		if err := json.Unmarshal(body, &answer); err != nil && !json.Valid(body) {
			return rest.NotJSON(body)
		} else if err != nil {
			return retry.Final(fmt.Errorf("the answer is not a customer with wallets: %.80q", body))
		}
		totals = nil
		for _, wallet := range answer.Wallets {
			if wallet.Balances == nil {
				continue
			}
			if totals == nil {
				totals = money.Totals{}
			}
			for _, b := range *wallet.Balances {
				amount, err := money.ParseText(string(b.Amount + " " + b.Currency))
				if err != nil || !amount.Stated() || amount.Currency == 0 {
					return retry.Final(fmt.Errorf("a balance is not an amount in a currency: %.40q %.40q", b.Amount, b.Currency))
				}
				totals.Add(amount)
			}
		}
		return nil
	})
	if retry.Status(err) == http.StatusNotFound {
		return nil, nil
	}
	return totals, err
}
