// Package books reads the company's own records, from a file or from its SQL, into
// ledger rows. It only ever reads.
package books

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tieout/internal/table"
	"tieout/ledger"
)

// Source says where the books are and how they are written.
type Source struct {
	File  string // a CSV or xlsx file, or else:
	DSN   string
	Query string

	// Balances are read for the end of Month, if that is set.
	Balances *Listing
	Month    ledger.Month
	Lines    *Listing // the ledger's own lines; nil where there are none to read

	Columns  map[Column]string         // the company's name for each of ours
	Statuses map[ledger.State][]string // its words for each state
	Types    map[ledger.Type][]string
	// ProviderWords are the providers' own status words, which books often copy.
	ProviderWords map[string]ledger.State
	Format        table.Format
}

// Snapshot is the books at one moment, with how they were understood.
type Snapshot struct {
	ledger.Books
	Name     string
	Headers  map[Column]string // the header that each of our columns was found under
	Ignored  []string          // the other headers
	Unmapped map[string]int    // status words that are not understood, and on how many rows
}

// Advice names each amount that is not compared though its currency has a column: its own
// column is then likely to be among those that were ignored.
func (s *Snapshot) Advice() (advice []string) {
	for _, pair := range [][2]Column{{SourceAmount, SourceCurrency}, {TargetAmount, TargetCurrency}, {FeeAmount, FeeCurrency}} {
		if amount, currency := pair[0], pair[1]; s.Headers[amount] == "" && s.Headers[currency] != "" && len(s.Ignored) > 0 {
			advice = append(advice, fmt.Sprintf("The books have %s and no %s, so that amount was not compared. If it is one of %.40q, set books.columns.%[2]s.",
				currency, amount, s.Ignored[:min(len(s.Ignored), 10)]))
		}
	}
	return advice
}

// Read reads all the books. A row that cannot be understood is kept, with its problem;
// an error means that the books as a whole cannot be relied on. Rows share the text of
// their ids and references with the payments in known, which saves a tenth of a run's memory.
func Read(ctx context.Context, source Source, known ...*ledger.Register) (*Snapshot, error) {
	var snapshot *Snapshot
	err := source.session(ctx, func(s *session) error {
		err := s.rows(ctx, func(t *table.Table) error {
			r, err := newReader(t, source)
			if err != nil {
				return err
			}
			snapshot, r.known = &r.Snapshot, known
			return t.Each(func(cells *table.Row) error {
				r.read(cells)
				return ctx.Err()
			})
		})
		if err == nil && source.Lines != nil {
			snapshot.Ledger, err = s.ledger(ctx)
			snapshot.Rowless = rowless(&snapshot.Books)
		}
		if err == nil && source.Month != 0 {
			snapshot.Balances, err = s.balances(ctx, source.Balances, source.Month)
		}
		return err
	})
	return snapshot, err
}

// Try checks that the books can be opened and have the columns, without reading their
// rows, so that a mistake shows before a long sweep and not after it.
func Try(ctx context.Context, source Source) error {
	return source.session(ctx, func(s *session) error {
		if s.trying = true; source.Lines != nil {
			if _, err := s.ledger(ctx); err != nil {
				return err
			}
		}
		return s.rows(ctx, func(t *table.Table) error {
			_, err := newReader(t, source)
			return err
		})
	})
}

func (s *session) rows(ctx context.Context, use func(*table.Table) error) error {
	if s.File == "" {
		return s.query(ctx, "books.query", s.Query, s.Format, use)
	}
	t, err := table.Open(s.File, s.Format, s.isHeader)
	if missing, is := errors.AsType[*table.NoHeaderError](err); is {
		if len(missing.Widest) == 0 { // as a failed export leaves it: books with no rows
			return use(table.Empty(missing.Name, s.required()))
		}
		_, err = s.locate(missing.Name, missing.Widest)
	}
	if err != nil {
		return fmt.Errorf("reading the books: %w", err)
	}
	return errors.Join(use(t), t.Close())
}

// Column is one of the columns that tieout knows.
type Column uint8

// The columns; docs/configuration.md says what each holds.
const (
	ID Column = iota
	Reference
	ProviderID
	Type
	Status
	SourceAmount
	SourceCurrency
	TargetAmount
	TargetCurrency
	FeeAmount
	FeeCurrency
	PartnerFeeAmount
	ReturnedAmount
	ReturnedCurrency
	CustomerID
	Provider
	CreatedAt
	ProviderUpdatedAt
	Columns // how many there are
)

var columnNames = [Columns]string{"id", "reference", "provider_id", "type", "status", "source_amount", "source_currency",
	"target_amount", "target_currency", "fee_amount", "fee_currency", "partner_fee_amount", "returned_amount", "returned_currency",
	"customer_id", "provider", "created_at", "provider_updated_at"}

func (c Column) String() string { return columnNames[c] }

// UnmarshalText reads a column's name.
func (c *Column) UnmarshalText(text []byte) error {
	i := slices.Index(columnNames[:], string(text))
	if i < 0 {
		return fmt.Errorf("%q is not a books column; they are %s", text, strings.Join(columnNames[:], ", "))
	}
	*c = Column(i)
	return nil
}
