package mapped

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"tieout/internal/table"
	"tieout/internal/word"
	"tieout/ledger"
	"tieout/ledger/cells"
)

// rows reads the rows of one table through a mapping.
type rows struct {
	*Mapping
	at   map[Field][]int
	json func(*table.Row) []byte // the row as the provider wrote it
	// environment is the one that every row must be from. A local mock leaves that to the first.
	environment ledger.Environment
	folded      map[string]string

	row     *table.Row
	problem error // the first on this row
}

func (m *Mapping) rows(at map[Field][]int, json func(*table.Row) []byte) *rows {
	return &rows{Mapping: m, at: at, json: json, environment: m.Environment, folded: map[string]string{}}
}

var environments = map[string]ledger.Environment{"live": ledger.Live, "production": ledger.Live, "prod": ledger.Live, "true": ledger.Live,
	"test": ledger.Sandbox, "sandbox": ledger.Sandbox, "false": ledger.Sandbox}

// each reads every row. One that cannot be understood keeps whatever identifies it, has no
// state, and says why in its Note. An error means that the table as a whole cannot be trusted.
func (r *rows) each(t *table.Table, keep func(*ledger.Record) error) error {
	return t.Each(func(row *table.Row) error {
		if r.row, r.problem = row, nil; r.isDecoration(t.Header) {
			return nil
		}
		if err := cmp.Or(row.Misaligned(), r.checkEnvironment()); err != nil {
			return err
		}
		if record := r.read(); !row.Undecided() {
			return keep(record)
		}
		return nil
	})
}

// isDecoration recognises a sum under the table, or the header again at the top of a page.
func (r *rows) isDecoration(header []string) bool {
	id, status := r.text(ID), r.text(State)
	return status == "" && (id == "" || strings.EqualFold(id, "total")) && r.row.IsTotal() || id == header[r.column(ID)] && status == header[r.column(State)]
}

func (r *rows) checkEnvironment() error {
	if r.text(Environment) == "" {
		return nil
	}
	environment := environments[r.word(Environment)]
	if r.environment == ledger.Local {
		r.environment = environment
	}
	if environment == "" {
		return r.row.Errorf(r.column(Environment), "is not live or test")
	} else if environment != r.environment {
		return r.row.Errorf(r.column(Environment), "is not %s, and test and live records never mix. Export each by itself, to a store of its own", r.environment)
	}
	return nil
}

func (r *rows) read() *ledger.Record {
	record := &ledger.Record{JSON: r.json(r.row), Hash: r.key(Hash)}
	p := &record.Payment
	if p.ID = r.key(ID); p.ID == "" {
		p.ID = ledger.NoID(record.JSON)
		r.failAt(ID, "is empty; every payment needs an id")
	}
	key := r.key(IdempotencyKey)
	p.Reference, p.EndToEnd = r.Pattern.Reference(cmp.Or(r.key(Reference), key)), r.key(EndToEnd)
	p.Key, p.Quote, p.Customer = ledger.NameOf(key), ledger.NameOf(r.key(Quote)), ledger.NameOf(r.key(Customer))
	p.Trace = crc32.ChecksumIEEE([]byte(record.Hash))
	p.Note = ledger.NameOf(ledger.Storable(fmt.Sprintf("%.300s", r.text(Reason))))
	r.direction(p)
	r.status(p)
	if p.Created, p.Updated = r.time(CreatedAt), r.time(UpdatedAt); p.Created == 0 {
		r.failAt(CreatedAt, "is empty; every payment needs a date")
	}
	if p.Updated == 0 {
		p.Noticed = ledger.At(time.Now())
	}
	r.amounts(p)
	if r.problem != nil {
		p.State, p.Note = 0, ledger.NameOf(ledger.Storable(r.problem.Error()))
	}
	return record
}

func (r *rows) direction(p *ledger.Payment) {
	direction, rail := cmp.Or(r.Types[r.word(Type)], Direction(r.text(Type))), r.text(Rail)
	if !r.Has(Type) {
		switch from, to := r.end(SourceRail), r.end(TargetRail); {
		case from == Bank && to == Bank:
			r.failAt(TargetRail, "is a bank, as its source is, so the payment is not one that tieout knows")
		case from == Bank:
			direction, rail = OnRamp, cmp.Or(rail, r.text(SourceRail))
		case to == Bank:
			direction, rail = OffRamp, cmp.Or(rail, r.text(TargetRail))
		case from == Chain && to == Wallet:
			direction = TransferIn
		default:
			direction = TransferOut
		}
	}
	if p.Type, p.Rail = types[direction], ledger.RailOf(rail); p.Type == 0 {
		r.failAt(Type, "is not a type that tieout knows; map it under the provider's types")
	}
	switch direction {
	case TransferOut:
		p.From = p.Customer
	case TransferIn:
		p.To = cmp.Or(p.Customer, r.Provider)
	}
}

func (r *rows) end(f Field) End {
	end := r.Rails[r.word(f)]
	if end == "" {
		r.failAt(f, "is not a rail that tieout knows; list it under the provider's rails")
	}
	return end
}

func (r *rows) status(p *ledger.Payment) {
	meaning := statuses[cmp.Or(r.Statuses[r.word(State)], Status(r.word(State)))]
	p.State, p.Unfunded, p.Step = meaning.State, meaning.Unfunded, ledger.NameOf(ledger.Storable(strings.ToLower(r.text(State))))
	if p.State == 0 {
		r.failAt(State, "is not a status that tieout knows; map it under the provider's statuses")
	}
	if p.Debited = meaning.Debited && p.State.Void(); p.Type == ledger.OffRamp {
		if p.Debited = meaning.Debited || p.State == ledger.Settled || p.State == ledger.Returned; p.State == ledger.Settled {
			p.State = ledger.Sent // only evidence shows that a payout arrived
		}
	}
}

func (r *rows) time(f Field) ledger.Instant {
	t, _, err := r.row.Time(r.column(f))
	r.fail(err)
	return ledger.At(t)
}

// column returns the first of a field's columns that is filled, else its first, else -1.
func (r *rows) column(f Field) int {
	columns := r.at[f]
	if len(columns) == 0 {
		return -1
	}
	return columns[max(0, slices.IndexFunc(columns, func(col int) bool { return r.row.Text(col) != "" }))]
}

func (r *rows) text(f Field) string { return cmp.Or(r.row.Text(r.column(f)), r.Defaults[f]) }

// word returns a field as words are compared. Folding is slow, and a column has few spellings.
func (r *rows) word(f Field) string {
	text := r.text(f)
	folded, met := r.folded[text]
	if !met {
		folded = word.Fold(text)
		r.folded[text] = folded
	}
	return folded
}

func (r *rows) key(f Field) string {
	key, err := cells.Key(r.row, r.column(f))
	r.fail(err)
	return cmp.Or(key, r.Defaults[f])
}

func (r *rows) fail(err error) { r.problem = cmp.Or(r.problem, err) }

func (r *rows) failAt(f Field, problem string) {
	if r.problem == nil {
		r.problem = r.row.Errorf(r.column(f), "%s", problem)
	}
}
