package match

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"tieout/ledger"
	"tieout/ledger/money"
)

// tangle draws a scene in which few ids and references are shared among many records.
func tangle(t *rapid.T) *scene {
	s := newScene()
	reference := rapid.SampledFrom([]string{"", "r1", "r2", "r3"})
	state := rapid.SampledFrom([]ledger.State{ledger.Pending, ledger.Settled, ledger.Settled, ledger.Failed, ledger.Returned, 0})
	for i := range rapid.IntRange(0, 8).Draw(t, "payments") {
		p := rapid.SampledFrom([]func(string) *ledger.Payment{s.onRamp, s.payout}).Draw(t, "type")(fmt.Sprint("p", i))
		p.Reference, p.Customer = reference.Draw(t, "reference"), rapid.SampledFrom([]ledger.Name{alpha, beta}).Draw(t, "customer")
		if drawn := state.Draw(t, "state"); drawn != ledger.Settled {
			p.State = drawn
		}
		for range rapid.IntRange(0, 2).Draw(t, "rows") {
			row := s.book(p)
			switch rapid.IntRange(0, 9).Draw(t, "fault") {
			case 0, 1, 2:
				row.ProviderID = ""
			case 3:
				row.ProviderID, row.Type = "", 0
			case 4:
				row.ProviderID = "stray"
			case 5:
				row.Reference = reference.Draw(t, "other reference")
			case 6:
				row.State = state.Draw(t, "other state")
			case 7:
				row.Source = amt("1.5 BRL")
			}
			if row.State == 0 {
				row.Problem = ledger.NameOf("bad status")
			}
		}
		if rapid.IntRange(0, 5).Draw(t, "vanishes") == 0 {
			p.Presence = ledger.Remembered
		}
	}
	return s
}

func follow(t interface{ Fatal(...any) }, s *scene, before Standing) Changes {
	changes, err := Follow(before, []Result{s.match()}, &s.rules, s.in.Now)
	if err != nil {
		t.Fatal(err)
	}
	return changes
}

func outcome(c Changes) (lines []string) {
	for _, f := range c.Open {
		lines = append(lines, fmt.Sprint(f.ID, f.Kind, f.Subject, f.BooksID, f.Message, f.Action))
	}
	for _, correction := range c.Outstanding {
		lines = append(lines, string(correction.ID))
	}
	return lines
}

func TestEveryRecordIsAccountedForOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := tangle(t)
		s.in.Coverage.Lists[0].Done = rapid.Bool().Draw(t, "read")
		var provider, books Count
		for _, p := range s.payments {
			if p.Present() {
				provider.add(p.Source)
			}
		}
		for _, row := range s.rows {
			books.add(row.Source)
		}
		result := s.match()
		for account, want := range map[*Account]Count{&result.Tally.Provider: provider, &result.Tally.Books: books} {
			var sum Count
			for _, count := range account.Outcomes {
				sum.Records += count.Records
				for currency, total := range count.Totals {
					sum.Totals.AddValue(total, currency)
				}
			}
			if fmt.Sprint(sum) != fmt.Sprint(want) || fmt.Sprint(account.Read) != fmt.Sprint(want) {
				t.Fatalf("read %v, counted %v, accounted for %v", want, account.Read, sum)
			}
		}
		ids := map[ledger.FindingID]bool{}
		for _, f := range result.Findings {
			if ids[f.ID] {
				t.Fatalf("%s %s is raised twice", f.Kind, f.Subject)
			}
			ids[f.ID] = true
		}
		if covered := result.Tally.Provider.Outcomes[InFinding].Records + result.Tally.Books.Outcomes[InFinding].Records; covered > 0 && len(ids) == 0 && result.Tally.Unchecked() == 0 {
			t.Fatal("records are said to be in a finding, and there is none")
		}
	})
}

func TestOrderAndRepeatsChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := tangle(t)
		want := outcome(follow(t, s, Standing{}))
		s.payments = rapid.Permutation(append(s.payments, s.payments[:len(s.payments)/2]...)).Draw(t, "payment order")
		s.rows = rapid.Permutation(append(s.rows, s.rows[:len(s.rows)/2]...)).Draw(t, "row order")
		clear(s.in.Answers)
		if got := outcome(follow(t, s, Standing{})); !slices.Equal(got, want) {
			t.Fatalf("%q\nbecame\n%q", want, got)
		}
	})
}

func TestAnUnreadCustomerIsNeverMissing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := tangle(t)
		s.in.Coverage.Lists[0].Done = false
		s.payments = slices.DeleteFunc(s.payments, func(p *ledger.Payment) bool { return p.Customer == alpha && rapid.Bool().Draw(t, "unread") })
		for _, f := range s.match().Findings {
			if f.Kind == ledger.MissingAtProvider && f.InBooks.Customer != beta {
				t.Fatalf("row %s is called missing", f.BooksID)
			}
		}
	})
}

func TestASecondRunOpensNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := tangle(t)
		for _, row := range s.rows {
			row.Created = 0 // so that reversals are dated the day they were found
		}
		first := follow(t, s, Standing{})
		s.in.Now = now.Add(2 * day)
		clear(s.in.Answers)
		second := follow(t, s, Standing{Findings: first.Open, Corrections: first.Outstanding})
		if len(second.Opened)+len(second.Changed)+len(second.Closed)+len(second.Proposed)+len(second.Withdrawn) > 0 {
			t.Fatalf("%+v", second)
		}
	})
}

func TestFindingsClearOnlyWhenTheirCauseIsSeenToGo(t *testing.T) {
	s := newScene()
	p := s.onRamp("a")
	row := s.book(p)
	row.Fee = amt("1 USDC")
	first := follow(t, s, Standing{})

	row.Fee = amt("2 USDC")
	second := follow(t, s, Standing{Findings: first.Open, Corrections: first.Outstanding})
	if len(second.Changed) != 1 || second.Open[0].ID != first.Open[0].ID || len(second.Withdrawn) != 1 || len(second.Proposed) != 1 {
		t.Errorf("other facts should keep the finding and replace the correction: %+v", second)
	}

	p.Presence, s.in.Coverage.Lists[0].Done = ledger.Remembered, false
	row.Fee = amt("30 USDC")
	third := follow(t, s, Standing{Findings: second.Open, Corrections: second.Outstanding})
	if len(third.Open) != 1 || len(third.Outstanding) != 1 {
		t.Errorf("an unread customer's finding should stand: %+v", third)
	}

	p.Presence, s.in.Coverage.Lists[0].Done = ledger.Listed, true
	fourth := follow(t, s, Standing{Findings: third.Open, Corrections: third.Outstanding})
	if len(fourth.Open) != 0 || fourth.Closed[0].ClosedAs != ledger.Cleared || len(fourth.Withdrawn) != 1 {
		t.Errorf("it should clear: %+v", fourth)
	}
}

func TestCorrectionDates(t *testing.T) {
	s := newScene()
	s.rules.Zone = time.FixedZone("", -3*3600)
	s.onRamp("a").Updated = ledger.At(time.Date(2026, 12, 3, 2, 0, 0, 0, time.UTC))
	s.onRamp("b").Updated = ledger.At(time.Date(2026, 11, 3, 2, 0, 0, 0, time.UTC))
	s.rules.ClosedThrough = ledger.DayOf(time.Date(2026, 11, 30, 0, 0, 0, 0, time.UTC))
	s.rules.Chart = map[ledger.Role]map[money.Currency]string{ledger.Wallet: {0: "1000", money.MustCurrency("USDC"): "1010"}}
	got := follow(t, s, Standing{}).Outstanding
	if dates := fmt.Sprint(got[0].Date, got[1].Date); dates != "2026-12-01 2026-12-02" {
		t.Errorf("dated %s", dates)
	}
	if !slices.ContainsFunc(got[0].Lines, func(l ledger.Line) bool { return l.Account == "1010" }) {
		t.Errorf("no line is coded 1010: %v", got[0].Lines)
	}
}
