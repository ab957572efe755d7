package transit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"tieout/ledger"
	"tieout/ledger/money"
)

func day(text string) (d ledger.Day) {
	_ = d.UnmarshalText([]byte(text))
	return d
}

func instant(text string) (at ledger.Instant) {
	_ = at.UnmarshalText([]byte(text))
	return at
}

// The weekdays on which each system was or will be shut.
func TestHolidays(t *testing.T) {
	for _, c := range []struct {
		country    Country
		year, want string
	}{
		{"BR", "2026", "01-01 02-16 02-17 04-03 04-21 05-01 06-04 09-07 10-12 11-02 11-20 12-25"},
		{"MX", "2026", "01-01 02-02 03-16 04-02 04-03 05-01 09-16 11-02 11-16 12-25"},
		{"MX", "2024", "01-01 02-05 03-18 03-28 03-29 05-01 09-16 10-01 11-18 12-12 12-25"},
		{"CO", "2020", "01-01 01-06 03-23 04-09 04-10 05-01 05-25 06-15 06-22 06-29 07-20 08-07 08-17 10-12 11-02 11-16 12-08 12-25"},
		{"US", "2026", "01-01 01-19 02-16 05-25 06-19 09-07 10-12 11-11 11-26 12-25"},
		{"US", "2027", "01-01 01-18 02-15 05-31 07-05 09-06 10-11 11-11 11-25"},
		{"TARGET", "2026", "01-01 04-03 04-06 05-01 12-25"},
		{"GB", "2026", "01-01 04-03 04-06 05-04 05-25 08-31 12-25 12-28"},
		{"VE", "2026", "01-01 02-16 02-17 04-02 04-03 05-01 06-24 07-24 10-12 12-24 12-25 12-31"},
	} {
		var shut []string
		for d := day(c.year + "-01-01"); d <= day(c.year+"-12-31"); d++ {
			if calendars[c.country].holidays()[d] && d.Date().Weekday()%6 != 0 {
				shut = append(shut, d.String()[5:])
			}
		}
		if got := strings.Join(shut, " "); got != c.want {
			t.Errorf("%s %s:\n got %s\nwant %s", c.country, c.year, got, c.want)
		}
	}
}

func TestDue(t *testing.T) {
	rails := DefaultRails(time.UTC)
	rails.Holidays = map[Country][]ledger.Day{"BR": {day("2026-12-24")}}
	for _, c := range []struct{ rail, target, sent, due string }{
		{"PIX", "1 BRL", "2026-12-11T15:00:00-03:00", "2026-12-14T15:00:00-03:00"},
		{"PIX", "1 BRL", "2026-12-11T22:00:00-03:00", "2026-12-14T22:00:00-03:00"}, // Saturday in UTC
		{"PIX", "1 BRL", "2026-12-12T01:00:00-03:00", "2026-12-14T23:59:59-03:00"},
		{"PIX", "1 BRL", "2026-02-13T15:00:00-03:00", "2026-02-18T15:00:00-03:00"}, // Carnival
		{"PIX", "1 BRL", "2026-12-23T15:00:00-03:00", "2026-12-28T15:00:00-03:00"},
		{"ACH", "1 USD", "2026-10-30T12:00:00-04:00", "2026-11-04T12:00:00-05:00"},
		{"Fedwire", "1 USD", "2026-07-02T12:00:00-04:00", "2026-07-03T12:00:00-04:00"},
		{"SWIFT", "1 GBP", "2026-12-22T12:00:00Z", "2026-12-31T12:00:00Z"},
		{"carrier pigeon", "1 JPY", "2026-12-22T12:00:00Z", "2026-12-29T12:00:00Z"},
	} {
		if got := rails.Due(&ledger.Payment{Rail: ledger.RailOf(c.rail), Target: money.Must(c.target), PaidAt: instant(c.sent)}); got != instant(c.due) {
			t.Errorf("%+v: due %s", c, got.In(time.UTC))
		}
	}
}

func sent(id, reference string) *ledger.Payment {
	at := instant("2026-12-01T15:00:00Z")
	return &ledger.Payment{ID: id, Reference: reference, Type: ledger.OffRamp, State: ledger.Sent, Rail: ledger.RailOf("SPEI"),
		Target: money.Must("1000 MXN"), Created: at, Updated: at, PaidAt: at}
}

func TestJoin(t *testing.T) {
	const uuid = "0c59b547-8b94-4aca-af7b-a59b6a428106"
	payments := []*ledger.Payment{sent(uuid, "twice"), sent("id-b", "twice"), sent("id-c", "order-1"), sent("id-d", "INV 2026/07"), sent("id-e", "2026"),
		sent("id-f", "retried"), sent("id-g", "retried"), sent("id-h", "INV 2026/07 B")}
	payments[2].EndToEnd, payments[5].State = "E2E99", ledger.Failed
	registers := []*ledger.Register{ledger.NewRegister(ledger.NameOf("p"), payments)}
	for _, c := range []struct{ key, text, amount, date, want string }{
		{key: "order-1", want: "id-c"},
		{key: "e2e99", want: "id-c"},
		{text: "SPEI RECIBIDO/ORDER-1.", want: "id-c"},
		{text: "pago ord\ner-1", want: "id-c"},
		{text: "order-12 order-1-b xorder-1"},
		{text: "nothing but the amount"},
		{text: "ref inv 2026/07", want: "id-d"},
		{text: "INV 2026/07 B", want: "id-h"},
		{text: "rent for 2026", amount: "5 MXN"},
		{text: "ref 2026", want: "id-e"},
		{text: "2026.00"},
		{text: "order-1", amount: "1000 BRL"},
		{key: "order-1", date: "2025-12-01"},
		{key: "retried", want: "id-g"},
		{key: "twice", want: uuid + "? id-b?"},
		{text: "order-1 and INV 2026/07", want: "id-c? id-d?"},
		{key: strings.ToUpper(strings.ReplaceAll(uuid, "-", "")), text: "twice", want: uuid},
		{text: "PIX-" + uuid, want: uuid},
	} {
		entry := &ledger.Entry{Day: day(cmp.Or(c.date, "2026-12-01")), Details: []ledger.Detail{
			{Fate: ledger.FateCredited, Amount: money.Must(cmp.Or(c.amount, "1000.00 MXN")), Keys: strings.Fields(c.key), Text: c.text},
		}}
		var got []string
		for subject, claims := range Join([]*ledger.Entry{entry}, nil, registers).Evidence {
			got = append(got, strings.TrimPrefix(string(subject), "p/payment/")+map[bool]string{true: "?"}[claims[0].Shared])
		}
		if slices.Sort(got); strings.Join(got, " ") != c.want {
			t.Errorf("%+v joins %v", c, got)
		}
	}
}

func TestCreditInAnyOrder(t *testing.T) {
	bank := func(fate ledger.Fate, date, amount, account string) ledger.Claim {
		return ledger.Claim{Fate: fate, Day: day("2026-12-" + date), Amount: money.Must(amount), Account: account}
	}
	person := func(fate ledger.Fate, date string, recorded ledger.Instant) ledger.Claim {
		return ledger.Claim{Fate: fate, Day: day("2026-12-" + date), By: "Treasury", Recorded: recorded}
	}
	const credited, returned = ledger.FateCredited, ledger.FateReturned
	whole := bank(credited, "02", "1000 MXN", "a")
	for name, c := range map[string]struct {
		claims []ledger.Claim
		want   string
	}{
		"no evidence":                   {nil, "credited presumed 12-02"},
		"a statement outranks a person": {[]ledger.Claim{whole, person(credited, "01", 1)}, "credited confirmed 12-02"},
		"a return on the same day":      {[]ledger.Claim{whole, bank(returned, "02", "", "a")}, "returned none 12-02"},
		"a return weeks later":          {[]ledger.Claim{whole, person(credited, "03", 1), bank(returned, "28", "", "a")}, "returned none 12-28"},
		"credited again after a return": {[]ledger.Claim{whole, bank(returned, "03", "", "a"), bank(credited, "04", "1000 MXN", "a")}, "credited confirmed 12-04"},
		"a mistaken attestation":        {[]ledger.Claim{person(returned, "05", 1), person(credited, "03", 2)}, "credited attested 12-03"},
		"two parts":                     {[]ledger.Claim{bank(credited, "02", "600 MXN", "a"), bank(credited, "03", "400 MXN", "a")}, "credited confirmed 12-02"},
		"one short credit in two files": {[]ledger.Claim{bank(credited, "02", "985 MXN", "a"), bank(credited, "02", "985 MXN", "b")}, "credited short confirmed 12-02 MXN 15.00"},
		"one short credit worded twice": {[]ledger.Claim{bank(credited, "02", "985 MXN", "a"), bank(credited, "02", "985 MXN", "a")}, "credited short confirmed 12-02 MXN 15.00"},
		"two halves, one worded twice":  {slices.Repeat([]ledger.Claim{bank(credited, "02", "500 MXN", "a")}, 3), "credited confirmed 12-02"},
		"a shared credit":               {[]ledger.Claim{{Fate: credited, Shared: true}}, "credited presumed 12-02"},
		"a shared return":               {[]ledger.Claim{{Fate: returned, Shared: true}}, "overdue none 01-01"},
	} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			p, now := sent("a", "r"), instant("2026-12-31T00:00:00Z")
			payout := p.Payout(ledger.About{}, DefaultRails(time.UTC).Credit(p, rapid.Permutation(c.claims).Draw(t, "order"), now))
			got := fmt.Sprint(payout.Standing(now), " ", payout.Credit.Grade, " ", payout.Credit.At.Day(time.UTC).String()[5:], " ", payout.Shortfall())
			if strings.TrimSpace(got) != c.want {
				t.Fatal(got)
			}
		}))
	}
}

func TestASlightAmountIsNoReturnAndUndoesNone(t *testing.T) {
	sent := ledger.At(time.Date(2026, 12, 1, 15, 0, 0, 0, time.UTC))
	p := &ledger.Payment{Type: ledger.OffRamp, State: ledger.Sent, Target: money.Must("17946 MXN"), PaidAt: sent}
	claim := func(fate ledger.Fate, days ledger.Day, amount string) ledger.Claim {
		return ledger.Claim{Fate: fate, Day: sent.Day(time.UTC) + days, Amount: money.Must(amount + " MXN")}
	}
	rails := DefaultRails(time.UTC)
	if credit := rails.Credit(p, []ledger.Claim{claim(ledger.FateCredited, 0, "17946"), claim(ledger.FateReturned, 1, "15")}, sent); credit.Grade != ledger.Confirmed {
		t.Errorf("a fee's reversal gives %+v", credit)
	}
	if credit := rails.Credit(p, []ledger.Claim{claim(ledger.FateReturned, 0, "17946"), claim(ledger.FateCredited, 1, "1")}, sent); !credit.Returned {
		t.Errorf("interest after a return gives %+v", credit)
	}
}
