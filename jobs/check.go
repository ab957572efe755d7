package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/ledger/books"
	"tieout/ledger/match"
	"tieout/ledger/store"
	"tieout/provider/lumx"
)

// A check reads the first page of this many customers, and this many payments by id.
const (
	sampleCustomers = 10
	sampleByID      = 20
)

// Checkup is what trying a configuration showed. Each part is tried whatever became of the others.
type Checkup struct {
	StoreErr      error
	BooksErr      error
	AlertsErr     error
	MonitoringErr error
	Alerted       []string // the channels on which a test went
	Books         *books.Snapshot
	Providers     []ProviderCheckup
}

// ProviderCheckup is a sample of one provider's payments, matched against the books.
type ProviderCheckup struct {
	Name         ledger.Name
	Err          error
	Customers    int
	Spans        []ledger.Span // of an export
	Sample       []*ledger.Payment
	Unreadable   []*ledger.Payment
	Referenced   int      // payments that have a reference
	MetadataKeys []string // where none has, the keys that their metadata does have
	Expected     int      // payments in scope that should have a row
	Joined       int      // of those, the ones that do
	Agreed       int
	Advice       []string
}

// Err returns all that would make a run fail or mislead.
func (c *Checkup) Err() error {
	errs := []error{c.StoreErr, c.BooksErr, c.AlertsErr, c.MonitoringErr}
	for _, p := range c.Providers {
		errs = append(errs, p.Err)
	}
	return errors.Join(errs...)
}

// Check tries the store, the books and each provider's key, and changes nothing.
func Check(ctx context.Context, c *config.Config, options Options) *Checkup {
	checkup := &Checkup{MonitoringErr: c.TryMonitoring()}
	_, checkup.AlertsErr = c.Channels()
	location, err := c.StoreLocation()
	if checkup.StoreErr = err; err == nil {
		checkup.StoreErr = store.Try(ctx, location, c.Environment)
	}
	source, err := c.BooksSource()
	if checkup.BooksErr = err; err == nil {
		checkup.Books, checkup.BooksErr = books.Read(ctx, source)
	}
	if checkup.BooksErr != nil {
		checkup.Books = &books.Snapshot{}
	} else if len(checkup.Books.Rows) == 0 {
		checkup.BooksErr = fmt.Errorf("%s has no rows. Check the query or the export", checkup.Books.Name)
	}
	slices.SortFunc(checkup.Books.Rows, func(a, b *ledger.Row) int { return cmp.Compare(a.Line, b.Line) })

	all, err := connect(c)
	if err != nil {
		checkup.Providers = []ProviderCheckup{{Name: ledger.NameOf("provider"), Err: err}}
		return checkup
	}
	defer all.close()
	var registers []*ledger.Register
	checkup.Providers = make([]ProviderCheckup, len(all))
	for i, a := range all {
		p, register := &checkup.Providers[i], ledger.NewRegister(a.name, nil)
		if p.Name, p.Err = a.name, p.sample(ctx, a, register); p.Err != nil {
			p.Err = fmt.Errorf("%s: %w", a.name, p.Err)
		}
		registers = append(registers, register)
	}
	shares, _ := divide(checkup.Books, all, registers, func(*ledger.Row) *account { return all[0] }) // only a sample was read
	for i, register := range registers {
		if p := &checkup.Providers[i]; p.Err == nil {
			p.Err = p.join(register, shares[p.Name], c.Rules(), options.now())
		}
	}
	return checkup
}

var errEnough = errors.New("one page is enough")

func (c *ProviderCheckup) sample(ctx context.Context, a *account, register *ledger.Register) error {
	customers, err := a.Customers(ctx)
	if err != nil {
		return err
	}
	if !slices.Contains(customers, ledger.Customer{}) {
		c.Customers = len(customers)
	}
	var records []ledger.Record
	for _, customer := range customers[:min(len(customers), sampleCustomers)] {
		err := a.Payments(ctx, ledger.List{Customer: customer}, func(page []ledger.Record, _ ledger.List) error {
			if records = append(records, page...); a.export != nil { // it costs no requests
				return nil
			}
			return errEnough
		})
		if err != nil && !errors.Is(err, errEnough) {
			return err
		}
	}
	if a.export != nil {
		c.Spans, _ = a.export.Spans()
	}
	byID := 0
	for _, record := range records {
		if record.Bare && byID < sampleByID {
			byID++
			read, err := a.finder.Payment(ctx, record.ID)
			if err != nil {
				return err
			}
			record = *cmp.Or(read, &record)
		}
		register.Enter(&record.Payment, ledger.Listed)
		if a.lumx != nil {
			c.MetadataKeys = append(c.MetadataKeys, lumx.MetadataKeys(record.JSON)...)
		}
	}
	c.Sample, c.MetadataKeys = register.Payments, slices.Compact(slices.Sorted(slices.Values(c.MetadataKeys)))
	return nil
}

func (c *ProviderCheckup) join(register *ledger.Register, rows ledger.Books, rules *match.Rules, now ledger.Instant) error {

	// Every customer counts as read, so that what joins is compared; what does not join is not used.
	result := match.Match(match.Input{Register: register, Coverage: &ledger.Coverage{Started: now}, Books: rows, Now: now}, rules)
	c.Advice = result.Tally.Advice()
	for place, p := range c.Sample {
		c.count(p, result.Bookings[place])
	}
	if c.Expected > 0 && c.Joined == 0 && len(rows.Rows) > 0 {
		return fmt.Errorf("%s: none of the %d sampled payments joins a row. Check where each side has its id and reference, and set since if the books begin later than the account", c.Name, c.Expected)
	}
	return nil
}

func (c *ProviderCheckup) count(p *ledger.Payment, booking match.Booking) {
	if p.Reference != "" {
		c.Referenced++
	}
	if p.Unreadable() {
		c.Unreadable = append(c.Unreadable, p)
	}
	if booking.Outcome == match.OutOfScope || booking.Row == nil && (!p.MovesMoney() || p.Bare) {
		return
	}
	if c.Expected++; booking.Row != nil {
		c.Joined++
	}
	if booking.Outcome == match.Agreed {
		c.Agreed++
	}
}
