package books

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"tieout/internal/compact"
	"tieout/internal/table"
	"tieout/internal/word"
	"tieout/ledger"
	"tieout/ledger/cells"
	"tieout/ledger/money"
)

// reader turns a table's rows into ledger rows.
type reader struct {
	Snapshot
	at     places
	header []string
	known  []*ledger.Register
	arena  compact.Arena[ledger.Row]
	states vocabulary[ledger.State]
	types  vocabulary[ledger.Type]

	line    *table.Row
	problem error // the first on this row
}

// vocabulary gives the meaning of words however they are typed.
type vocabulary[T comparable] map[string]T

func (v vocabulary[T]) meaning(text string) T {
	meaning, met := v["="+text]
	if !met {
		meaning = v[word.Fold(text)]
		v["="+text] = meaning // folding is slow, and a column has few spellings
	}
	return meaning
}

func (v vocabulary[T]) learn(words map[T][]string) {
	for meaning, spellings := range words {
		for _, text := range spellings {
			v[word.Fold(text)] = meaning
		}
	}
}

func newReader(t *table.Table, s Source) (*reader, error) {
	at, err := s.locate(t.Name, t.Header)
	if err != nil {
		return nil, err
	}
	r := &reader{at: at, header: t.Header, states: vocabulary[ledger.State]{}, types: vocabulary[ledger.Type]{}}
	r.Snapshot = Snapshot{Name: t.Name, Headers: map[Column]string{}, Unmapped: map[string]int{}}
	r.HasAmounts = at[SourceAmount] >= 0 || at[TargetAmount] >= 0
	for i, header := range t.Header {
		for c := range Columns {
			if at[c] == i {
				r.Headers[c] = header
			}
		}
		if header != "" && !slices.Contains(at[:], i) {
			r.Ignored = append(r.Ignored, header)
		}
	}

	for text, state := range s.ProviderWords {
		if state == ledger.Sent { // in the books, "success" means that it arrived
			state = ledger.Settled
		}
		r.states[word.Fold(text)] = state
	}
	for state := ledger.Pending; state <= ledger.Unknown; state++ {
		r.states[state.String()] = state
	}
	for kind := ledger.OnRamp; kind <= ledger.Transfer; kind++ {
		r.types[word.Fold(kind.String())] = kind
	}
	r.states.learn(s.Statuses)
	r.types.learn(s.Types)
	return r, nil
}

func (r *reader) read(line *table.Row) {
	misaligned := line.Misaligned()
	r.line, r.problem = line, misaligned
	row := &ledger.Row{
		Line: int32(line.Line), ID: r.key(ID), Reference: r.key(Reference), ProviderID: r.key(ProviderID),
		Customer: ledger.NameOf(ledger.Key(r.text(CustomerID))), Provider: ledger.NameOf(strings.ToLower(r.text(Provider))),
	}
	if status := r.text(Status); status == "" && line.IsTotal() && (row.ID == "" || row.Reference+row.ProviderID == "" || strings.EqualFold(row.ID, "total")) || status == r.header[r.at[Status]] && row.ID == r.header[r.at[ID]] {
		return // a sum under the table, or the header again at the top of a page
	}
	r.classify(row)
	row.Source = r.amount(SourceAmount, SourceCurrency)
	row.Target = r.amount(TargetAmount, TargetCurrency)
	row.Fee = r.amount(FeeAmount, FeeCurrency)
	if r.at[PartnerFeeAmount] >= 0 {
		row.PartnerFee = r.amount(PartnerFeeAmount, FeeCurrency)
	}
	if returned := r.amount(ReturnedAmount, ReturnedCurrency); !returned.IsZero() { // 0 is such a column's default
		row.Returned = returned
	}
	row.Created, _ = r.time(CreatedAt)
	var precision time.Duration
	row.Updated, precision = r.time(ProviderUpdatedAt)
	if line.Undecided() {
		return
	}

	if precision != 0 {
		r.Precision = min(cmp.Or(r.Precision, precision), precision)
	}
	if row.State == 0 && row.Step != 0 {
		r.Unmapped[row.Step.String()]++
	}
	if row.ID == "" {
		row.ID = "(no id: " + cmp.Or(row.ProviderID, row.Reference, fmt.Sprint("line ", row.Line)) + ")"
		r.fail(line.Errorf(r.at[ID], "is empty; every row needs an id"))
	}
	if row.Reference == "" && row.ProviderID == "" && !row.State.Void() {
		row.Keyless = r.problem == nil
		r.fail(fmt.Errorf("%s has neither a reference nor a provider_id; it needs one to be joined by", line.Place()))
	}
	if misaligned != nil {
		row.Reference, row.ProviderID, row.Clues = "", "", ledger.NameOf(strings.Join(keys(line), "\n"))
	}
	if r.problem != nil {
		row.Problem = ledger.NameOf(r.problem.Error())
	}
	r.keep(row)
}

// keep gives a row text of its own, or its payment's: its cells would keep their whole
// line in memory.
func (r *reader) keep(row *ledger.Row) {
	var id, reference string
	for _, register := range r.known {
		if place, found := register.Find(row.ProviderID); found {
			id, reference = register.Payments[place].ID, register.Payments[place].Reference
		}
	}
	own := func(text, shared string) string {
		if text == shared {
			return shared
		}
		return r.arena.Clone(text)
	}
	row.ID, row.ProviderID, row.Reference = r.arena.Clone(row.ID), own(row.ProviderID, id), own(row.Reference, reference)
	r.Rows = append(r.Rows, r.arena.New(*row))
}

func (r *reader) fail(err error) { r.problem = cmp.Or(r.problem, err) }

func (r *reader) text(c Column) string { return r.line.Text(r.at[c]) }

func (r *reader) key(c Column) string {
	key, err := cells.Key(r.line, r.at[c])
	r.fail(err)
	return key
}

func (r *reader) classify(row *ledger.Row) {
	status := r.text(Status)
	row.Step = ledger.NameOf(ledger.Storable(status))
	if row.State = r.states.meaning(status); row.State == 0 && status == "" {
		r.fail(r.line.Errorf(r.at[Status], "is empty; every row needs a status"))
	} else if row.State == 0 {
		r.fail(r.line.Errorf(r.at[Status], "is not a status that tieout knows; map it under books.statuses"))
	}
	if kind := r.text(Type); kind != "" {
		if row.Type = r.types.meaning(kind); row.Type == 0 {
			r.fail(r.line.Errorf(r.at[Type], "is not on_ramp, off_ramp or transfer; map it under books.types"))
		}
	}
}

func (r *reader) amount(value, code Column) money.Amount {
	amount, err := cells.Amount(r.line, r.at[value], r.at[code])
	r.fail(err)
	return amount
}

func (r *reader) time(c Column) (ledger.Instant, time.Duration) {
	t, precision, err := r.line.Time(r.at[c])
	r.fail(err)
	return ledger.At(t), precision
}

// keys returns each cell of a line as an id or a reference would be read.
func keys(line *table.Row) (all []string) {
	for col := range line.Width() {
		all = append(all, ledger.Key(line.Text(col)))
	}
	return all
}
