package match

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"tieout/ledger"
	"tieout/ledger/money"
)

// SetAside accounts for the ledger's lines on the wallets that belong to no row: those of
// outside movements, corrections and accruals. It leaves the rest in Loose and Rowless.
// The books must have lines, and outside must be in the same order each time.
func SetAside(books *ledger.Books, outside []ledger.Outside, delivered []*ledger.Correction, rules *Rules) {
	l := books.Ledger
	ours, corrected := map[string]bool{}, map[string]bool{}
	for _, c := range delivered {
		ours[string(c.ID)], corrected[c.BooksID] = true, true
	}
	loose := pile{}
	for _, line := range l.Loose {
		if id := line.Correction.String(); rules.onWallet(line) && !ours[id] && !strings.HasPrefix(id, ledger.AccrualPrefix) {
			loose.add(line, "", rules)
		}
	}
	loose.dropAccruals()
	for _, c := range delivered {
		if c.Status == ledger.Posted && c.Showing != ledger.Shown && l.ByCorrection[c.ID] == nil { // it may have come without its id
			for _, line := range c.Lines {
				if line.Role == ledger.Wallet {
					loose.take(c.Date, money.New(line.Amount, line.Currency), line.Customer)
				}
			}
		}
	}

	slices.Sort(books.Rowless)
	for _, id := range books.Rowless {
		lines := slices.DeleteFunc(slices.Clone(l.ByRow[id]), func(line ledger.BookedLine) bool { return !rules.onWallet(line) })
		for _, line := range lines {
			if line.Problem != 0 {
				loose.add(line, "", rules)
			} else if len(lines) == 1 && !corrected[id] {
				loose.add(line, id, rules)
			}
		}
	}
	l.Outside, l.Loose = map[string]ledger.BookedLine{}, nil
	claimed := map[string]bool{}
	for _, o := range outside {
		if line, found := loose.take(cmp.Or(o.Booked, o.At.Day(rules.Zone)), rules.Terms.restate(o.Amount), o.Customer); found {
			l.Outside[o.ID], claimed[line.booksID] = line.BookedLine, true
		}
	}
	books.Rowless = slices.DeleteFunc(books.Rowless, func(id string) bool { return claimed[id] })
	for _, day := range slices.Sorted(maps.Keys(loose)) {
		for _, line := range loose[day] {
			if line.booksID == "" {
				l.Loose = append(l.Loose, line.BookedLine)
			}
		}
	}
}

// onWallet reports whether a line is on a wallet's account, in any currency if its own cannot be read.
func (r *Rules) onWallet(line ledger.BookedLine) bool {
	account := line.Account.String()
	for _, code := range r.Chart[ledger.Wallet] {
		if line.Amount.Currency == 0 && strings.EqualFold(code, account) {
			return true
		}
	}
	role, _ := r.Chart.Role(account, r.Terms.Rename(line.Amount).Currency)
	return role == ledger.Wallet
}

// pile is wallet lines that wait to be accounted for, by their dates.
type pile map[ledger.Day][]piled

type piled struct {
	ledger.BookedLine
	booksID string
}

func (p pile) add(line ledger.BookedLine, booksID string, rules *Rules) {
	line.Amount = rules.Terms.Rename(line.Amount)
	p[line.Date] = append(p[line.Date], piled{line, booksID})
}

// take removes a line of just a day and an amount, unless it names another customer.
func (p pile) take(day ledger.Day, amount money.Amount, customer ledger.Name) (line piled, found bool) {
	i := slices.IndexFunc(p[day], func(l piled) bool {
		return l.Problem == 0 && l.Amount.Equal(amount) && (l.Customer == 0 || customer == 0 || l.Customer == customer)
	})
	if i < 0 {
		return line, false
	}
	line = p[day][i]
	p[day] = slices.Delete(p[day], i, i+1)
	return line, true
}

// dropAccruals removes the lines of a month's last day that the next day reverses, with their reversals.
func (p pile) dropAccruals() {
	for day := range p {
		if day == day.Month().Last() {
			p[day] = slices.DeleteFunc(p[day], func(l piled) (reversed bool) {
				if l.Problem == 0 {
					_, reversed = p.take(day+1, money.New(l.Amount.Value().Neg(), l.Amount.Currency), l.Customer)
				}
				return reversed
			})
		}
	}
}
