package match

import (
	"strings"
	"testing"
	"time"

	"tieout/ledger"
	"tieout/ledger/money"
)

const (
	wholeOnRamp    = "12-01 fees 30, wallet 9970, collections -50500"
	reversedOnRamp = "12-01 collections 50500, fees -30, wallet -9970"
	sentPayout     = "12-01 in_transit 89730, fees 15, wallet -5000"
	creditedPayout = "12-02 payouts 89730, in_transit -89730"
)

func check(t *testing.T, rules map[string]rule) {
	t.Helper()
	for name, r := range rules {
		t.Run(name, func(t *testing.T) {
			s := newScene()
			r.set(s)
			result := s.match()
			if got := told(result); got != r.findings {
				t.Errorf("findings: %q, want %q", got, r.findings)
			}
			if got := entries(result); got != r.entries {
				t.Errorf("entries: %q, want %q", got, r.entries)
			}
		})
	}
}

// failed turns a payment into an attempt that moved nothing, an hour before another.
func failed(p, retry *ledger.Payment) *ledger.Payment {
	p.State, p.Debited, p.Reference, p.Created = ledger.Failed, false, retry.Reference, retry.Created.Add(-time.Hour)
	return p
}

func TestJoin(t *testing.T) {
	check(t, map[string]rule{
		"by id, whatever the reference": {set: func(s *scene) { s.book(s.onRamp("a")).Reference = "ours" }},
		"by reference":                  {set: func(s *scene) { s.book(s.onRamp("a")).ProviderID = "" }},
		"never by amount": {func(s *scene) {
			row := s.book(s.onRamp("a"))
			row.ProviderID, row.Reference = "", "other"
		}, "missing_at_provider row/1; missing_in_books a", wholeOnRamp + "; " + reversedOnRamp},
		"a failed attempt and its retry": {set: func(s *scene) {
			retry := s.payout("b")
			failed(s.payout("a"), retry)
			s.book(retry).ProviderID = ""
		}},
		"both attempts booked": {set: func(s *scene) {
			retry := s.payout("b")
			s.book(failed(s.payout("a"), retry)).ProviderID = ""
			s.book(retry).ProviderID = ""
		}},
		"the books missed the retry": {func(s *scene) {
			retry := s.payout("b")
			s.book(failed(s.payout("a"), retry)).ProviderID = ""
		}, "status_differs b", sentPayout + "; " + creditedPayout},
		"an on-ramp and a payout share an order": {set: func(s *scene) {
			in, out := s.onRamp("a"), s.payout("b")
			out.Reference = in.Reference
			for _, row := range []*ledger.Row{s.book(out), s.book(in)} {
				row.ProviderID, row.Type = "", 0
			}
		}},
		"booked twice, by id and by reference": {func(s *scene) {
			p := s.onRamp("a")
			s.book(p)
			s.book(p).ProviderID = ""
		}, "booked_twice row/2", reversedOnRamp},
		"booked twice is raised on the later": {func(s *scene) {
			p := s.onRamp("a")
			s.book(p).Created++
			s.book(p)
		}, "booked_twice row/1", reversedOnRamp},
		"a duplicate marked as failed": {set: func(s *scene) {
			p := s.onRamp("a")
			s.book(p).State = ledger.Failed
			s.book(p)
		}},
		"a row delivered twice": {set: func(s *scene) { s.rows = append(s.rows, new(*s.book(s.onRamp("a")))) }},
		"two rows with one id": {func(s *scene) {
			s.book(s.onRamp("a"))
			s.book(s.onRamp("b")).ID = "1"
		}, "unreadable row/1; unreadable row/1 (2)", ""},
		"id and reference point apart": {func(s *scene) { s.book(s.onRamp("a")).Reference = s.onRamp("b").Reference }, "link_conflict a", ""},
		"an id that does not exist":    {func(s *scene) { s.book(s.onRamp("a")).ProviderID = "typo" }, "link_conflict a", ""},
		"the types differ":             {func(s *scene) { s.book(s.onRamp("a")).Type = ledger.OffRamp }, "link_conflict a", ""},
		"paid twice, one booked": {func(s *scene) {
			first, second := s.payout("a"), s.payout("b")
			first.Reference = second.Reference
			s.book(second)
		}, "paid_twice a", "12-01 overpayments 89730, fees 15, wallet -5000"},
		"paid twice, both booked": {func(s *scene) {
			first, second := s.payout("a"), s.payout("b")
			first.Reference, first.Created = second.Reference, second.Created+1
			s.book(first)
			s.book(second)
		}, "paid_twice a", ""},
		"paid twice where only the books know the reference": {func(s *scene) {
			for _, p := range []*ledger.Payment{s.payout("a"), s.payout("b")} {
				s.book(p).Reference = "shared"
				p.Reference, p.Bare = "", true
			}
		}, "paid_twice b", ""},
		"a failed row keeps its own attempt beside a double payment": {func(s *scene) {
			first, second := s.payout("b"), s.payout("c")
			second.Reference = first.Reference
			s.book(failed(s.payout("a"), first)).ProviderID = ""
			s.book(first).ProviderID = ""
		}, "paid_twice c", "12-01 overpayments 89730, fees 15, wallet -5000"},
		"an expired row keeps its own attempt": {set: func(s *scene) {
			waiting := s.onRamp("b")
			waiting.State, waiting.Unfunded = ledger.Pending, true
			s.book(failed(s.onRamp("a"), waiting)).ProviderID = ""
		}},
		"a void row's reference hides nothing": {func(s *scene) {
			p := s.onRamp("a")
			s.book(p)
			row := s.book(p)
			row.State, row.Reference = ledger.Failed, s.onRamp("b").Reference
		}, "missing_in_books b", wholeOnRamp},
		"paid twice across since": {func(s *scene) {
			old, recent := s.payout("a"), s.payout("b")
			old.Reference, old.Updated, s.rules.Since = recent.Reference, ago(40*day), ago(30*day)
			s.book(recent)
		}, "paid_twice b", ""},
		"a second payout under way": {func(s *scene) {
			first, second := s.payout("a"), s.payout("b")
			second.Reference, second.State, second.Created = first.Reference, ledger.Pending, ago(time.Hour)
			s.book(first)
			s.book(second)
		}, "paid_twice b", ""},
		"a row whose cells slid": {func(s *scene) {
			s.onRamp("a")
			s.rows = []*ledger.Row{{ID: "1", Problem: ledger.NameOf("slid"), Clues: ledger.NameOf("Acme\nInc\nref-a")}}
		}, "unreadable row/1", ""},
		"signed amounts are never doubled": {func(s *scene) { s.book(s.payout("a")).Source = amt("-5000 USDC") }, "amount_differs a", ""},
		"a return and its retry": {set: func(s *scene) {
			returned, retry := s.payout("a"), s.payout("b")
			returned.State, returned.Reference = ledger.Returned, retry.Reference
			s.book(returned).Returned = amt("4900 USDC")
			s.book(retry)
		}},
		"shared references pair off": {set: func(s *scene) {
			s.rules.SharedReferences = true
			first, second := s.onRamp("a"), s.onRamp("b")
			second.Reference, second.Source = first.Reference, amt("7 BRL")
			s.book(second).ProviderID = ""
			s.book(first).ProviderID = ""
		}},
	})
}

func TestCompare(t *testing.T) {
	pending := func(p *ledger.Payment) *ledger.Payment {
		p.State = ledger.Pending
		return p
	}
	check(t, map[string]rule{
		"10.50 is 10.5":       {set: func(s *scene) { s.book(s.onRamp("a")).Source = amt("50500.000 BRL") }},
		"missing in books":    {func(s *scene) { s.onRamp("a") }, "missing_in_books a", wholeOnRamp},
		"missing at provider": {func(s *scene) { s.ghost(s.onRamp("a")) }, "missing_at_provider row/1", reversedOnRamp},
		"no money and no counterpart": {set: func(s *scene) {
			s.onRamp("a").State = ledger.Expired
			s.onRamp("b").State = ledger.Returned
			pending(s.onRamp("c")).Unfunded = true
			s.ghost(s.onRamp("d")).State = ledger.Failed
		}},
		"an unbooked payout under way": {func(s *scene) { pending(s.payout("a")) }, "missing_in_books a", "12-01 due_from_provider 5000, wallet -5000"},
		"a missed success hides the amounts": {func(s *scene) {
			row := s.book(s.onRamp("a"))
			row.State, row.Target, row.Updated = ledger.Pending, amt("1 USDC"), 1
		}, "status_differs a", wholeOnRamp},
		"the books count a failure": {func(s *scene) {
			p := s.onRamp("a")
			s.book(p)
			p.State = ledger.Failed
		}, "status_differs a critical", reversedOnRamp},
		"a return in a later month is an entry of its own": {func(s *scene) {
			p := s.payout("a")
			s.book(p).State = ledger.Pending
			p.State, p.Created, p.Updated = ledger.Returned, ago(20*day), ago(day)
		}, "status_differs a", "11-26 in_transit 89730, fees 15, wallet -5000; 12-15 returns_due 89730, in_transit -89730"},
		"a missed return needs no fee column": {func(s *scene) {
			p := s.payout("a")
			s.book(p).Fee = money.Amount{}
			p.State = ledger.Returned
		}, "status_differs a critical", "12-01 in_transit 89730, payouts -89730; 12-01 returns_due 89730, in_transit -89730"},
		"a pending payout booked at request": {func(s *scene) {
			s.rules.PayoutsBooked = AtRequest
			s.book(s.payout("a")).State = ledger.Pending
		}, "status_differs a", "12-01 in_transit 89730, fees 15, due_from_provider -5000; " + creditedPayout},
		"a pending payout is never guessed at": {func(s *scene) {
			s.rules.PayoutsBooked = ""
			s.book(s.payout("a")).State = ledger.Pending
		}, "status_differs a", ""},
		"gross for net": {func(s *scene) {
			row := s.book(s.onRamp("a"))
			row.Target, row.Fee = amt("10000 USDC"), amt("0")
		}, "amount_differs a", "12-01 fees 30, wallet -30"},
		"an absent fee is never filled in": {func(s *scene) {
			row := s.book(s.onRamp("a"))
			row.Target, row.Fee = amt("10000 USDC"), money.Amount{}
		}, "amount_differs a", ""},
		"one millionth":   {func(s *scene) { s.book(s.onRamp("a")).Target = amt("9970.000001 USDC") }, "amount_differs a", "12-01 wallet -0.000001"},
		"USDC is not USD": {func(s *scene) { s.book(s.payout("a")).Source = amt("5000 USD") }, "amount_differs a", ""},
		"settled with no amounts": {func(s *scene) {
			row := s.book(s.onRamp("a"))
			row.Source, row.Target = money.Amount{}, money.Amount{}
		}, "amount_differs a", ""},
		"books with no amount columns": {set: func(s *scene) {
			row := s.book(s.onRamp("a"))
			row.Source, row.Target, row.Fee, s.in.Books.HasAmounts = money.Amount{}, money.Amount{}, money.Amount{}, false
		}},
		"the fee alone": {func(s *scene) { s.book(s.payout("a")).Fee = amt("10 USDC") }, "fee_differs a", "12-01 fees 5"},
		"books in dollars and cents": {set: func(s *scene) {
			usd := money.MustCurrency("USD")
			s.rules.Terms = Terms{map[money.Currency]money.Currency{money.MustCurrency("USDC"): usd}, map[money.Currency]uint8{0: 2}}
			p := s.onRamp("a")
			row := s.book(p)
			p.Target, p.ProviderFee, p.PartnerFee = amt("9970.004999 USDC"), amt("15.004 USDC"), amt("15.004 USDC")
			row.Target, row.Fee = amt("9970 USD"), amt("30.01 USD")
		}},
		"another customer": {func(s *scene) { s.book(s.onRamp("a")).Customer = beta }, "customer_differs a", ""},
		"either end of a transfer": {set: func(s *scene) {
			s.book(s.add(ledger.Payment{ID: "a", Type: ledger.Transfer, State: ledger.Settled, Source: amt("9 USDC"), Target: amt("9 USDC"), From: alpha, To: beta})).Customer = beta
		}},
		"unknown is never corrected": {func(s *scene) { s.payout("a").State = ledger.Unknown }, "outcome_unknown a", ""},
		"a return with nothing back": {func(s *scene) {
			p := s.payout("a")
			p.State = ledger.Returned
			s.book(p)
		}, "refund_due a", ""},
		"a failure with the stablecoin gone": {func(s *scene) {
			p := s.payout("a")
			p.State = ledger.Failed
			s.book(p)
		}, "refund_due a", ""},
		"stuck": {func(s *scene) { s.book(pending(s.payout("a"))) }, "stuck a", ""},
		"SWIFT gets longer": {set: func(s *scene) {
			p := pending(s.payout("a"))
			p.Rail, p.Created = ledger.Swift, ago(5*day)
			s.book(p)
		}},
		"a missed update":              {func(s *scene) { s.book(s.onRamp("a")).Updated = ago(15*day + time.Second) }, "update_missed a", ""},
		"the books keep whole seconds": {set: func(s *scene) { s.book(s.onRamp("a")).Updated = ago(15*day + 999*time.Millisecond) }},
		"an unreadable payment's row is not missing": {func(s *scene) {
			p := s.onRamp("a")
			s.book(p).ProviderID = ""
			p.State, p.Type = 0, 0
		}, "unreadable a", ""},
		"an unreadable row's payment is not missing": {func(s *scene) { s.book(s.onRamp("a")).Problem = ledger.NameOf("bad") }, "unreadable row/1", ""},
		"sent books take the credit as routine":      {func(s *scene) { s.book(s.payout("a")).State = ledger.Sent }, "", creditedPayout},
		"nothing while a payout is in transit": {set: func(s *scene) {
			for _, state := range []ledger.State{ledger.Sent, ledger.Settled} {
				p := s.payout(state.String())
				p.Updated = ago(time.Hour)
				s.book(p).State = state
			}
		}},
	})
}

func TestReceipt(t *testing.T) {
	for _, c := range []struct {
		source, fee, rate, target string
		wrong                     bool
	}{
		{"30.00 BRL", "1.008674 USDC", "0.180721", "4.412956 USDC", false},
		{"30.00 BRL", "1.008674 USDC", "5.5334", "4.412956 USDC", false},
		{"30.00 BRL", "1.008674 USDC", "0.180721", "4.432956 USDC", true},
		{"5000 USDC", "15 USDC", "18", "89730 MXN", false},
		{"5000 USDC", "15 USDC", "18.000000", "89729 MXN", true},
		{"5000 USDC", "270 MXN", "18.000000", "89730 MXN", false},
		{"999999999999 COP", "0 USDC", "0.000245", "244812345.678901 USDC", false},
	} {
		p := &ledger.Payment{State: ledger.Settled, Source: amt(c.source), ProviderFee: amt(c.fee), Rate: amt(c.rate), Target: amt(c.target)}
		if _, wrong := inconsistent(p); wrong != c.wrong {
			t.Errorf("%+v: wrong is %t", c, wrong)
		}
	}
}

func TestRacesAndScope(t *testing.T) {
	unread := func(s *scene) { s.in.Coverage.Lists[0].Done = false }
	check(t, map[string]rule{
		"a payment of a minute ago": {func(s *scene) { s.onRamp("a").Updated = ago(time.Minute) }, "timing a", ""},
		"a row of a minute ago":     {func(s *scene) { s.ghost(s.onRamp("a")).Created = ago(time.Minute) }, "timing row/1", ""},
		"a time far ahead is no excuse": {func(s *scene) {
			row := s.book(s.onRamp("a"))
			row.State, row.Created = ledger.Pending, now.Add(3*time.Hour)
		}, "status_differs a", wholeOnRamp},
		"a row made during a long sweep": {func(s *scene) {
			row := s.ghost(s.onRamp("a"))
			row.ProviderID, row.Created, s.in.Coverage.Started = "", ago(time.Hour), ago(2*time.Hour)
		}, "timing row/1", ""},
		"the books are ahead of the sweep": {set: func(s *scene) {
			p := s.onRamp("a")
			s.book(p)
			s.byID["a"], p.State = new(*p), ledger.Pending
		}},
		"a payment that no list showed": {set: func(s *scene) {
			s.byID["a"] = s.onRamp("a")
			s.ghost(s.byID["a"])
		}},
		"a payment that has vanished": {func(s *scene) {
			p := s.onRamp("a")
			s.book(p).ProviderID = ""
			p.Presence = ledger.Remembered
		}, "missing_at_provider row/1", reversedOnRamp},
		"an id that cannot be read": {func(s *scene) { s.broken[s.ghost(s.onRamp("a")).ProviderID] = true }, "1 unchecked", ""},
		"a list row without metadata": {set: func(s *scene) {
			p := s.onRamp("a")
			s.book(p).ProviderID = ""
			s.byID["a"], p.Bare, p.Reference = new(*p), true, ""
		}},
		"metadata that cannot be read": {func(s *scene) {
			p := s.onRamp("a")
			s.book(p).ProviderID = ""
			s.broken["a"], p.Bare, p.Reference = true, true, ""
		}, "2 unchecked", ""},
		"an unread customer hides only its own": {func(s *scene) {
			unread(s)
			s.ghost(s.onRamp("a"))
			s.ghost(s.onRamp("b")).Customer = 0
			s.ghost(s.onRamp("c")).Customer = beta
		}, "missing_at_provider row/3; 2 unchecked", reversedOnRamp},
		"the retry may be on an unread page": {func(s *scene) {
			unread(s)
			retry := s.payout("b")
			failed(s.payout("a"), retry)
			s.ghost(retry).ProviderID = ""
		}, "2 unchecked", ""},
		"short books prove nothing": {func(s *scene) { s.in.BooksShort = s.onRamp("a") != nil }, "1 unchecked", ""},
		"before since": {set: func(s *scene) {
			s.rules.Since = ago(10 * day)
			s.onRamp("a")
			s.ghost(s.onRamp("b"))
		}},
		"straddling since, either way": {set: func(s *scene) {
			s.rules.Since = ago(10 * day)
			late := s.onRamp("a")
			s.book(late)
			late.Updated = ago(9 * day)
			early := s.onRamp("b")
			row := s.book(early)
			row.Created, row.ProviderID = ago(9*day), ""
			s.byID["b"], early.Bare, early.Reference = new(*early), true, ""
		}},
	})
}

func TestAdviceNamesTheSetting(t *testing.T) {
	s := newScene()
	for _, id := range []string{"a", "b", "c"} {
		p := s.onRamp(id)
		s.book(p).Target = amt("9970.12 USD")
		p.Target = amt("9970.123456 USDC")
	}
	result := s.match()
	advice := strings.Join(result.Tally.Advice(), " ")
	if !strings.Contains(advice, "books.decimals: 2") || !strings.Contains(advice, "books.currencies: {USDC: USD}") {
		t.Errorf("advice: %s", advice)
	}
}

func TestRoundingIsSummed(t *testing.T) {
	s := newScene()
	s.rules.Terms.Decimals = map[money.Currency]uint8{money.MustCurrency("USDC"): 2}
	for _, id := range []string{"a", "b"} {
		p := s.onRamp(id)
		s.book(p)
		p.Target = amt("9970.004 USDC")
	}
	if got := s.match().Tally.Rounding.String(); got != "USDC 0.008" {
		t.Errorf("rounding let through %s", got)
	}
}

func TestRowsThatShareAnIDAreEachPlaced(t *testing.T) {
	s := newScene()
	first, second := s.book(s.onRamp("a")), s.book(s.onRamp("b"))
	first.Line, second.Line, second.ID = 2, 41, first.ID
	var messages string
	for _, f := range s.match().Findings {
		messages += f.Message
	}
	if !strings.Contains(messages, "line 2;") || !strings.Contains(messages, "line 41;") {
		t.Error(messages)
	}
}
