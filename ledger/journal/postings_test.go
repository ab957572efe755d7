package journal

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tieout/ledger"
	"tieout/ledger/money"
)

func show(p Postings) string {
	var movements []string
	for m, lines := range p {
		var parts []string
		for _, l := range lines {
			parts = append(parts, strings.TrimSpace(fmt.Sprint(l.Role, " ", l.Amount, " ", l.Currency, " ", l.Customer)))
		}
		if len(parts) > 0 {
			movements = append(movements, fmt.Sprint(ledger.Movement(m), ": ", strings.Join(parts, ", ")))
		}
	}
	return strings.Join(movements, "; ")
}

func TestImplied(t *testing.T) {
	m := money.Must
	onRamp := Facts{Type: ledger.OnRamp, State: ledger.Settled, Source: m("50500 BRL"), Target: m("9970 USDC"), Fees: [2]money.Amount{m("30 USDC")}}
	offRamp := Facts{Type: ledger.OffRamp, State: ledger.Sent, Source: m("5000 USDC"), Target: m("89730 MXN"), Fees: [2]money.Amount{m("15 USDC")}}
	transfer := Facts{Type: ledger.Transfer, State: ledger.Settled, Source: m("100 USDC")}
	const sent = "paid: in_transit 89730 MXN, conversion 4985 USDC, fees 15 USDC, conversion -89730 MXN, wallet -5000 USDC"
	for name, c := range map[string]struct {
		facts Facts
		edit  func(*Facts)
		want  string
	}{
		"on-ramp settled":  {onRamp, nil, "paid: conversion 50500 BRL, fees 30 USDC, wallet 9970 USDC, collections -50500 BRL, conversion -10000 USDC"},
		"on-ramp refunded": {onRamp, func(f *Facts) { f.State = ledger.Returned }, ""},
		"off-ramp sent":    {offRamp, nil, sent},
		"credited":         {offRamp, func(f *Facts) { f.State = ledger.Settled }, sent + "; credited: payouts 89730 MXN, in_transit -89730 MXN"},
		"returned at a loss": {offRamp, func(f *Facts) { f.State, f.Returned = ledger.Returned, m("4911.78 USDC") },
			sent + "; returned: conversion 89730 MXN, return_losses 73.22 USDC, wallet 4911.78 USDC, in_transit -89730 MXN, conversion -4985 USDC"},
		"returned at a gain": {offRamp, func(f *Facts) { f.State, f.Returned = ledger.Returned, m("4990 USDC") },
			sent + "; returned: conversion 89730 MXN, wallet 4990 USDC, in_transit -89730 MXN, conversion -4985 USDC, return_losses -5 USDC"},
		"returned, amount unknown": {offRamp, func(f *Facts) { f.State = ledger.Returned }, sent + "; returned: returns_due 89730 MXN, in_transit -89730 MXN"},
		"fee on the target side": {offRamp, func(f *Facts) { f.Fees[0] = m("270 MXN") },
			"paid: fees 270 MXN, in_transit 89730 MXN, conversion 5000 USDC, conversion -90000 MXN, wallet -5000 USDC"},
		"failed after the stablecoin left": {offRamp, func(f *Facts) { f.State, f.Debited = ledger.Failed, true }, "paid: due_from_provider 5000 USDC, wallet -5000 USDC"},
		"failed before":                    {offRamp, func(f *Facts) { f.State = ledger.Failed }, ""},
		"paid twice and credited":          {offRamp, func(f *Facts) { f.State, f.Extra = ledger.Settled, true }, strings.Replace(sent, "in_transit", "overpayments", 1)},
		"transfer out":                     {transfer, nil, "paid: transfers 100 USDC, wallet -100 USDC"},
		"transfer in":                      {transfer, func(f *Facts) { f.To = ledger.NameOf("b") }, "paid: wallet 100 USDC b, transfers -100 USDC"},
		"between two wallets":              {transfer, func(f *Facts) { f.From, f.To = ledger.NameOf("a"), ledger.NameOf("b") }, "paid: wallet 100 USDC b, wallet -100 USDC a"},
		"no fee stated":                    {onRamp, func(f *Facts) { f.Fees[0] = money.Amount{} }, "fee_amount is not stated"},
		"no currency stated":               {offRamp, func(f *Facts) { f.Target = m("89730") }, "target_currency is not stated"},
	} {
		if c.edit != nil {
			c.edit(&c.facts)
		}
		postings, err := Implied(c.facts)
		got := show(postings)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestEveryDifferenceBalances(t *testing.T) {
	amount := rapid.Custom(func(t *rapid.T) money.Amount {
		return money.Must(fmt.Sprintf("%de-6 %s", rapid.Int64Range(0, 1e18).Draw(t, "units"), rapid.SampledFrom([]string{"USDC", "MXN", "COP"}).Draw(t, "currency")))
	})
	facts := rapid.Custom(func(t *rapid.T) Facts {
		return Facts{
			Type: ledger.Type(rapid.IntRange(1, 3).Draw(t, "type")), State: ledger.State(rapid.IntRange(1, 6).Draw(t, "state")),
			Debited: rapid.Bool().Draw(t, "debited"), Extra: rapid.Bool().Draw(t, "extra"), To: ledger.NameOf(rapid.SampledFrom([]string{"", "b"}).Draw(t, "to")),
			Source: amount.Draw(t, "source"), Target: amount.Draw(t, "target"), Fees: [2]money.Amount{amount.Draw(t, "fee")},
			Returned: rapid.OneOf(amount, rapid.Just(money.Amount{})).Draw(t, "returned"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		a, _ := Implied(facts.Draw(t, "provider"))
		b, _ := Implied(facts.Draw(t, "books"))
		for _, lines := range a.Minus(b) {
			if err := ledger.Balanced(lines); len(lines) > 0 && err != nil {
				t.Fatal(err)
			}
		}
		if rest := show(a.Minus(b).Minus(a.Minus(b))); rest != "" {
			t.Fatalf("a difference less itself is %s", rest)
		}
	})
}
