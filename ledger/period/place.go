package period

import (
	"cmp"
	"math"
	"slices"

	"tieout/ledger"
	"tieout/ledger/journal"
	"tieout/ledger/match"
	"tieout/ledger/money"
)

// Transaction is what a payment, or an outside movement, did to one wallet in the month.
type Transaction struct {
	Payment *ledger.Payment // as it stood at the cut-off
	ledger.Holding
	BooksID, Hash string
	Corridor      *Corridor // nil unless it was converted in the month
	Flow          Flow      // of Paid
	Second        bool      // the payment has a row already, for another wallet

	Paid, Returned, Restated money.Amount
}

// Straddler is a payment that changed on both sides of a month's end.
type Straddler struct {
	ledger.About
	Type             ledger.Type
	Source           money.Amount
	Created, Changed ledger.Instant
	Then, Now        ledger.State
	Inferred         bool
	// Prior says that it belongs to an earlier month and changed in this one, as a return does.
	Prior bool
}

// effect is what a payment has done to the wallets. It is a short list: two at most, as a rule.
type effect []change

type change struct {
	ledger.Holding
	paid, returned money.Decimal
}

func (ch change) sum() money.Decimal { return ch.paid.Add(ch.returned) }

func (c *closing) effectOf(p journal.Postings) (e effect) {
	for m, lines := range p {
		for _, l := range lines {
			if h := (ledger.Holding{Customer: cmp.Or(c.pool, l.Customer), Currency: l.Currency}); l.Role == ledger.Wallet && m == int(ledger.MovementReturned) {
				e = e.with(change{Holding: h, returned: l.Amount})
			} else if l.Role == ledger.Wallet {
				e = e.with(change{Holding: h, paid: l.Amount})
			}
		}
	}
	return e
}

func (e effect) with(ch change) effect {
	for i := range e {
		if e[i].Holding == ch.Holding {
			e[i].paid, e[i].returned = e[i].paid.Add(ch.paid), e[i].returned.Add(ch.returned)
			return e
		}
	}
	return append(e, ch)
}

func (e effect) in(h ledger.Holding) change {
	for _, ch := range e {
		if ch.Holding == h {
			return ch
		}
	}
	return change{}
}

// course is a payment or an outside movement through time.
type course struct {
	key      string
	provider func(ledger.Instant) effect
	books    effect // at the cut-off
	opening  effect // what the opening balances hold of it
	flow     Flow
	listed   bool // among the month's transactions, even if it moved nothing
	row      Transaction
	classify func() Item
}

var flows = [...]Flow{0: Transfers, ledger.OnRamp: OnRamps, ledger.OffRamp: OffRamps, ledger.Transfer: Transfers}

// place puts one case into the month.
func (c *closing) place(one *match.Case, provider *Provider) {
	then, whole := one.At(c.CutOff), c.effectOf(one.Provider(one.At(math.MaxInt64)))
	k := course{provider: func(t ledger.Instant) effect {
		if one.Ended() < t {
			return whole
		}
		return c.effectOf(one.Provider(one.At(t)))
	}, classify: func() Item { return c.classify(one, then) }}
	if began := one.Began(); began >= c.CutOff && one.Outcome != match.Agreed {
		c.later[one.About().Subject] = true
	} else if began != 0 && began < c.Start && one.Outcome != match.OutOfScope && !one.Plain() {
		c.Earlier[one.About().Subject] = true
	}

	if row := one.Row; row != nil && row.State.Paid() && c.in.Ledger == nil && one.Began() >= c.Start && one.Began() < c.CutOff {
		if c.paidRows++; row.Source.Stated() || row.Target.Stated() {
			c.pricedRows++
		}
	}

	var err error
	if k.books, err = c.booked(one, then, k.provider); err != nil {
		for _, ch := range k.provider(c.CutOff) {
			c.wallet(ch.Holding).Unstated++
		}
	}
	if c.opened != 0 {
		opening := one.At(c.opened)
		opening.Opening = true
		k.opening, _ = c.booked(one, opening, k.provider) // it fails at the cut-off too
	}
	if p := one.Payment; p != nil {
		k.key, k.flow = provider.Name.String()+"/"+p.ID, flows[p.Type]
		k.row = Transaction{Payment: cmp.Or(then.Payment, p), Hash: provider.Hashes[one.Place]}
		if one.Row != nil {
			k.row.BooksID = one.Row.ID
		}
		if then.Payment != nil {
			c.follow(one, then, &k, provider.Name)
		}
		c.noteUnderWay(one, whole)
	}
	c.run(k)
}

// booked returns what the books had done to the wallets by a moment.
func (c *closing) booked(one *match.Case, at match.Moment, provider func(ledger.Instant) effect) (effect, error) {
	// What is before the scope was never compared, so a balance that is given after it is taken to have it right.
	assumed := one.Outcome == match.OutOfScope && (c.Stated && one.BookedBefore(c.CutOff) || one.Ended() < c.opened && one.BookedBefore(c.opened))
	if assumed || one.Plain() && one.Ended() < at.At && one.Row.Created < at.At {
		return provider(at.At), nil
	}
	lines, err := one.Books(at)
	if err != nil && c.Stated { // if the books have another amount, their balance shows it
		return provider(at.At), err
	}
	for i := range lines {
		lines[i].Customer = cmp.Or(lines[i].Customer, c.sole)
	}
	return c.effectOf(journal.Postings{lines}), err
}

// follow lists a payment that existed at the cut-off wherever it belongs.
func (c *closing) follow(one *match.Case, then match.Moment, k *course, provider ledger.Name) {
	p, before := then.Payment, one.At(c.Start)
	wasPaid := before.Payment != nil && converted(before.Payment)
	if k.listed = before.Payment == nil || before.Payment.State != p.State; converted(p) && !wasPaid && p.Type != ledger.Transfer && p.Source.Stated() && p.Target.Stated() {
		k.row.Corridor = c.Fees.corridor(p, provider, len(c.in.Providers) > 1)
	}
	straddler := func(from match.Moment, to ledger.State) *Straddler {
		return &Straddler{About: one.About(), Type: p.Type, Source: p.Source, Created: p.Created, Changed: one.Ended(), Then: from.Payment.State, Now: to, Inferred: from.Inferred}
	}
	if wasPaid && (k.listed || c.restated(k)) {
		s := straddler(before, p.State)
		s.Prior, c.Straddlers = true, append(c.Straddlers, s)
	}
	if one.Ended() >= c.CutOff {
		if c.Straddlers = append(c.Straddlers, straddler(then, one.Payment.State)); then.Inferred {
			c.Inferred++
		}
	}
	if c.bookingUnknown(one, then) {
		c.Unaccrued++
	}
	if credit := one.Credit; p.Type == ledger.OffRamp && p.State == ledger.Sent && (credit.Grade == ledger.NoGrade || credit.At >= c.CutOff) && one.Outcome != match.OutOfScope {
		c.InTransit = append(c.InTransit, p.Payout(one.About(), credit))
		c.accrueInTransit(one, then)
	}
}

func converted(p *ledger.Payment) bool {
	return p.State.Paid() || p.State == ledger.Returned && p.Type == ledger.OffRamp && p.Target.Stated()
}

// brought returns what the month's opening holds of a course.
func (c *closing) brought(k *course) (e effect) {
	switch {
	case c.Carried:
		for _, b := range c.in.Sealed[k.key] {
			e = e.with(change{Holding: b.Holding, paid: b.Amount})
		}
		return e
	case c.opened == c.Start:
		return k.opening
	}
	return k.provider(c.Start)
}

func (c *closing) restated(k *course) bool {
	start, brought := k.provider(c.Start), c.brought(k)
	return slices.ContainsFunc(slices.Concat(start, brought), func(ch change) bool { return !start.in(ch.Holding).sum().Equal(brought.in(ch.Holding).sum()) })
}

// run adds a course to each wallet that it touches.
func (c *closing) run(k course) {
	start, end, brought := k.provider(c.Start), k.provider(c.CutOff), c.brought(&k)
	var touched effect
	for _, e := range [...]effect{end, start, brought, k.books, k.opening, k.provider(math.MaxInt64)} {
		for _, ch := range e {
			touched = touched.with(change{Holding: ch.Holding})
		}
	}
	listed := false
	for _, ch := range touched {
		h, w := ch.Holding, c.wallet(ch.Holding)
		was, is, opening := start.in(h), end.in(h), k.opening.in(h).sum()
		paid, returned, restated := is.paid.Sub(was.paid), is.returned.Sub(was.returned), was.sum().Sub(brought.in(h).sum())
		if !c.Carried {
			w.Opening = w.Opening.Add(brought.in(h).sum()).Sub(opening)
		}
		w.Moved[k.flow], w.Moved[Returns], w.Moved[Restated] = w.Moved[k.flow].Add(paid), w.Moved[Returns].Add(returned), w.Moved[Restated].Add(restated)
		w.Books = w.Books.Add(k.books.in(h).sum()).Sub(opening)
		if w.ReadAt != 0 {
			w.Between = w.Between.Add(is.sum()).Sub(k.provider(w.ReadAt).in(h).sum())
		}
		if item := is.sum().Sub(k.books.in(h).sum()); !item.IsZero() {
			c.addItem(k.classify(), h, item)
		}
		if unsealed := c.unsealed(is.sum(), brought.in(h).sum()); c.in.Sealing && !unsealed.IsZero() {
			c.Changes = append(c.Changes, Change{k.key, ledger.Balance{Holding: h, Amount: unsealed}})
		}
		if !paid.IsZero() || !returned.IsZero() || !restated.IsZero() {
			c.list(k, h, listed, paid, returned, restated)
			listed = true
		}
	}
	if k.listed && !listed {
		c.list(k, ledger.Holding{Customer: cmp.Or(c.pool, k.row.Payment.Customer)}, false)
	}
}

func (c *closing) unsealed(now, brought money.Decimal) money.Decimal {
	if c.Carried {
		return now.Sub(brought)
	}
	return now
}

// list adds a row with what was paid, returned and restated.
func (c *closing) list(k course, h ledger.Holding, second bool, amounts ...money.Decimal) {
	t := k.row
	if t.Holding, t.Flow, t.Second = h, k.flow, second; second {
		t.Corridor = nil
	}
	if t.Payment == nil { // a row with no payment, which the opening balances hold
		about := k.classify().About
		t.Payment, t.BooksID = &ledger.Payment{Reference: about.Reference}, about.BooksID
	}
	for i, into := range []*money.Amount{&t.Paid, &t.Returned, &t.Restated}[:len(amounts)] {
		if !amounts[i].IsZero() {
			*into = money.New(amounts[i], h.Currency)
		}
	}
	c.Transactions = append(c.Transactions, &t)
}

// noteUnderWay notes a payment that was pending as its wallet was read, with what it would
// have done to the wallet by then if it was further on than its record.
func (c *closing) noteUnderWay(one *match.Case, whole effect) {
	p := one.Payment
	if p.State == ledger.Pending && p.Type == ledger.OffRamp {
		whole = effect{{Holding: c.renamed(ledger.Holding{Customer: cmp.Or(c.pool, p.Customer), Currency: p.Source.Currency}), paid: p.Source.Value().Neg()}}
	}
	for _, ch := range whole {
		w := c.wallet(ch.Holding)
		if at := one.At(w.ReadAt); at.Payment != nil && at.Payment.State == ledger.Pending {
			if more := ch.paid.Sub(c.effectOf(one.Provider(at)).in(ch.Holding).paid); !more.IsZero() {
				w.underWay = append(w.underWay, more)
			}
		}
	}
}
