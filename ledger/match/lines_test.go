package match

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"tieout/ledger"
	"tieout/ledger/journal"
	"tieout/ledger/money"
)

// posts gives a row lines, each as "account amount currency" and optionally "days ago".
func (s *scene) posts(row *ledger.Row, lines ...string) {
	if s.in.Books.Ledger == nil {
		s.in.Books.Ledger = &ledger.Ledger{ByRow: map[string][]ledger.BookedLine{}}
	}
	for _, line := range lines {
		var account, amount, currency string
		days := 15
		_, _ = fmt.Sscan(line, &account, &amount, &currency, &days) // the last may be absent
		s.in.Books.Ledger.ByRow[row.ID] = append(s.in.Books.Ledger.ByRow[row.ID],
			ledger.BookedLine{Account: ledger.NameOf(account), Amount: amt(amount + " " + currency), Date: ago(time.Duration(days) * day).Day(time.UTC)})
	}
}

var (
	onRampLines = []string{"wallet 9970 USDC", "fees 30 USDC", "conversion -10000 USDC", "conversion 50500 BRL", "collections -50500 BRL"}
	payoutLines = []string{"wallet -5000 USDC", "fees 15 USDC", "conversion 4985 USDC", "conversion -89730 MXN"}
)

func TestTheLedgersOwnLines(t *testing.T) {
	mapped := func(s *scene) *scene {
		s.rules.Chart = journal.Chart{ledger.Wallet: {0: "1120"}, ledger.Fees: {0: "6210"}}
		return s
	}
	payout := func(s *scene, more ...string) *ledger.Payment {
		p := s.payout("a")
		s.posts(s.book(p), slices.Concat(payoutLines, more)...)
		return p
	}
	check(t, map[string]rule{
		"right":   {func(s *scene) { s.posts(s.book(s.onRamp("a")), onRampLines...) }, "", ""},
		"absent":  {func(s *scene) { s.posts(s.book(s.onRamp("a"))) }, "posting_differs a", wholeOnRamp},
		"doubled": {func(s *scene) { s.posts(s.book(s.onRamp("a")), slices.Repeat(onRampLines, 2)...) }, "posting_differs a", reversedOnRamp},
		"no fee": {func(s *scene) {
			s.posts(s.book(s.onRamp("a")), slices.Concat(onRampLines[2:], []string{"wallet 10000 USDC"})...)
		}, "posting_differs a", "12-01 fees 30, wallet -30"},
		"accounts that have no role": {func(s *scene) {
			s.posts(mapped(s).book(s.onRamp("a")), "1120 9970 USDC", "6210 30 USDC", "4000 -10000 USDC")
		}, "", ""},
		"a fee on such an account": {func(s *scene) {
			s.posts(mapped(s).book(s.onRamp("a")), "1120 9970 USDC", "6999 30 USDC", "4000 -10000 USDC")
		}, "posting_differs a", "12-01 fees 30, suspense -30"},
		"the row is wrong and the lines are right": {func(s *scene) {
			row := s.book(s.onRamp("a"))
			row.State = ledger.Pending
			s.posts(row, onRampLines...)
		}, "status_differs a", ""},
		"the lines say what the row does not": {func(s *scene) {
			row := s.book(s.onRamp("a"))
			row.State, row.Target, row.Fee = ledger.Failed, money.Amount{}, money.Amount{}
			s.posts(row, onRampLines[3:]...)
		}, "status_differs a", "12-01 fees 30, wallet 9970"},
		"a failed row with lines": {func(s *scene) {
			row := s.ghost(s.onRamp("a"))
			row.State = ledger.Failed
			s.posts(row, onRampLines...)
		}, "posting_differs row/1", reversedOnRamp},
		"a payout charged straight to its account": {func(s *scene) { payout(s, "payouts 89730 MXN") }, "", ""},
		"the same, while in transit":               {func(s *scene) { payout(s, "payouts 89730 MXN").Updated = ago(time.Hour) }, "", ""},
		"a payout left in transit":                 {func(s *scene) { payout(s, "in_transit 89730 MXN") }, "", creditedPayout},
		"a return that only the row has": {func(s *scene) {
			p := payout(s, "in_transit 89730 MXN")
			p.State, p.PaidAt, p.Updated, s.rows[0].State, s.rows[0].Returned = ledger.Returned, p.Updated, ago(2*day), ledger.Returned, amt("4900 USDC")
		}, "posting_differs a", "12-14 return_losses 85, wallet 4900, in_transit -89730"},
	})
}

func TestCustomersMoney(t *testing.T) {
	customers := func(set func(*scene)) func(*scene) {
		return func(s *scene) { s.rules.ForCustomers = true; set(s) }
	}
	const paid = "12-01 in_transit 89730, customer_funds 5000, fees_receivable 5, owed_to_recipients -89730, fee_income -5, wallet -5000"
	check(t, map[string]rule{
		"an on-ramp": {customers(func(s *scene) { s.onRamp("a") }), "missing_in_books a", "12-01 wallet 9970, customer_funds -9970"},
		"a payout":   {customers(func(s *scene) { s.payout("a") }), "missing_in_books a", paid + "; 12-02 owed_to_recipients 89730, in_transit -89730"},
		"another customer": {customers(func(s *scene) { s.book(s.onRamp("a")).Customer = beta }), "customer_differs a",
			"12-01 customer_funds 9970, wallet 9970, customer_funds -9970, wallet -9970"},
		"a fee that may or may not hold the partner's": {customers(func(s *scene) { s.book(s.payout("a")).Fee = amt("10 USDC") }), "fee_differs a", ""},
		"a fee that does not": {customers(func(s *scene) {
			row := s.book(s.payout("a"))
			row.Fee, row.PartnerFee = amt("10 USDC"), amt("0 USDC")
		}), "fee_differs a", "12-01 fees_receivable 5, fee_income -5"},
	})
}
