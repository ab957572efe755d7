package match

import (
	"slices"

	"tieout/ledger"
	"tieout/ledger/money"
)

// Outcome is what became of a record. Every record that was read has exactly one.
type Outcome uint8

// The outcomes.
const (
	Unchecked  Outcome = iota // the other side, or the record itself, could not be read in time
	Agreed                    // the two sides agree
	Corrected                 // they agree once the posted corrections are counted
	InFinding                 // a finding covers it
	InTiming                  // it differs, but changed moments ago
	NoMoney                   // it moved no money and has no counterpart
	OutOfScope                // it last changed before the scope begins
	Uncovered                 // a row from days that the provider's exports do not cover
	Repeated                  // a row that the books delivered twice
	Outcomes                  // how many there are
)

var outcomeNames = [...]string{"not checked", "agreed", "corrected", "in a finding", "timing", "moved no money", "out of scope", "outside the exports", "repeated"}

func (o Outcome) String() string { return outcomeNames[o] }

// Check is one of the comparisons that needs a column in the books.
type Check uint8

// The checks that can be left out.
const (
	CheckSource Check = iota
	CheckTarget
	CheckFee
	CheckSecondFee
	CheckCurrency
	CheckType
	CheckCustomer
	CheckUpdated
	Checks // how many there are
)

var checkNames = [...]string{"source_amount", "target_amount", "fee_amount", "a fee in a second currency",
	"an amount's currency", "type", "customer_id", "provider_updated_at"}

func (c Check) String() string { return checkNames[c] }

// Count is a number of records and the sum of their source amounts.
type Count struct {
	Records int
	Totals  money.Totals
}

func (c *Count) add(source money.Amount) {
	c.Records++
	c.Totals.Add(source)
}

// Account shows where one side's records went. The outcomes add up to Read.
type Account struct {
	Read     Count
	Outcomes [Outcomes]Count
}

func (a *Account) add(outcome Outcome, source money.Amount) { a.Outcomes[outcome].add(source) }

// Tally accounts for both sides.
type Tally struct {
	Provider, Books Account
	Joined          int                                      // payments that have a row
	LeftOut         [Checks]int                              // on how many joined rows each check had nothing to compare
	Rounding        money.Totals                             // provider less books, where rounding made amounts agree
	Credited        [ledger.Grades]map[money.Currency]*Count // payouts, at their target amounts
	Undated         int                                      // rows with no payment in the exports, and no date to say whether they should have
	LatestUncovered ledger.Instant
	habits          habits
}

// Advice names the settings that would explain a difference that most rows share.
func (t *Tally) Advice() []string { return slices.Sorted(slices.Values(t.habits.advice())) }

// Unchecked returns how many records, on either side, could not be judged.
func (t *Tally) Unchecked() int {
	return t.Provider.Outcomes[Unchecked].Records + t.Books.Outcomes[Unchecked].Records
}

func (t *Tally) credit(grade ledger.Grade, target money.Amount) {
	if t.Credited[grade] == nil {
		t.Credited[grade] = map[money.Currency]*Count{}
	}
	if t.Credited[grade][target.Currency] == nil {
		t.Credited[grade][target.Currency] = &Count{}
	}
	t.Credited[grade][target.Currency].add(target)
}
