package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"tieout/internal/office"
	"tieout/internal/pgtest"
	"tieout/ledger"
	"tieout/provider/sim"
)

func (w *world) open(filter Filter) []*ledger.Finding {
	w.Helper()
	findings, err := w.results().Findings(w.Context(), filter, w.options())
	w.must(err)
	return findings
}

func TestAnAcceptanceHoldsForItsFactsAndItsTime(t *testing.T) {
	onBothStores(t, func(t *testing.T, location string) {
		w := newWorld(t, 1, 3)
		w.store = location
		p := w.unbooked(sim.OnRamp, "PIX")
		id := w.run(ledger.Differences).Changes.Open[0].ID
		accept := ledger.Decision{Act: ledger.Accept, Reason: "a test payment", Until: ledger.DayOf(w.now) + 2}
		w.must(errors.Join(decide(w, ledger.Decision{Act: ledger.Assign, Value: "Treasury"}, id), decide(w, ledger.Decision{Act: ledger.Note, Reason: "asked"}, id), decide(w, accept, id)))
		for _, step := range []struct {
			name string
			do   func()
			open bool
		}{
			{"as it is", func() {}, false},
			{"touched", func() { p.Updated = p.Updated.Add(time.Minute) }, false},
			{"on its last day", func() { w.now = w.now.Add(2 * day) }, false},
			{"after it", func() { w.now = w.now.Add(day) }, true},
			{"accepted for good", func() { accept.Until = 0; w.must(decide(w, accept, id)) }, false},
			{"with another amount", func() { p.Target, p.LumxFee = p.Target.Add(p.LumxFee), p.LumxFee.Sub(p.LumxFee) }, true},
		} {
			step.do()
			w.provider.Put(p)
			run := w.run(map[bool]ledger.Verdict{true: ledger.Differences, false: ledger.Reconciled}[step.open]).Run
			listed := w.open(Filter{Accepted: !step.open, Owner: new("treasury")})
			if (run.NewFindings == 1) != step.open || len(listed) != 1 || len(listed[0].Notes) != 1 {
				t.Errorf("%s: %+v, %v", step.name, run, listed)
			}
		}
		if run := w.run(ledger.Differences).Run; run.NewFindings > 0 {
			t.Error("it is new twice")
		}
		w.must(w.verify())
	})
}

func TestALinkJoinsAndItsMakerCannotApprove(t *testing.T) {
	for _, reference := range []string{"typed by hand", ""} {
		w := newWorld(t, 1, 3)
		p := w.company.Payment(sim.OnRamp, "PIX", w.now.Add(-5*day))
		p.Reference = ""
		w.book(p)
		row := w.rows[3]
		row.Reference, row.ProviderID, row.Fee = reference, "", "1"
		w.run(ledger.Differences)
		rulings, err := w.results().Link(t.Context(), p.ID, row.ID, ledger.Decision{Act: ledger.Link, By: "Treasury"}, w.options())
		w.must(errors.Join(err, rulings[0].Refusal))
		changes := w.run(ledger.Differences).Changes
		if kinds(changes.Open) != "[fee_differs]" || len(changes.Outstanding) != 1 {
			t.Fatalf("after the link: %s, %v", kinds(changes.Open), changes.Outstanding)
		}
		id := changes.Outstanding[0].ID
		if decide(w, ledger.Decision{Act: ledger.Approve, By: " treasury"}, id) == nil {
			t.Error("its maker approved it")
		}
		w.must(decide(w, ledger.Decision{Act: ledger.Approve}, id))
		_, err = w.results().Unlink(t.Context(), row.ID, ledger.Decision{Act: ledger.Unlink, By: "Treasury"}, w.options())
		if w.must(err); len(w.run(ledger.Differences).Changes.Open) < 1 || len(w.corrections(ledger.Approved)) > 0 {
			t.Error("the approval outlived the link")
		}
	}
}

// fill types into a workbook, in the first row of a sheet that has an id.
func fill(w *world, path, sheet string, cells map[string][]string) {
	book, err := excelize.OpenFile(path)
	w.must(err)
	rows, err := book.GetRows(sheet)
	w.must(err)
	for id, typed := range cells {
		row := slices.IndexFunc(rows, func(cells []string) bool { return cells[0] == id })
		for pair := range slices.Chunk(typed, 2) {
			cell, err := excelize.CoordinatesToCellName(1+slices.Index(rows[0], pair[0]), 1+row)
			w.must(errors.Join(err, book.SetCellValue(sheet, cell, pair[1])))
		}
	}
	// As sorting would, move the first row to the end.
	w.must(errors.Join(book.DuplicateRowTo(sheet, 2, len(rows)+1), book.RemoveRow(sheet, 2), book.Save(), book.Close()))
}

func TestReviewAppliesWhatWasTypedUnlessItHasChanged(t *testing.T) {
	w := newWorld(t, 1, 3)
	var payments []*sim.Payment
	for range 5 {
		payments = append(payments, w.unbooked(sim.OnRamp, "PIX"))
	}
	path := w.run(ledger.Differences).Run.Workbook
	var f, c []string
	for _, p := range payments {
		story := w.story(p.ID)
		f, c = append(f, string(story.Findings[0].ID)), append(c, string(story.Corrections[0].ID))
	}
	fill(w, path, "Findings", map[string][]string{
		f[0]: {"Decision", "Accept", "Note", "known", "Until", "31/12/2026"},
		f[1]: {"Owner", "Treasury", "Note", "=asked"},
		f[2]: {"Decision", "accept", "Note", "will have changed"},
		f[3]: {"Decision", "accept"},
		f[4]: {"Decision", "ok", "Owner", "Sales"},
	})
	fill(w, path, "Corrections", map[string][]string{c[0]: {"Decision", "reject"}, c[1]: {"Decision", "approved "}, c[2]: {"Decision", "approve"}, c[3]: {"Decision", "approve"}})
	p := payments[2]
	p.Target, p.LumxFee = p.Target.Add(p.LumxFee), p.LumxFee.Sub(p.LumxFee)
	w.provider.Put(p)
	w.must(errors.Join(decide(w, ledger.Decision{Act: ledger.Reject}, c[3]), decide(w, ledger.Decision{Act: ledger.Assign, Value: "Support"}, f[4])))
	w.run(ledger.Differences)

	review := func(t *testing.T, path, applied string) {
		rulings, err := w.results().Review(t.Context(), path, "Controller", w.options())
		w.must(err)
		got := map[string]string{}
		for _, r := range rulings {
			got[r.On+" "+string(r.Act)] = cmp.Or(strings.TrimPrefix(fmt.Sprint(r.Refusal), "<nil>"), map[bool]string{true: "already", false: "applied"}[r.Already])
		}
		want := map[string]string{
			f[0] + " accept": applied, f[1] + " assign": applied, f[1] + " note": applied, c[0] + " reject": applied, c[1] + " approve": applied,
			f[2] + " accept": "has changed since", f[3] + " accept": "needs a reason", f[4] + " decide": `"ok" is not a decision`,
			f[4] + " assign": `has become "Support"`, c[2] + " approve": "was withdrawn", c[3] + " approve": "has changed since",
		}
		for key, text := range want {
			if !strings.Contains(got[key], text) || len(got) != len(want) {
				t.Errorf("%s, of %d: %q, want %q", key, len(got), got[key], text)
			}
		}
	}
	review(t, path, "applied")
	if accepted := w.open(Filter{Accepted: true}); len(accepted) != 1 || accepted[0].Acceptance.Until.String() != "2026-12-31" {
		t.Errorf("the accepted are %v", accepted)
	}
	t.Run("again, as LibreOffice saves it", func(t *testing.T) { review(t, office.Resave(t, path), "already") })
}

func TestVerifyNamesTheFirstThingThatIsWrong(t *testing.T) {
	for tamper, want := range map[string]string{
		`UPDATE tieout_trail SET made_by = 'Nobody' WHERE number > 1`:            "record 2 of the audit trail (approve",
		`DELETE FROM tieout_trail WHERE number = 2`:                              "record 2 of the audit trail is missing",
		`DELETE FROM tieout_trail WHERE number > 3`:                              "record 4 of the audit trail is missing",
		`UPDATE tieout_corrections SET lines = replace(lines, '"-', '"')`:        "out of balance",
		`UPDATE tieout_corrections SET lines = replace(lines, 'fees', 'wallet')`: "was changed after it was proposed",
		`UPDATE tieout_corrections SET status = 'approved'`:                      "the audit trail has it as exported",
		`DELETE FROM tieout_corrections`:                                         "no longer in the store",
		`DELETE FROM tieout_batches`:                                             "export that was changed or is gone",
	} {
		w := newWorld(t, 1, 1)
		url, db := pgtest.New(t)
		w.store = url
		w.unbooked(sim.OnRamp, "PIX")
		w.unbooked(sim.OnRamp, "PIX")
		w.run(ledger.Differences)
		w.approveAll()
		_, _, err := Export(t.Context(), w.config(), "csv", Delivery{By: "Engineer"}, w.options())
		w.must(errors.Join(err, w.verify()))
		if db.MustExec(tamper); !strings.Contains(fmt.Sprint(w.verify()), want) {
			t.Errorf("%s: %v", tamper, w.verify())
		}
	}
}
