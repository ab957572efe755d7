package books

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"tieout/internal/table"
	"tieout/ledger"
	"tieout/ledger/cells"
	"tieout/ledger/money"
)

// Listing is a table beside the books' rows, such as the ledger's lines.
type Listing struct {
	Setting string // where it is configured, or "" for a file that was named by hand
	File    string
	Query   string
	Columns map[string]string // the company's name for each of ours
	Format  table.Format
}

// Heading is one of a listing's columns.
type Heading struct {
	Name     string
	Optional bool
}

// listed is a row of a listing. It remembers its first problem.
type listed struct {
	*table.Row
	at      map[string]int
	problem error
}

// list calls read for each row of a listing.
func (s *session) list(ctx context.Context, l *Listing, headings []Heading, read func(*listed) error) error {
	use := func(t *table.Table) error {
		at, err := l.locate(t.Name, t.Header, headings)
		if err != nil || s.trying {
			return err
		}
		return t.Each(func(row *table.Row) error {
			if row.IsTotal() && row.Text(at[headings[0].Name]) == "" || strings.EqualFold(row.Text(0), "total") {
				return nil
			}
			return cmp.Or(read(&listed{row, at, row.Misaligned()}), ctx.Err())
		})
	}
	if l.File == "" {
		return s.query(ctx, l.Setting, l.Query, l.Format, use)
	}
	t, err := table.Open(l.File, l.Format, func(cells []string) bool {
		_, err := l.locate("", cells, headings)
		return err == nil
	})
	if missing, is := errors.AsType[*table.NoHeaderError](err); is && len(missing.Widest) == 0 {
		err = fmt.Errorf("%s is empty. Export it again", missing.Name)
	} else if is {
		_, err = l.locate(missing.Name, missing.Widest, headings)
	}
	if err != nil {
		return err
	}
	return errors.Join(use(t), t.Close())
}

func (l *Listing) locate(name string, header []string, headings []Heading) (map[string]int, error) {
	at := map[string]int{}
	for _, h := range headings {
		theirs := cmp.Or(l.Columns[h.Name], h.Name)
		col, err := table.Find(header, theirs)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if at[h.Name] = col; col < 0 && (!h.Optional || l.Columns[h.Name] != "") {
			remedy := fmt.Sprintf("Rename the right one to %q", theirs)
			if l.Setting != "" {
				remedy += fmt.Sprintf(", or set %s.columns.%s", l.Setting, h.Name)
			}
			return nil, fmt.Errorf("%s has no column %q; its columns are %.40q.\n%s", name, theirs, header, remedy)
		}
	}
	return at, nil
}

func (r *listed) fail(err error) { r.problem = cmp.Or(r.problem, err) }

// taken reports whether the row can be kept. If not, it has a problem, or waits for the rest of its column.
func (r *listed) taken() bool { return r.problem == nil && !r.Undecided() }

// day reads a date, and returns 0 for an optional one that is empty.
func (r *listed) day(column string, zone *time.Location, optional bool) ledger.Day {
	if optional && r.Text(r.at[column]) == "" {
		return 0
	}
	return ledger.DayOf(r.moment(column).In(zone))
}

func (r *listed) key(column string) string {
	key, err := cells.Key(r.Row, r.at[column])
	r.fail(err)
	return key
}

// amount reads a number that must be there, with its currency.
func (r *listed) amount(column string) money.Amount {
	amount, err := cells.Amount(r.Row, r.at[column], r.at["currency"])
	if r.fail(err); !amount.Stated() || amount.Currency == 0 {
		r.fail(r.Errorf(r.at[column], "needs both a number and a currency"))
	}
	return amount
}

// moment reads a date or a time that must be there.
func (r *listed) moment(column string) time.Time {
	t, _, err := r.Time(r.at[column])
	if r.fail(err); t.IsZero() {
		r.fail(r.Errorf(r.at[column], "is empty; it needs a date"))
	}
	return t
}
