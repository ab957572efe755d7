package match

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata"

	"tieout/ledger"
	"tieout/ledger/money"
	"tieout/ledger/transit"
)

var (
	now   = ledger.At(time.Date(2026, 12, 16, 15, 0, 0, 0, time.UTC)) // a Wednesday
	lumx  = ledger.NameOf("lumx")
	alpha = ledger.NameOf("alpha")
	beta  = ledger.NameOf("beta")
	amt   = money.Must
)

const day = 24 * time.Hour

func ago(d time.Duration) ledger.Instant { return now.Add(-d) }

// scene is a provider and books to match.
type scene struct {
	payments []*ledger.Payment
	rows     []*ledger.Row
	in       Input
	rules    Rules
	// byID is what reading an id gives, where that is not what the list showed.
	byID   map[string]*ledger.Payment
	broken map[string]bool
	read   []string
}

func newScene() *scene {
	return &scene{
		in: Input{Now: now, Answers: map[string]Answer{}, Books: ledger.Books{HasAmounts: true, Precision: time.Second},
			Coverage: &ledger.Coverage{Started: now, Lists: []ledger.List{{Customer: ledger.Customer{ID: alpha}, Done: true}, {Customer: ledger.Customer{ID: beta}, Done: true}}}},
		rules: Rules{Zone: time.UTC, Timing: 15 * time.Minute, StuckAfter: 3 * day, SwiftStuckAfter: 10 * day, PayoutsBooked: WhenSent, Rails: transit.DefaultRails(time.UTC)},
		byID:  map[string]*ledger.Payment{}, broken: map[string]bool{},
	}
}

func (s *scene) add(p ledger.Payment) *ledger.Payment {
	p.Reference, p.Customer, p.Presence = "ref-"+p.ID, alpha, ledger.Listed
	p.Created, p.Updated = ago(15*day+time.Minute), ago(15*day)
	s.payments = append(s.payments, &p)
	return &p
}

func (s *scene) onRamp(id string) *ledger.Payment {
	return s.add(ledger.Payment{ID: id, Type: ledger.OnRamp, State: ledger.Settled, Source: amt("50500 BRL"), Target: amt("9970 USDC"), ProviderFee: amt("30 USDC")})
}

func (s *scene) payout(id string) *ledger.Payment {
	return s.add(ledger.Payment{ID: id, Type: ledger.OffRamp, State: ledger.Sent, Rail: ledger.RailOf("SPEI"), Debited: true,
		Source: amt("5000 USDC"), Target: amt("89730 MXN"), ProviderFee: amt("10 USDC"), PartnerFee: amt("5 USDC")})
}

// book adds the row that agrees with a payment.
func (s *scene) book(p *ledger.Payment) *ledger.Row {
	fees, _ := p.Fees()
	row := &ledger.Row{ID: fmt.Sprint(len(s.rows) + 1), Reference: p.Reference, ProviderID: p.ID, Type: p.Type, State: p.State,
		Source: p.Source, Target: p.Target, Fee: fees, Customer: p.Customer, Created: p.Created}
	if row.State == ledger.Sent {
		row.State = ledger.Settled
	}
	s.rows = append(s.rows, row)
	return row
}

// ghost books a payment and takes it away from the provider.
func (s *scene) ghost(p *ledger.Payment) *ledger.Row {
	s.payments = slices.DeleteFunc(s.payments, func(q *ledger.Payment) bool { return q == p })
	return s.book(p)
}

// match plays the job's part: it matches, and reads again whatever is asked for.
func (s *scene) match() Result {
	s.in.Register, s.in.Books.Rows = ledger.NewRegister(lumx, nil), s.rows
	for _, p := range s.payments {
		s.in.Register.Enter(p, p.Presence)
	}
	for {
		result := Match(s.in, &s.rules)
		if len(result.Reread) == 0 {
			return result
		}
		for _, id := range result.Reread {
			s.read = append(s.read, id)
			place, known := s.in.Register.Find(id)
			switch {
			case s.broken[id]:
				s.in.Answers[id] = NoAnswer
			case s.byID[id] != nil:
				s.in.Register.Enter(s.byID[id], ledger.Fetched)
			case known && s.in.Register.Payments[place].Present():
				s.in.Register.Payments[place].Presence = ledger.Fetched
			case known:
				s.in.Register.Payments[place].Presence = ledger.Gone
				fallthrough
			default:
				s.in.Answers[id] = NoSuchPayment
			}
		}
	}
}

// told writes a result shortly: findings, then timing, then what was left unchecked.
func told(r Result) string {
	var parts []string
	name := func(f *ledger.Finding) string {
		return strings.TrimPrefix(strings.TrimPrefix(string(f.Subject), "lumx/"), "payment/")
	}
	for _, f := range r.Findings {
		text := fmt.Sprint(f.Kind, " ", name(f))
		if f.Severity != ledger.Severities[f.Kind] {
			text += " " + f.Severity.String()
		}
		parts = append(parts, text)
	}
	slices.Sort(parts)
	for _, f := range r.Timing {
		parts = append(parts, "timing "+name(f))
	}
	if n := r.Tally.Unchecked(); n > 0 {
		parts = append(parts, fmt.Sprint(n, " unchecked"))
	}
	return strings.Join(parts, "; ")
}

// entries writes the corrections shortly.
func entries(r Result) string {
	var parts []string
	for _, c := range slices.SortedFunc(slices.Values(r.Corrections), func(a, b *ledger.Correction) int {
		return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Movement, b.Movement))
	}) {
		var lines []string
		for _, l := range c.Lines {
			if l.Role != ledger.Conversion {
				lines = append(lines, fmt.Sprint(l.Role, " ", l.Amount))
			}
		}
		parts = append(parts, c.Date.String()[5:]+" "+strings.Join(lines, ", "))
	}
	return strings.Join(parts, "; ")
}

type rule struct {
	set               func(*scene)
	findings, entries string
}
