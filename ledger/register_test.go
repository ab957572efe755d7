package ledger

import (
	"testing"
	"time"

	"tieout/ledger/money"
)

func TestEnter(t *testing.T) {
	first := Payment{ID: "p", Reference: "r", Type: OffRamp, State: Sent, Source: money.Must("10.50 USDC"), Customer: NameOf("c"), Updated: 100}
	for name, c := range map[string]struct {
		before, after func(*Payment)
		want          Change
		check         func(*Payment) bool
	}{
		"read again":                  {want: Unchanged},
		"a number written otherwise":  {after: func(p *Payment) { p.Source = money.Must("10.5 USDC") }, want: Unchanged},
		"a list row after a full one": {after: func(p *Payment) { p.Bare, p.Reference, p.Customer = true, "", 0 }, want: Unchanged},
		"a full row after a list row": {before: func(p *Payment) { p.Bare, p.Reference = true, "" }, want: Filled,
			check: func(p *Payment) bool { return p.Reference == "r" && !p.Bare }},
		"changed with the same update time": {after: func(p *Payment) { p.Source = money.Must("11 USDC") }, want: Added},
		"changed with no update time":       {after: func(p *Payment) { p.State, p.Updated = Returned, 0 }, want: Added},
		"an older version": {after: func(p *Payment) { p.State, p.Updated = Pending, 99 }, want: Outdated,
			check: func(p *Payment) bool { return p.State == Sent }},
		"after a version dated years ahead": {before: func(p *Payment) { p.Updated = 1 << 50 }, want: Added,
			check: func(p *Payment) bool { return p.Updated == 100 && p.PaidAt == 100 }},
		"after a version dated an hour ahead": {before: func(p *Payment) { p.Updated = p.Updated.Add(time.Hour) }, want: Outdated},
		"a return after success": {after: func(p *Payment) { p.State, p.Updated = Returned, 200 }, want: Added,
			check: func(p *Payment) bool { return p.State == Returned && p.PaidAt == 100 }},
		"a new version in a list row": {after: func(p *Payment) { p.Bare, p.Reference, p.Updated = true, "", 200 }, want: Added,
			check: func(p *Payment) bool { return p.Reference == "r" && p.Bare && p.PaidAt == 100 }},
		"a failure after the stablecoin left": {before: func(p *Payment) { p.State, p.Debited = Pending, true },
			after: func(p *Payment) { p.State, p.Updated = Failed, 200 }, want: Added, check: (*Payment).MovesMoney},
	} {
		t.Run(name, func(t *testing.T) {
			r := NewRegister(NameOf("lumx"), nil)
			r.Now = 1000
			var got Change
			for _, edit := range []func(*Payment){c.before, c.after} {
				p := first
				if edit != nil {
					edit(&p)
				}
				_, got = r.Enter(&p, Listed)
			}
			if got != c.want || len(r.Payments) != 1 || c.check != nil && !c.check(r.Payments[0]) {
				t.Errorf("change %d, want %d; holding %+v", got, c.want, r.Payments[0])
			}
		})
	}
}

func TestAnOlderFileReplacesOnlyOneFromTheFuture(t *testing.T) {
	for written, want := range map[Instant]State{300: Sent, 1 << 50: Failed} {
		r := NewRegister(NameOf("export"), nil)
		r.Now = 1000
		for _, p := range []Payment{{State: Pending, Noticed: 100}, {State: Sent, Noticed: written}, {State: Failed, Noticed: 200}} {
			p.ID, p.Created = "p", 50
			r.Enter(&p, Listed)
		}
		if got := r.Payments[0].State; got != want {
			t.Errorf("after a file written at %d it is %s, want %s", written, got, want)
		}
	}
}

func TestKey(t *testing.T) {
	for text, want := range map[string]string{
		"\t00123\u00a0": "00123", "Order-A": "Order-A", "cafe\u0301": "caf\u00e9", "a\x00b\x00": "a\uFFFDb",
		"0C59B547-8B94-4ACA-AF7B-A59B6A428106": "0c59b547-8b94-4aca-af7b-a59b6a428106",
	} {
		if got := Key(text); got != want {
			t.Errorf("Key(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestADayStartsAfterASkippedMidnight(t *testing.T) {
	zone, err := time.LoadLocation("America/Santiago")
	if err != nil {
		t.Fatal(err)
	}
	day := DayOf(time.Date(2026, 9, 6, 12, 0, 0, 0, zone))
	if start := day.Start(zone); start.Day(zone) != day || (start-1).Day(zone) != day-1 {
		t.Errorf("it starts at %s", start.In(zone))
	}
}
