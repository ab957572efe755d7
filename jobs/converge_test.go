package jobs

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"tieout/ledger"
	"tieout/ledger/money"
	"tieout/provider/sim"

	"github.com/quagmt/udecimal"
)

var histories = flag.Int("histories", 3, "how many random histories to play in each way of reading the books")

// A way of reading the books, and of their showing what tieout posts.
type reading string

const (
	rowsAlone      reading = "rows"
	rowsThatMove   reading = "rows that posting moves"
	linesWithIDs   reading = "lines with correction ids"
	linesElsewhere reading = "lines that lack the corrections"
)

// cell is where an amount stands in a ledger.
type cell struct{ account, currency, day string }

type amounts map[cell]udecimal.Decimal

func (a amounts) add(b amounts, sign int64) amounts {
	for at, amount := range b {
		if a[at] = a[at].Add(amount.Mul(udecimal.MustFromInt64(sign, 0))); a[at].IsZero() {
			delete(a, at)
		}
	}
	return a
}

// life is a payment with its dates, and what the company has booked of it.
type life struct {
	sim.Payment
	paid, returned time.Time
	refund         udecimal.Decimal
	row, twin      *sim.Row
	booked         amounts // by the handler
	corrected      amounts
}

// history is a company whose handler misses events. It keeps accounts by its own
// arithmetic, and shares none with tieout.
type history struct {
	*world
	*endpoint
	reading   reading
	customers bool
	random    *rand.Rand
	lives     []*life
	twins     map[string]amounts
	extra     []string // the ledger's lines for corrections
}

var saoPaulo = time.FixedZone("", -3*60*60)

// entries returns what a payment should post.
func (h *history) entries(l *life) amounts {
	a := amounts{}
	move := func(at time.Time, debit, credit, currency string, amount udecimal.Decimal) {
		day := at.In(saoPaulo).Format(time.DateOnly)
		a.add(amounts{{debit, currency, day}: amount}, 1).add(amounts{{credit, currency, day}: amount}, -1)
	}
	fees, fiat, back := l.LumxFee.Add(l.PartnerFee), l.TargetCurrency, l.Status == "REFUNDED"
	switch {
	case !l.Converted():
		return a
	case h.customers && l.Type == sim.OnRamp:
		move(l.paid, "wallet", "customer_funds", "USDC", l.Target)
	case h.customers:
		move(l.paid, "customer_funds", "wallet", "USDC", l.Source)
		if back && l.refund.IsZero() {
			move(l.paid, "in_transit", "owed_to_recipients", fiat, l.Target)
			move(l.returned, "returns_due", "in_transit", fiat, l.Target)
		}
		move(l.returned, "wallet", "customer_funds", "USDC", l.refund)
	case l.Type == sim.OnRamp:
		move(l.paid, "conversion", "collections", l.SourceCurrency, l.Source)
		move(l.paid, "wallet", "conversion", "USDC", l.Target)
		move(l.paid, "fees", "conversion", "USDC", fees)
	default:
		move(l.paid, "fees", "wallet", "USDC", fees)
		move(l.paid, "conversion", "wallet", "USDC", l.Source.Sub(fees))
		move(l.paid, "payouts", "conversion", fiat, l.Target)
		if back && l.refund.IsZero() {
			move(l.returned, "returns_due", "payouts", fiat, l.Target)
		} else if back {
			move(l.returned, "conversion", "payouts", fiat, l.Target)
			move(l.returned, "wallet", "conversion", "USDC", l.refund)
			move(l.returned, "return_losses", "conversion", "USDC", l.Source.Sub(fees).Sub(l.refund))
		}
	}
	if h.customers {
		move(l.paid, "fees_receivable", "fee_income", "USDC", l.PartnerFee)
	}
	return a
}

// handle books a payment as it now stands or, sloppily, without its fees.
func (h *history) handle(l *life, sloppy bool) {
	if h.reading == rowsThatMove && slices.ContainsFunc(h.corrections(ledger.Sending), func(c *ledger.Correction) bool { return c.ProviderID == l.ID }) {
		return // rows cannot tell this from the posting itself
	}
	seen := *l
	if sloppy && l.Type == sim.OnRamp {
		seen.Target, seen.LumxFee, seen.PartnerFee = l.Target.Add(l.LumxFee).Add(l.PartnerFee), udecimal.Zero, udecimal.Zero
	}
	h.setRow(l, &seen)
	if l.booked = h.entries(&seen); h.reading == rowsThatMove {
		l.booked.add(l.corrected, -1) // it posts only what the ledger lacks
	}
}

func (h *history) setRow(l, seen *life) {
	if l.row = seen.Row(1 + slices.Index(h.lives, l)); !l.refund.IsZero() {
		l.row.Returned, l.row.ReturnedCurrency = l.refund.String(), "USDC"
	}
}

// event changes a payment at the provider. The handler may or may not hear of it.
func (h *history) event(l *life, status string) {
	l.Status, l.Updated = status, h.now
	h.provider.Put(&l.Payment)
	if n := h.random.IntN(5); n > 1 {
		h.handle(l, n == 2)
	}
}

// take posts a correction. A reversal is counted on the day of what it reverses.
func (h *history) take(entry ledger.CorrectionJSON) {
	l := h.lives[slices.IndexFunc(h.lives, func(l *life) bool { return l.ID == entry.ProviderID })]
	day := entry.Date
	for _, earlier := range h.endpoint.entries {
		if slices.Contains(entry.Reverses, earlier.ID) && earlier.Reverses == nil {
			day = earlier.Date
		}
	}
	for _, line := range entry.Lines {
		amount := udecimal.MustParse(line.Debit).Sub(udecimal.MustParse(line.Credit))
		l.corrected.add(amounts{{line.Account, line.Currency.String(), day.String()}: amount}, 1)
		if h.reading == linesWithIDs {
			h.extra = append(h.extra, fmt.Sprint(entry.BooksID, ",", line.Account, ",", line.Currency, ",", amount, ",", entry.Date, ",", entry.ID))
		}
	}
	if h.reading == rowsThatMove && len(byMonth(amounts{}.add(l.booked, 1).add(l.corrected, 1).add(h.entries(l), -1), false)) == 0 {
		h.setRow(l, l)
	}
	h.publish()
}

// publish writes the books.
func (h *history) publish() {
	h.rows = []*sim.Row{{ID: "0", Reference: "never sent", Status: "failed"}}
	lines := slices.Clone(h.extra)
	for _, l := range h.lives {
		for row, booked := range map[*sim.Row]amounts{l.row: l.booked, l.twin: h.twins[l.ID]} {
			if row == nil {
				continue
			}
			h.rows = append(h.rows, row)
			for at, amount := range booked {
				lines = append(lines, fmt.Sprint(row.ID, ",", at.account, ",", at.currency, ",", amount, ",", at.day, ","))
			}
		}
	}
	h.write("lines.csv", "books_id,account,currency,amount,date,correction_id\n"+strings.Join(lines, "\n")+"\n")
	h.config()
}

// night runs the job, and a controller approves what it proposes.
func (h *history) night() ledger.Run {
	h.now = h.now.Add(time.Hour)
	h.publish()
	options := h.options()
	options.AcceptSmallerBooks = true
	report, err := Run(h.Context(), h.config(), options)
	h.must(err)
	for _, c := range h.corrections(ledger.Proposed) {
		if h.reading == rowsThatMove && c.Basis.Reverses != nil { // whoever keeps such books knows that they show it
			h.must(decide(h.world, ledger.Decision{Act: ledger.Reject}, c.ID))
		}
	}
	h.approveAll()
	return report.Run
}

func (h *history) deliver() {
	h.publish()
	p, err := h.post()
	h.must(errors.Join(err, p.Err()))
	for _, c := range p.Unknown {
		act := ledger.Recall
		if slices.ContainsFunc(h.endpoint.entries, func(e ledger.CorrectionJSON) bool { return e.ID == c.ID }) {
			act = ledger.Post
		}
		h.must(decide(h.world, ledger.Decision{Act: act}, c.ID))
	}
}

func (h *history) step() {
	h.now = h.now.Add(time.Duration(1+h.random.IntN(40)) * time.Hour)
	if len(h.lives) == 0 || h.random.IntN(5) == 0 {
		l := &life{Payment: *h.company.Payment([]string{sim.OnRamp, sim.OffRamp}[h.random.IntN(2)], "SPEI", h.now), paid: h.now, corrected: amounts{}}
		h.lives = append(h.lives, l)
		if l.Type == sim.OnRamp {
			h.event(l, "TRADING")
		}
		h.event(l, "SUCCESS")
		h.night() // so that tieout sees when it was paid
		return
	}
	l := h.lives[h.random.IntN(len(h.lives))]
	switch n := h.random.IntN(10); {
	case n < 2 && l.Type == sim.OffRamp && l.Status == "SUCCESS":
		l.returned = h.now
		h.event(l, "REFUNDED")
	case n < 2 && l.Status == "REFUNDED" && l.refund.IsZero():
		h.refund(l)
	case n == 2 && l.row != nil && l.Type == sim.OnRamp && l.row.Status == "settled" && h.reading != rowsThatMove:
		if l.twin, h.twins[l.ID] = nil, nil; h.random.IntN(3) > 0 {
			l.twin, h.twins[l.ID] = l.Row(1000+slices.Index(h.lives, l)), h.entries(l)
		}
	case n < 5:
		h.handle(l, false)
	case n < 7:
		h.night()
		h.crash(h.random.IntN(4))
	case n < 9:
		h.night()
		fallthrough
	default:
		h.deliver()
	}
}

func (h *history) refund(l *life) {
	h.night()
	l.refund = l.Source.Mul(udecimal.MustParse("0.98"))
	claim := ledger.Claim{Fate: ledger.FateReturned, By: "Treasury", Reason: "ticket", Day: ledger.DayOf(l.returned.In(saoPaulo)), Amount: money.New(l.refund, 0)}
	_, err := h.results().Attest(h.Context(), l.ID, claim, h.options())
	h.must(err)
}

// byMonth sums amounts by month. When a payout left transit is a matter of opinion, so the
// accounts that it passes through count as one.
func byMonth(a amounts, months bool) amounts {
	sums := amounts{}
	for at, amount := range a {
		if at.day = at.day[:7]; !months {
			at.day = ""
		}
		if months && (at.account == "payouts" || at.account == "owed_to_recipients") {
			at.account = "in_transit"
		}
		sums.add(amounts{at: amount}, 1)
	}
	return sums
}

func TestBooksAndPostedCorrectionsEndEqualToTheProvider(t *testing.T) {
	for _, way := range []reading{rowsAlone, rowsThatMove, linesWithIDs, linesElsewhere} {
		for seed := range uint64(2 * *histories) {
			t.Run(fmt.Sprint(way, "/seed ", seed), func(t *testing.T) {
				t.Parallel()
				w := newWorld(t, 2, 0)
				h := &history{world: w, endpoint: newEndpoint(w), reading: way, customers: seed%2 == 1, random: rand.New(rand.NewPCG(seed, 4)), twins: map[string]amounts{}}
				if h.booked = h.take; h.customers {
					w.settings += "wallets: customers"
				}
				if strings.HasPrefix(string(way), "lines") {
					w.books = "file: books.csv, lines: lines.csv"
				}
				for range 45 {
					h.step()
				}
				h.now = h.now.Add(10 * day)
				for _, l := range h.lives {
					if l.Status == "REFUNDED" && l.refund.IsZero() {
						h.refund(l)
					}
				}
				for range 3 { // what was cut off is settled, what follows from that is posted, and nothing more is needed
					h.night()
					h.deliver()
				}
				if run := h.night(); run.Verdict != ledger.Reconciled || run.Corrections > 0 {
					t.Errorf("it ends as %s: %v", run.Verdict, w.stored())
				}
				for _, l := range h.lives {
					off := amounts{}.add(l.booked, 1).add(h.twins[l.ID], 1).add(l.corrected, 1).add(h.entries(l), -1)
					if len(byMonth(off, false))+len(byMonth(off, true)) > 0 {
						t.Errorf("%s is off by %v in all, and by month %v", l.Reference, byMonth(off, false), byMonth(off, true))
						for _, e := range h.endpoint.entries {
							if e.ProviderID == l.ID {
								t.Log(e.ID, e.Date, e.Memo, e.Reverses, strings.ReplaceAll(fmt.Sprint(e.Lines), l.Customer, ""))
							}
						}
					}
				}
				ids := map[ledger.CorrectionID]bool{}
				for _, e := range h.endpoint.entries {
					if ids[e.ID] {
						t.Errorf("%s was posted twice", e.ID)
					}
					ids[e.ID] = true
				}
				w.must(w.verify())
			})
		}
	}
}
