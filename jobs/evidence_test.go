package jobs

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tieout/ledger"
	"tieout/ledger/money"
	"tieout/provider/sim"
)

func (w *world) payout(rail string, ago time.Duration) *sim.Payment {
	p := w.company.Payment(sim.OffRamp, rail, w.now.Add(-ago))
	w.book(p)
	return p
}

// statement writes a bank's export with a line for each pair of text and amount.
func (w *world) statement(name string, at time.Time, lines ...string) string {
	text := "date,description,amount\n"
	for i := 0; i < len(lines); i += 2 {
		text += fmt.Sprintf("%s,%s,%s\n", at.Format(time.DateOnly), lines[i], lines[i+1])
	}
	return w.write(name, text)
}

func (w *world) importEvidence(paths ...string) string {
	imports, err := ImportEvidence(w.Context(), w.config(), paths, w.options())
	w.must(err)
	var counts []string
	for _, i := range imports {
		w.must(i.Err)
		counts = append(counts, fmt.Sprintf("%d entries, %d new, %d matched", i.Entries, i.New, i.Matched))
	}
	return strings.Join(counts, "; ")
}

func roles(corrections []*ledger.Correction) string {
	var all []string
	for _, c := range corrections {
		var entry []string
		for _, l := range c.Lines {
			entry = append(entry, string(l.Role))
		}
		all = append(all, fmt.Sprint(c.Date.String()[5:], entry))
	}
	return strings.Join(all, " ")
}

func TestOverlappingStatementsInAnyOrder(t *testing.T) {
	var stored [][]string
	onBothStores(t, func(t *testing.T, store string) {
		w := newWorld(t, 1, 0)
		w.store = store
		credited, short, waiting := w.payout("SWIFT", day), w.payout("SWIFT", day), w.payout("SWIFT", day)
		files := []string{
			w.statement("a.csv", w.now, credited.Reference, credited.Target.String(), "fee", "-1", "fee", "-1"),
			w.statement("b.csv", w.now, "fee", "-1", "fee", "-1", short.ID, "1.50"),
		}
		if len(stored) > 0 {
			files[0], files[1] = files[1], files[0]
		}
		if got := w.importEvidence(files[0]); got != "3 entries, 3 new, 0 matched" { // before its payout is known
			t.Error(got)
		}
		w.run(map[bool]ledger.Verdict{true: ledger.Reconciled, false: ledger.Differences}[len(stored) == 0])
		if got := w.importEvidence(files[1], files[0]); got != "3 entries, 1 new, 1 matched; 3 entries, 0 new, 1 matched" {
			t.Error(got)
		}
		if left, _ := w.results().InTransit(t.Context()); len(left) != 1 || left[0].ProviderID != waiting.ID {
			t.Errorf("%d are in transit before the next run", len(left))
		}
		if open := w.run(ledger.Differences).Changes.Open; kinds(open) != "[not_credited]" || !strings.Contains(open[0].Message, "short by") {
			t.Error(kinds(open))
		}
		stored = append(stored, w.stored())
	})
	if diff := cmp.Diff(stored[0], stored[len(stored)-1]); diff != "" {
		t.Error(diff)
	}
}

func TestAReturnWeeksAfterAConfirmedCredit(t *testing.T) {
	w := newWorld(t, 1, 0)
	w.settings = "evidence: {folder: in}\nsince: 2026-12-01"
	p := w.payout("SPEI", 30*day) // before the scope, which its return is not
	w.statement("in/november.csv", p.Updated, p.Reference, p.Target.String())
	w.run(ledger.Reconciled)

	w.statement("in/december.csv", w.now.Add(-2*day), "DEVOLUCION "+p.Reference, "-"+p.Target.String())
	changes := w.run(ledger.Differences).Changes
	if f := changes.Open[0]; f.Kind != ledger.StatusDiffers || f.Severity != ledger.Critical || roles(changes.Outstanding) != "12-14[in_transit payouts] 12-14[returns_due in_transit]" {
		t.Errorf("%s: %s", f.Message, roles(changes.Outstanding))
	}

	w.rows[0].Status = "returned"
	if got := kinds(w.run(ledger.Differences).Changes.Open); got != "[refund_due]" {
		t.Error(got)
	}
	_, err := w.results().Attest(t.Context(), p.Reference, ledger.Claim{Fate: ledger.FateReturned, Amount: money.Must("10"), By: "Treasury"}, w.options())
	if w.must(err); roles(w.run(ledger.Reconciled).Changes.Outstanding) != "12-16[conversion return_losses wallet returns_due conversion]" {
		t.Error(w.stored())
	}
}

func TestARailThatRequiresEvidence(t *testing.T) {
	w := newWorld(t, 1, 0)
	w.settings = "rails: {spei: {require_evidence: true}}"
	p := w.payout("SPEI", 9*day)
	w.payout("PIX", 9*day)
	if report := w.run(ledger.Differences); kinds(report.Changes.Open) != "[not_credited]" || report.Overdue() != 1 || report.Run.Corrections > 0 {
		t.Errorf("%+v", report.Run)
	}
	story, err := w.results().Attest(t.Context(), p.ID, ledger.Claim{Fate: ledger.FateCredited, By: "Treasury"}, w.options())
	if w.must(err); story.Payout.Credit.Grade != ledger.Attested || w.run(ledger.Reconciled).Run.InTransit > 0 {
		t.Errorf("%+v", story.Payout)
	}
}

func TestADamagedFileInTheFolderMakesTheRunIncomplete(t *testing.T) {
	w := newWorld(t, 1, 1)
	w.settings = "evidence: {folder: in}"
	w.write("in/.DS_Store", "\x00")
	w.write("in/cep.pdf", "%PDF")
	w.run(ledger.Reconciled)
	w.write("in/cut.ofx", "<OFX><STMTRS>")
	if problem := w.run(ledger.Incomplete).Run.Problem; !strings.Contains(problem, "cut.ofx line 1") {
		t.Error(problem)
	}
}
