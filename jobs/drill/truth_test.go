package drill

import (
	"fmt"
	"slices"
	"time"

	"github.com/quagmt/udecimal"

	"tieout/ledger"
	"tieout/provider/sim"
)

// due is what a run owes on one payment, or on one stray row, by docs/findings.md.
type due struct {
	findings []ledger.Kind
	timing   []ledger.Kind
	gap      balances // what its corrections must come to
	days     []string // on which they may be dated
	customer string
	// mayBeInTransit leaves open whether a payout has arrived, which takes a calendar to say.
	mayBeInTransit bool
	paidTwice      bool
}

// record names what a finding or a correction is about.
func (c *company) record(about ledger.About) string {
	if slices.ContainsFunc(c.rows, func(r *row) bool { return r.stray && fmt.Sprint(r.id) == about.BooksID }) || about.ProviderID == "" {
		return "row " + about.BooksID
	}
	return "payment " + about.ProviderID
}

func (c *company) byRecord(corrections []ledger.CorrectionJSON) map[string][]ledger.CorrectionJSON {
	filed := map[string][]ledger.CorrectionJSON{}
	for _, correction := range corrections {
		record := c.record(correction.About)
		filed[record] = append(filed[record], correction)
	}
	return filed
}

// truth returns what is due on every record. It joins nothing: it saw each row being written.
func (c *company) truth(now time.Time, posted []ledger.CorrectionJSON) map[string]*due {
	all, corrections := map[string]*due{}, c.byRecord(posted)
	file := func(record string, p *sim.Payment, d *due) {
		if all[record], d.customer = d, p.Customer; now.Sub(p.Updated) < 15*time.Minute {
			d.findings, d.timing, d.gap = nil, d.findings, nil
		}
	}
	for _, p := range c.payments {
		record := "payment " + p.ID
		file(record, &p.Payment, p.due(now, corrections[record]))
	}
	for _, r := range c.rows {
		if !r.stray {
			continue
		}
		record := fmt.Sprint("row ", r.id)
		d := &due{gap: balances{}.less(r.booked(), sum(corrections[record]...)), days: []string{dayOf(r.says.Created)}}
		switch {
		case len(d.gap) == 0:
		case all["payment "+r.says.ID] != nil:
			d.findings = []ledger.Kind{ledger.BookedTwice}
		default:
			d.findings = []ledger.Kind{ledger.MissingAtProvider}
		}
		file(record, &r.says, d)
	}
	return all
}

func (p *payment) due(now time.Time, posted []ledger.CorrectionJSON) *due {
	r, extra := p.booking(), p.extra()
	var refund udecimal.Decimal
	if r != nil {
		refund = r.refund
	}
	d := &due{
		gap:  entries(&p.Payment, refund, extra && r == nil).less(r.booked(), sum(posted...)),
		days: p.days, paidTwice: p.order.paidTwice,
		mayBeInTransit: p.Type == sim.OffRamp && p.Status == "SUCCESS" && now.Sub(p.Updated) < 14*day,
	}
	if extra {
		if d.findings = append(d.findings, ledger.PaidTwice); r == nil {
			return d
		}
	}

	kind, square := p.difference(r), len(d.gap.arrived()) == 0
	switch {
	case kind != "" && (len(posted) == 0 || !square):
		d.findings = append(d.findings, kind)
		return d
	case !p.Converted():
		d.gap = nil // stablecoin that left for a payout that both sides call unpaid waits for the close
	case !square:
		d.findings = append(d.findings, ledger.ReversalDue)
	}

	limit := 3 * day
	if p.Rail == "SWIFT" {
		limit = 10 * day
	}
	switch state := stateOf(&p.Payment); {
	case r == nil && !p.movesMoney():
	case state == "returned" && refund.IsZero(), state == "failed" && p.Hash != "":
		d.findings = append(d.findings, ledger.RefundDue)
	case state == "pending" && now.Sub(p.Created) > limit:
		d.findings = append(d.findings, ledger.Stuck)
	case r != nil && len(posted) == 0 && r.says.Updated.Before(p.Updated):
		d.findings = append(d.findings, ledger.UpdateMissed)
	}
	return d
}

// booking returns the payment's row, if it has one. An order's one row is about its latest
// attempt, unless it tells of the first one's failure and the retry does not stand paid.
func (p *payment) booking() *row {
	o := p.order
	if o.row == nil {
		return p.row
	}
	owner := o.attempts[len(o.attempts)-1]
	if stateOf(&o.row.says) == "failed" && owner.Status != "SUCCESS" {
		owner = o.attempts[0]
	}
	if owner != p {
		return nil
	}
	return o.row
}

// extra reports whether the payment is the one too many: the unbooked one, else the later.
func (p *payment) extra() bool {
	both := p.order.attempts
	if !p.order.paidTwice || len(both) < 2 {
		return false
	}
	if both[0].row == nil && both[1].row != nil {
		return p == both[0]
	}
	return p == both[1]
}

func (p *payment) difference(r *row) ledger.Kind {
	switch {
	case r == nil && p.movesMoney():
		return ledger.MissingInBooks
	case r == nil:
	case stateOf(&r.says) != stateOf(&p.Payment):
		return ledger.StatusDiffers
	case !r.says.Target.Equal(p.Target):
		return ledger.AmountDiffers
	case !r.says.PartnerFee.Equal(p.PartnerFee):
		return ledger.FeeDiffers
	}
	return ""
}

func (p *payment) movesMoney() bool {
	return p.Hash != "" || p.Status != "AWAITING_FUNDS" && stateOf(&p.Payment) != "failed"
}

func stateOf(p *sim.Payment) string {
	switch p.Status {
	case "SUCCESS":
		return "paid"
	case "REFUNDED":
		return "returned"
	case "FAILED", "EXPIRED":
		return "failed"
	}
	return "pending"
}
