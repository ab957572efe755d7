package jobs

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/quagmt/udecimal"

	"tieout/ledger"
	"tieout/provider/sim"
	"tieout/reports"
)

// again adds another attempt at the first payout.
func (w *paying) again(after time.Duration, change func(*sim.Payout)) {
	p := &sim.Payout{Payment: w.company.Retry(w.payouts[0].Payment, after), Key: w.payouts[0].Key, Quote: "q_second"}
	change(p)
	w.payouts = append(w.payouts, p)
}

func TestKeysAndQuotes(t *testing.T) {
	for want, change := range map[string]func(*paying){
		"25 hours apart. A key lives 24 hours": func(w *paying) { w.again(25*time.Hour, func(*sim.Payout) {}) },
		"while the key should still have stopped it": func(w *paying) {
			w.settings = "matching: {shared_references: true}"
			w.again(time.Hour, func(*sim.Payout) {})
		},
		"on the same quote": func(w *paying) {
			w.again(time.Minute, func(p *sim.Payout) { p.Key, p.Quote = "another", w.payouts[0].Quote })
		},
		"under the same reference": func(w *paying) { w.again(time.Hour, func(p *sim.Payout) { p.Key += "-retry1" }) },
	} {
		t.Run(want, func(t *testing.T) {
			w := newPaying(t, csvExport)
			change(w)
			if f := w.finds(ledger.PaidTwice).Changes.Open[0]; !strings.Contains(f.Message, want) || f.ProviderID != w.payouts[11].ID {
				t.Error(f.ProviderID, f.Message)
			}
		})
	}
}

func TestAFailureAndItsRetryAreNoFinding(t *testing.T) {
	for _, suffix := range []string{"", "-retry2"} { // the books may have either
		w := newPaying(t, csvExport)
		w.again(time.Hour, func(p *sim.Payout) { p.Key += "-retry2" })
		w.payouts[0].Stop("FAILED")
		w.rows[0] = w.payouts[11].Row(1)
		w.rows[0].ProviderID, w.rows[0].Reference = "", w.rows[0].Reference+suffix
		w.finds()
	}
}

func TestAnExportVouchesOnlyForItsDays(t *testing.T) {
	w := newPaying(t, csvExport)
	phantom := func(at time.Time) *sim.Row {
		w.rows = append(w.rows, w.company.Payout(at).Row(len(w.rows)+1))
		return w.rows[len(w.rows)-1]
	}
	phantom(time.Date(2026, 10, 20, 0, 0, 0, 0, time.UTC))
	if advice := w.finds().Advice; !strings.Contains(fmt.Sprint(advice), "cover 2026-11-01 to 2026-12-16. 1 row in the books is outside") {
		t.Error(advice)
	}
	phantom(time.Date(2026, 11, 20, 0, 0, 0, 0, time.UTC))
	w.finds(ledger.MissingAtProvider)

	// The next export takes this one's place. What was found stands, and an old key is still known.
	w.now = time.Date(2026, 12, 22, 0, 0, 0, 0, time.UTC)
	w.again(24*day, func(*sim.Payout) {})
	w.must(os.RemoveAll(filepath.Join(w.dir, "exports")))
	w.write("exports/payouts_2026-12-17_2026-12-21.csv", string(sim.WritePayouts(w.payouts[11:])))
	if got := kinds(w.run(ledger.Differences).Changes.Open); got != "[missing_at_provider paid_twice]" {
		t.Error(got)
	}

	incomplete := func(want string) {
		if t.Helper(); !strings.Contains(w.run(ledger.Incomplete).Run.Problem, want) {
			t.Errorf("no problem says %q", want)
		}
	}
	late := phantom(w.now.Add(10 * day))
	w.now = w.now.Add(40 * day)
	incomplete("The latest export ends on 2026-12-21")
	late.Created, late.Updated = "", ""
	incomplete("Give the books a created_at column")
}

// file writes an export that was made some days after the test's time.
func (w *paying) file(name string, made time.Duration, payouts ...*sim.Payout) string {
	path := w.write("exports/payouts_"+name+".csv", string(sim.WritePayouts(payouts)))
	w.must(os.Chtimes(path, time.Time{}, testNow.Add(made*day)))
	return path
}

func TestBooksAheadOfAnExportGetNoEntry(t *testing.T) {
	for name, change := range map[string]func(*paying){
		"by their update time": func(w *paying) {
			w.payouts[0].Stop("TRADING")
			w.rows[0].Updated = w.now.Add(-time.Hour).Format(time.RFC3339)
			later := w.company.Payout(w.now.Add(-2 * time.Hour))
			w.rows = append(w.rows, later.Row(99))
			w.file("2026-12-17_2026-12-20", 5, later)
		},
		"with a return": func(w *paying) {
			w.payouts[0].Updated, w.rows[0].Status, w.rows[0].Updated = w.now.Add(-2*day), "returned", ""
		},
		"with a retry": func(w *paying) {
			w.payouts[0].Stop("FAILED")
			w.payouts[0].Updated, w.rows[0].ProviderID, w.rows[0].Updated = w.now.Add(-2*day), "", ""
		},
	} {
		w := newPaying(t, csvExport)
		w.now = w.now.Add(2 * day)
		change(w)
		if timing := w.finds().Run.Timing; timing != 1 {
			t.Errorf("%s: %d in timing", name, timing)
		}
		w.now = w.now.Add(4 * day)
		if corrections := w.finds(ledger.StatusDiffers).Run.Corrections; corrections > 0 {
			t.Errorf("%s: %d corrections", name, corrections)
		}
	}
}

func TestTheLatestWordOnAPaymentStands(t *testing.T) {
	for _, dated := range []bool{true, false} {
		w := newPaying(t, csvExport)
		w.providers, w.settings = w.show(w.payouts, false), "since: 2026-12-01"
		if !dated {
			w.providers = strings.Replace(w.providers, "updated_at: updated_at", "", 1)
		}
		w.file("2026-11-01_2026-12-16", 0, w.payouts...)
		w.run(ledger.Reconciled)
		p := *w.payouts[0].Payment
		p.Status, p.Updated = "RETURNED", w.now.Add(-day)
		again := w.file("2026-11-26_2026-11-26", 1, &sim.Payout{Payment: &p, Key: p.Reference, Quote: w.payouts[0].Quote})
		w.run(ledger.Differences)
		w.must(os.Remove(again))
		if run := w.run(ledger.Differences).Run; run.NewVersions > 0 {
			t.Errorf("%d new versions", run.NewVersions)
		}
	}
}

func TestOneBadFileSpoilsTheExports(t *testing.T) {
	for want, spoil := range map[string]func(*paying){
		"has no payments":  func(w *paying) { w.file("2026-10-01_2026-10-31", 0) },
		"is nearly named":  func(w *paying) { w.file("2026-11-01_2026-12-16 (1)", 0, w.payouts...) },
		"lacks 9 payments": func(w *paying) { w.show(w.payouts[:2], false) },
	} {
		w := newPaying(t, csvExport)
		w.finds()
		spoil(w)
		if run := w.run(ledger.Incomplete).Run; !strings.Contains(run.Problem, want) || run.OpenFindings > 0 {
			t.Errorf("%d findings; got %s, want %s", run.OpenFindings, run.Problem, want)
		}
	}
}

func TestMoneyThatBridgeCannotDeliverIsOwed(t *testing.T) {
	w := newPaying(t, served(bridgeEntry, func(payouts []*sim.Payout, r *http.Request) string {
		if r.FormValue("starting_after") != "" {
			return `{"data":[]}`
		}
		return `{"data":` + strings.NewReplacer(`"polygon"`, `"wire"`, `"spei"`, `"base"`).Replace(listOf(payouts, bridgeRow)) + "}"
	}))
	w.payouts, w.rows = w.payouts[:1], w.rows[:1]
	w.payouts[0].Status, w.rows[0].Type, w.rows[0].Status = "undeliverable", "on_ramp", "failed"
	w.finds(ledger.RefundDue)
}

func TestAnExportThatCannotBeTrustedProvesNothing(t *testing.T) {
	for want, spoil := range map[string]func(string) string{
		`line 3, column "mode": "test" is not live`: func(s string) string {
			return strings.Replace(strings.Replace(s, ",live,", ",test,", 2), ",test,", ",live,", 1)
		},
		"looks cut short":              func(s string) string { return s[:len(s)-60] },
		"has no payments":              func(s string) string { return strings.Split(s, "\n")[0] },
		`has no column "amount_ves"`:   func(s string) string { return strings.Replace(s, "amount_ves", "ves", 1) },
		"none of the payments in":      func(s string) string { return strings.ReplaceAll(s, "2026-11", "2026-09") },
		"no update time says which is": func(s string) string { return s + strings.Replace(strings.Split(s, "\n")[1], "succeeded", "failed", 1) },
	} {
		w := newPaying(t, exported(".csv", func(_ *world, payouts []*sim.Payout) string { return spoil(string(sim.WritePayouts(payouts))) }))
		w.providers = w.show(w.payouts, false)
		if run := w.run(ledger.Incomplete).Run; !strings.Contains(run.Problem, want) || strings.Contains(fmt.Sprint(w.stored()), "missing") {
			t.Errorf("got %s %.3v\nwant %s", run.Problem, w.stored(), want)
		}
	}
}

func TestAListThatMayGoOnIsIncomplete(t *testing.T) {
	for paging, want := range map[string]string{
		"{by: offset, param: wrong}":                           "a page came twice",
		"{by: last_id, param: wrong}":                          "came round again",
		"{by: cursor, param: from, next: wrong, size: 4}":      "a full page has nothing under",
		"{by: cursor, param: from, next: none, more: more}":    `"more" is true`,
		"{by: cursor, param: from, next: wrong, more: wrong}":  "check paging.more",
		"{by: cursor, param: from, next: wrong, total: wrong}": "check paging.total",
		"{by: none, size: 4}":                                  "the only page is a full one",
		"{by: none, total: total}":                             "the provider counts 11",
	} {
		w := newPaying(t, served(centsEntry("rows: data, lists: [{path: /}], paging: "+paging), func(payouts []*sim.Payout, _ *http.Request) string {
			return `{"more":true,"total":11,"data":` + listOf(pageOf(payouts, 0), centsRow) + "}"
		}))
		w.providers = w.show(w.payouts, false)
		if run := w.run(ledger.Incomplete).Run; !strings.Contains(run.Problem, want) || run.OpenFindings > 0 {
			t.Errorf("%s: %d findings, %s", paging, run.OpenFindings, run.Problem)
		}
	}
}

func TestSeveralProvidersShareOneSetOfBooks(t *testing.T) {
	onBothStores(t, func(t *testing.T, store string) {
		w := newPaying(t, stands["Bridge"])
		w.store = store
		for range 150 {
			w.book(w.company.Ordinary(w.now.Add(-9 * day)))
		}
		w.rows[0].ProviderID, w.rows[20].ProviderID = "", "" // no row names its provider
		run := func(down bool, verdict ledger.Verdict, want string) *reports.Nightly {
			t.Helper()
			w.providers = w.lumx("") + w.show(w.payouts, down)
			report := w.run(verdict)
			if got := kinds(report.Changes.Open); got != want {
				t.Fatal(got, report.Problems)
			}
			return report
		}
		run(true, ledger.Incomplete, "[]")
		run(false, ledger.Reconciled, "[]")

		// Each is read by id after both were swept.
		w.rows[1].Status, w.rows[21].Status = "failed", "failed"
		run(false, ledger.Differences, "[status_differs status_differs]")
		w.rows[1].Status, w.rows[21].Status = "settled", "settled"
		w.unbooked(sim.OnRamp, "PIX")
		if problems := run(true, ledger.Incomplete, "[missing_in_books status_differs]").Problems; !strings.HasPrefix(problems[0], "bridge: ") {
			t.Error(problems)
		}

		w.rows = w.rows[11:]
		if problems := run(false, ledger.Incomplete, "[missing_in_books status_differs]").Problems; !strings.Contains(problems[0], "no row of this provider") {
			t.Error(problems)
		}
		w.write("key", "sk_test_other")
		if problems := run(false, ledger.Incomplete, "[missing_in_books status_differs]").Problems; !strings.Contains(problems[0], "Check the file key") {
			t.Error(problems)
		}
		w.must(w.verify())
	})
}

func TestACloseProvesAMappedProviderOnlyByItsOwnBalance(t *testing.T) {
	w := newPaying(t, csvExport)
	w.settings = "close: {opening: {month: 2026-11, balances: {payouts: {USDC: 90000}}}}"
	w.providers = w.show(w.payouts, false)
	held := udecimal.MustParse("90000")
	for _, p := range w.payouts {
		held = held.Sub(p.Source)
	}
	closes := func(want string) {
		t.Helper()
		closed, err := Close(t.Context(), w.config(), Closing{Month: ledger.DayOf(w.now).Month() - 1}, w.options())
		if w.must(err); fmt.Sprint(closed.Verdict, " ", closed.Ties) != want || !strings.Contains(fmt.Sprint(closed.Inferences), "payouts held") {
			t.Errorf("%s, ties %t, %v", closed.Verdict, closed.Ties, closed.Problems)
		}
	}
	closes("reconciled false")
	w.providers += "    balances: held.csv\n"
	w.write("held.csv", fmt.Sprintf("date,currency,amount\n2026-10-31,USDC,90000\n2026-11-30,USDC,%s\n", held.StringFixed(2)))
	closes("reconciled true")
	w.must(os.Rename(filepath.Join(w.dir, "exports/payouts_2026-11-01_2026-12-16.csv"), filepath.Join(w.dir, "exports/payouts_2026-11-01_2026-11-29.csv")))
	closes("incomplete false")
}
