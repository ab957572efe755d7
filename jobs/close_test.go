package jobs

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/quagmt/udecimal"
	"github.com/xuri/excelize/v2"

	"tieout/internal/office"
	"tieout/internal/pgtest"
	"tieout/ledger"
	"tieout/ledger/money"
	"tieout/ledger/period"
	"tieout/provider/sim"
)

func month(text string) (m ledger.Month) {
	_ = m.UnmarshalText([]byte(text))
	return m
}

// hold sets the provider's wallets to what its payments have left, and more.
func (w *world) hold(more map[string]udecimal.Decimal) {
	balances := map[string]udecimal.Decimal{}
	for _, customer := range w.company.Customers {
		balances[customer] = more[customer]
	}
	for _, p := range w.payments {
		p.Move(balances)
	}
	w.provider.SetBalances(balances)
}

func (w *world) close(text string, lock bool) *Closed {
	w.Helper()
	closed, err := Close(w.Context(), w.config(), Closing{Month: month(text), By: "Controller", Lock: lock}, w.options())
	w.must(err)
	return closed
}

// instant books a payment that took no time.
func (w *world) instant(kind string, at time.Time) *sim.Payment {
	p := w.company.Payment(kind, "PIX", at)
	p.Updated = p.Created
	w.book(p)
	return p
}

func sheetText(t *testing.T, path, name string) string {
	book, err := excelize.OpenFile(path)
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	rows, err := book.GetRows(name)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(rows)
}

func TestAMonthEndsAtLocalMidnight(t *testing.T) {
	for _, c := range []struct{ zone, month, midnight string }{
		{"America/Sao_Paulo", "2026-11", "2026-12-01T03:00:00Z"},
		{"Asia/Tokyo", "2026-11", "2026-11-30T15:00:00Z"},
		{"America/New_York", "2026-10", "2026-11-01T04:00:00Z"}, // the clocks go back two hours later
		{"America/New_York", "2026-11", "2026-12-01T05:00:00Z"},
		{"America/Asuncion", "2023-09", "2023-10-01T04:00:00Z"}, // there was no midnight
	} {
		t.Run(c.zone+c.month, func(t *testing.T) {
			w := newWorld(t, 1, 0)
			midnight, _ := time.Parse(time.RFC3339, c.midnight)
			last := w.instant(sim.OnRamp, midnight.Add(-time.Millisecond))
			w.instant(sim.OnRamp, midnight)
			across := w.company.Payment(sim.OnRamp, "PIX", midnight.Add(-time.Second))
			w.book(across)
			w.zone = c.zone
			w.hold(nil)
			closed := w.close(c.month, false)
			if total := closed.Currencies[0]; !closed.Ties || closed.Verdict != ledger.Reconciled || !total.Closing.Equal(last.Target) || !total.Provider.Equal(last.Target) {
				t.Errorf("%+v, want a closing of %s", closed.Figures, last.Target)
			}
			if listed := sheetText(t, closed.Workbook, "Cut-off"); !strings.Contains(listed, across.Reference) || !strings.Contains(listed, "pending inferred settled") {
				t.Error(listed)
			}
		})
	}
}

func TestThreeMonthsOpenWithTheClosingsBeforeThem(t *testing.T) {
	onBothStores(t, func(t *testing.T, location string) {
		w := newWorld(t, 3, 0)
		w.store = location
		e, extra := newEndpoint(w), map[string]udecimal.Decimal{w.company.Customers[0]: udecimal.MustParse("1000.5")}
		w.settings += fmt.Sprintf("close: {opening: {month: 2026-09, balances: {%s: {USDC: 1000.5}}}}", w.company.Customers[0])
		var before *Closed
		var payout, amended *sim.Payment
		for i, name := range []string{"2026-09", "2026-10", "2026-11"} {
			start := month(name).First().Date().Add(12 * time.Hour)
			for j := range 30 {
				w.book(w.company.Ordinary(start.Add(time.Duration(j) * 20 * time.Hour)))
			}
			w.now = start.AddDate(0, 1, 1)
			if i == 0 {
				payout, amended = w.instant(sim.OffRamp, start), w.instant(sim.OnRamp, start)
			}
			if i == 1 { // September is locked, and two of its payments change
				payout.Status, payout.Updated, extra[payout.Customer] = "REFUNDED", start.Add(day), extra[payout.Customer].Add(payout.Source)
				amended.Target, amended.LumxFee = amended.Target.Add(udecimal.One), amended.LumxFee.Sub(udecimal.One)
				w.provider.Put(payout)
				w.provider.Put(amended)
				w.run(ledger.Differences)
				_, err := w.results().Attest(t.Context(), payout.ID, ledger.Claim{Fate: ledger.FateReturned, By: "Treasury", Amount: money.New(payout.Source, 0)}, w.options())
				w.must(err)
				w.hold(extra)
				if draft := w.close(name, true); draft.LockedBy != "" || len(draft.Obstacles) != 2 || !draft.Ties {
					t.Errorf("with corrections waiting: %+v, %v", draft.Figures, draft.Obstacles)
				}
				w.approveAll()
				_, err = w.post()
				w.must(err)
			}
			w.hold(extra)
			closed := w.close(name, true)
			total, opening := closed.Currencies[0], udecimal.MustParse("1000.5")
			if before != nil {
				opening = before.Currencies[0].Closing
			}
			if !closed.Ties || closed.LockedBy == "" || !total.Opening.Equal(opening) || !total.Closing.Equal(total.Provider) || !total.Books.Equal(total.Provider) {
				t.Fatalf("%s: %+v, %v, want an opening of %s", name, closed.Figures, closed.Obstacles, opening)
			}
			if listed := sheetText(t, closed.Workbook, "Cut-off"); i == 1 {
				if strings.Count(listed, "prior-period item") != 2 || !total.Moved[period.Restated].Equal(udecimal.One) || !total.Moved[period.Returns].Equal(payout.Source) {
					t.Errorf("October has %v and %s", total.Moved, listed)
				}
			}
			before = closed
		}
		for _, entry := range e.entries {
			if entry.Date.Month() != month("2026-10") {
				t.Errorf("%s is dated %s", entry.Memo, entry.Date)
			}
		}

		pack, err := os.ReadFile(before.Workbook)
		w.must(errors.Join(err, os.Remove(before.Workbook)))
		w.rows = nil
		again := w.close("2026-11", false)
		if rewritten, _ := os.ReadFile(again.Workbook); !bytes.Equal(pack, rewritten) || !again.Currencies[0].Closing.Equal(before.Currencies[0].Closing) {
			t.Error("a locked month changed")
		}
		reason := ledger.Decision{By: "Controller", Reason: "a late invoice"}
		if w.results().Reopen(t.Context(), month("2026-10"), reason, w.options()) == nil {
			t.Error("October was reopened under November")
		}
		w.must(errors.Join(w.results().Reopen(t.Context(), month("2026-11"), reason, w.options()), w.verify()))
		if w.close("2026-11", true).Verdict != ledger.Incomplete {
			t.Error("November was not worked out again")
		}
	})
}

func TestAShortfallIsNotHiddenByASurplus(t *testing.T) {
	w := newWorld(t, 2, 10)
	a, b, amount := w.company.Customers[0], w.company.Customers[1], udecimal.MustParse("250")
	w.hold(map[string]udecimal.Decimal{a: amount, b: amount.Neg()})
	closed := w.close("2026-11", true)
	if total := closed.Currencies[0]; closed.Ties || closed.LockedBy != "" || closed.OpenFindings != 2 || !total.Shortfalls.Equal(amount.Neg()) || !total.Books.Equal(total.Provider) {
		t.Fatalf("%+v", closed.Figures)
	}
	w.run(ledger.Differences) // a night does not clear them

	_, err := w.results().ImportOutside(t.Context(), w.write("outside.csv", "Customer ID;Date;Currency;Amount;Hash\n"+a+";20/11/2026;usdc;250,00;0xabc\n"), "Treasury", w.options())
	w.must(err)
	w.close("2026-11", false)
	left := w.open(Filter{})
	w.must(decide(w, ledger.Decision{Act: ledger.Accept, Reason: "written off"}, left[0].ID))
	if closed = w.close("2026-11", true); len(left) != 1 || closed.Ties || closed.LockedBy == "" {
		t.Errorf("an accepted shortfall gives %+v", closed.Figures)
	}
}

func TestWhatACloseCanAndCannotProve(t *testing.T) {
	for name, c := range map[string]struct {
		set             func(*world)
		ties            bool
		verdict         ledger.Verdict
		obstacle, items string
	}{
		"a missed event": {func(w *world) { w.rows = w.rows[1:] }, true, ledger.Differences, "not yet posted", "missing_in_books"},
		"one of the next month": {func(w *world) {
			w.instant(sim.OnRamp, w.now.Add(-day))
			w.rows = w.rows[:len(w.rows)-1]
			w.hold(nil)
		}, true, ledger.Reconciled, "", ""},
		"books that round": {func(w *world) { w.books = "file: books.csv, decimals: 2, currencies: {USDC: USD}" }, true, ledger.Reconciled, "", "rounding"},
		"no balances":      {func(w *world) { w.provider.SetBalances(nil) }, false, ledger.Reconciled, "", ""},
		"balances fail": {func(w *world) {
			w.intercept(func(out http.ResponseWriter, r *http.Request) bool {
				if r.URL.Query().Has("includeBalances") {
					out.WriteHeader(http.StatusBadGateway)
				}
				return r.URL.Query().Has("includeBalances")
			})
		}, false, ledger.Incomplete, "could be read", ""},
		"no amounts": {func(w *world) {
			w.books = "file: bare.csv"
			text := "id,provider_id,status\n"
			for _, row := range w.rows {
				text += row.ID + "," + row.ProviderID + ",settled\n"
			}
			w.write("bare.csv", text)
		}, false, ledger.Reconciled, "no amounts", ""},
		"a month that goes on": {func(w *world) { w.now = w.now.Add(-20 * day) }, true, ledger.Reconciled, "has not ended", ""},
		"books that state another balance": {func(w *world) {
			w.books = "file: books.csv, balances: balances.csv"
			w.write("balances.csv", "date,currency,amount\n2026-10-31,USDC,1\n2026-11-30,USDC,7\n")
		}, false, ledger.Differences, "nobody has accepted", "balance_differs"},
		"a payment under way at the reading": {func(w *world) {
			p := w.company.Payment(sim.OffRamp, "PIX", w.now.Add(-time.Minute))
			p.Updated = w.now.Add(time.Minute)
			w.book(p)
			w.hold(nil)
		}, true, ledger.Reconciled, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 2, 10)
			w.hold(nil)
			c.set(w)
			closed := w.close("2026-11", true)
			if closed.Ties != c.ties || closed.Verdict != c.verdict || (closed.LockedBy == "") != (c.obstacle != "") ||
				!strings.Contains(fmt.Sprint(closed.Obstacles), c.obstacle) || !strings.Contains(sheetText(t, closed.Workbook, "Reconciling items"), c.items) {
				t.Errorf("%+v %v", closed.Figures, closed.Obstacles)
			}
		})
	}
}

func TestBalancesThatTheBooksStateAreProvedToo(t *testing.T) {
	w := newWorld(t, 2, 0)
	url, db := pgtest.New(t)
	w.write("dsn", url)
	booked, missed := w.instant(sim.OnRamp, w.now.Add(-25*day)), w.instant(sim.OnRamp, w.now.Add(-24*day))
	w.rows = w.rows[:1]
	w.hold(nil)
	db.MustExec(`CREATE TABLE gl (customer_id text, amount numeric, day date)`)
	db.MustExec(`INSERT INTO gl VALUES ($1, $2, '2026-11-21'), ($1, 5, '2026-12-01')`, booked.Customer, booked.Target.String())
	w.books = `file: books.csv, dsn_file: dsn, balances: "SELECT customer_id, 'USDC' AS currency, sum(amount) AS amount FROM gl WHERE day <= $1 GROUP BY 1"`
	if closed := w.close("2026-11", false); !closed.Ties || !closed.Currencies[0].Items.Equal(missed.Target) {
		t.Errorf("%+v", closed.Figures)
	}
}

func TestLibreOfficeRecalculatesThePackToItsStoredValues(t *testing.T) {
	w := demoWorld(t)
	w.write("rates.csv", "date,currency,rate\n2026-11-30,USDC,5.41\n2026-11-30,MXN,0.29\n")
	w.settings += "\nrates: {file: rates.csv, currency: BRL}\nclose: {fees: [{basis_points: 15, flat: 1}]}"
	path := w.close("2026-12", false).Workbook
	stored, err := excelize.OpenFile(path, excelize.Options{RawCellValue: true})
	w.must(err)
	recalculated, err := excelize.OpenFile(office.Resave(t, path), excelize.Options{RawCellValue: true})
	w.must(err)
	formulas := 0
	for _, name := range stored.GetSheetList() {
		rows, err := stored.GetRows(name)
		w.must(err)
		for r, cells := range rows {
			for c, want := range cells {
				address, _ := excelize.CoordinatesToCellName(c+1, r+1)
				formula, _ := stored.GetCellFormula(name, address)
				if formula == "" {
					continue
				}
				formulas++
				if got, _ := recalculated.GetCellValue(name, address); got != want && (want != "0" || got != "-0") {
					t.Errorf("%s!%s is stored as %q, and %s gives %q", name, address, want, formula, got)
				}
			}
		}
	}
	if formulas < 200 {
		t.Errorf("there are only %d formulas", formulas)
	}
}
