package ledger

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"tieout/internal/word"
	"tieout/ledger/money"
)

// Kind is the cause of a finding.
type Kind string

// The kinds of finding; docs/findings.md says when each is raised.
const (
	PaidTwice           Kind = "paid_twice"
	MissingAtProvider   Kind = "missing_at_provider"
	MissingInBooks      Kind = "missing_in_books"
	StatusDiffers       Kind = "status_differs"
	AmountDiffers       Kind = "amount_differs"
	FeeDiffers          Kind = "fee_differs"
	BookedTwice         Kind = "booked_twice"
	LinkConflict        Kind = "link_conflict"
	CustomerDiffers     Kind = "customer_differs"
	OutcomeUnknown      Kind = "outcome_unknown"
	RefundDue           Kind = "refund_due"
	ReversalDue         Kind = "reversal_due"
	PostingDiffers      Kind = "posting_differs"
	BalanceDiffers      Kind = "balance_differs"
	Stuck               Kind = "stuck"
	NotCredited         Kind = "not_credited"
	ReceiptInconsistent Kind = "receipt_inconsistent"
	UpdateMissed        Kind = "update_missed"
	Unreadable          Kind = "unreadable"
)

// Severities gives every kind its usual severity.
var Severities = map[Kind]Severity{
	PaidTwice: Critical, MissingAtProvider: Critical, OutcomeUnknown: Critical, BalanceDiffers: Critical,
	MissingInBooks: High, StatusDiffers: High, AmountDiffers: High, BookedTwice: High,
	LinkConflict: High, CustomerDiffers: High, RefundDue: High, NotCredited: High, Unreadable: High,
	ReversalDue: High, PostingDiffers: High,
	FeeDiffers: Medium, Stuck: Medium, ReceiptInconsistent: Medium,
	UpdateMissed: Low,
}

// UnmarshalText reads a kind's name.
func (k *Kind) UnmarshalText(text []byte) error {
	return word.OneOf(k, text, slices.Sorted(maps.Keys(Severities)))
}

// Severity is how soon a finding needs a person.
type Severity uint8

// The severities, mildest first.
const (
	Low Severity = iota + 1
	Medium
	High
	Critical
)

var severityNames = []string{"", "low", "medium", "high", "critical"}

func (s Severity) String() string { return severityNames[s] }

// MarshalText writes the name.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads the name.
func (s *Severity) UnmarshalText(text []byte) error { return named(s, severityNames, text) }

// Subject names the one record that a finding or a correction is about.
type Subject string

// PaymentSubject is the subject for a provider's payment.
func PaymentSubject(provider Name, id string) Subject {
	return Subject(provider.String() + "/payment/" + id)
}

// RowSubject is the subject for a books row that has no payment of its own.
func RowSubject(provider Name, id string) Subject { return Subject(provider.String() + "/row/" + id) }

// About says which records a finding or a correction concerns.
type About struct {
	Subject    Subject `json:"-"`
	Provider   string  `json:"provider"`
	Reference  string  `json:"reference"`
	ProviderID string  `json:"provider_id"`
	BooksID    string  `json:"books_id"`
	Customer   string  `json:"customer_id"`
}

// Label returns the name by which people know the payment.
func (a About) Label() string { return cmp.Or(a.Reference, a.ProviderID, a.BooksID) }

// FindingID stays the same from run to run: F-7K2M9QX4B1TC.
type FindingID string

// NewFindingID returns the id of the finding of a kind on a subject.
func NewFindingID(kind Kind, subject Subject) FindingID {
	return FindingID("F-" + Digest(string(kind), string(subject)))
}

// Finding is one thing that is wrong, or that a person must look into.
type Finding struct {
	ID       FindingID
	Kind     Kind
	Severity Severity
	About
	Message    string // what differs
	Action     string // what to do
	AtStake    money.Amount
	AtProvider *Side // nil where the provider has no record
	InBooks    *Side // nil where the books have none

	FirstSeen Instant
	ClosedAt  Instant
	ClosedAs  Closure

	FollowUp
	New bool // this run opened it, or opened it again
}

// Closure is why a finding is no longer open.
type Closure string

// The closures. A finding that is accepted is not closed in the store: it is open again
// as soon as its acceptance stops holding.
const (
	Cleared   Closure = "cleared"   // its cause is gone
	Corrected Closure = "corrected" // its corrections were posted
)

// Side is what one side says about a payment, as a finding shows it.
type Side struct {
	Type     Type         `json:"type,omitempty"`
	State    State        `json:"status,omitempty"`
	Step     Name         `json:"step,omitempty"`
	Source   money.Amount `json:"source"`
	Target   money.Amount `json:"target"`
	Fee      money.Amount `json:"fee"`
	Customer Name         `json:"customer_id,omitempty"`
	Updated  Instant      `json:"updated_at,omitempty"`
}

// Side returns what the provider says.
func (p *Payment) Side() *Side {
	fees, _ := p.Fees()
	return &Side{p.Type, p.State, p.Step, p.Source, p.Target, fees, p.Customer, p.Updated}
}

// Side returns what the books say.
func (r *Row) Side() *Side {
	return &Side{r.Type, r.State, r.Step, r.Source, r.Target, r.Fee, r.Customer, r.Updated}
}

// Status writes the state, with the side's own word where that says more: "pending (TRADING)".
func (s *Side) Status() string {
	state, step := s.State.String(), s.Step.String()
	if state == "" || step == "" || strings.EqualFold(state, step) {
		return cmp.Or(state, step)
	}
	return state + " (" + step + ")"
}

// Substance stands for what a person decides on in a finding. It leaves out what can change
// while the trouble stays the same: times, advice, lookalikes and line numbers.
func (f *Finding) Substance() string {
	parts := []string{f.Severity.String(), f.AtStake.String(), f.ProviderID, f.BooksID}
	if f.Kind != MissingInBooks && f.Kind != MissingAtProvider && f.Kind != Unreadable {
		parts = append(parts, f.Message)
	}
	for _, s := range []*Side{f.AtProvider, f.InBooks} {
		if s != nil {
			parts = append(parts, s.Type.String(), s.Status(), s.Source.String(), s.Target.String(), s.Fee.String(), s.Customer.String())
		}
	}
	return Digest(parts...)
}

// Same reports whether two findings say the same thing in every way.
func (f *Finding) Same(g *Finding) bool {
	return f.Severity == g.Severity && f.About == g.About && f.Message == g.Message && f.Action == g.Action &&
		f.AtStake.Equal(g.AtStake) && f.AtProvider.same(g.AtProvider) && f.InBooks.same(g.InBooks)
}

func (s *Side) same(t *Side) bool {
	if s == nil || t == nil {
		return s == t
	}
	return s.Type == t.Type && s.State == t.State && s.Step == t.Step && s.Customer == t.Customer && s.Updated == t.Updated &&
		s.Source.Equal(t.Source) && s.Target.Equal(t.Target) && s.Fee.Equal(t.Fee)
}

// WorstFirst orders findings by severity, then by kind and currency, then by the money at stake.
func WorstFirst(a, b *Finding) int {
	switch {
	case a.Severity != b.Severity:
		return cmp.Compare(b.Severity, a.Severity)
	case a.Kind != b.Kind:
		return cmp.Compare(a.Kind, b.Kind)
	case a.AtStake.Currency != b.AtStake.Currency:
		return a.AtStake.Currency.Compare(b.AtStake.Currency)
	}
	return cmp.Or(b.AtStake.Value().Cmp(a.AtStake.Value()), cmp.Compare(a.ID, b.ID))
}
