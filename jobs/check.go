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
	StoreErr  error
	BooksErr  error
	AlertsErr error
	Alerted   []string // the channels on which a test went
	Books     *books.Snapshot
	Providers []ProviderCheckup
}

// ProviderCheckup is a sample of one provider's payments, matched against the books.
type ProviderCheckup struct {
	Name         ledger.Name
	Err          error
	Customers    int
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
	errs := []error{c.StoreErr, c.BooksErr, c.AlertsErr}
	for _, p := range c.Providers {
		errs = append(errs, p.Err)
	}
	return errors.Join(errs...)
}

// Check tries the store, the books and each provider's key, and changes nothing.
func Check(ctx context.Context, c *config.Config, options Options) *Checkup {
	checkup := &Checkup{}
	_, checkup.AlertsErr = c.Channels()
	location, err := c.StoreLocation()
	if checkup.StoreErr = err; err == nil {
		checkup.StoreErr = store.Try(ctx, location, string(c.Providers[0].Environment))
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
	shares, _ := divide(checkup.Books, all)
	for _, a := range all {
		p := ProviderCheckup{Name: a.name}
		if err := p.sample(ctx, a, shares[a.name], c.Rules(), options.now()); err != nil {
			p.Err = cmp.Or(a.fatal(ctx, err), err)
		}
		checkup.Providers = append(checkup.Providers, p)
	}
	return checkup
}

var errEnough = errors.New("one page is enough")

func (c *ProviderCheckup) sample(ctx context.Context, a *account, rows ledger.Books, rules *match.Rules, now ledger.Instant) error {
	customers, err := a.Customers(ctx)
	if c.Customers = len(customers); err != nil {
		return err
	}
	register := ledger.NewRegister(a.name, nil)
	var records []ledger.Record
	for _, customer := range customers[:min(len(customers), sampleCustomers)] {
		err := a.Payments(ctx, ledger.List{Customer: customer}, func(page []ledger.Record, _ ledger.List) error {
			records = append(records, page...)
			return errEnough
		})
		if !errors.Is(err, errEnough) {
			return err
		}
	}
	byID := 0
	for _, record := range records {
		if record.Bare && byID < sampleByID {
			byID++
			read, err := a.Payment(ctx, record.ID)
			if err != nil {
				return err
			}
			record = *cmp.Or(read, &record)
		}
		register.Enter(&record.Payment, ledger.Listed)
		c.MetadataKeys = append(c.MetadataKeys, lumx.MetadataKeys(record.JSON)...)
	}
	c.Sample, c.MetadataKeys = register.Payments, slices.Compact(slices.Sorted(slices.Values(c.MetadataKeys)))

	// Every customer counts as read, so that what joins is compared; what does not join is not used.
	result := match.Match(match.Input{Register: register, Coverage: &ledger.Coverage{Started: now}, Books: rows, Now: now}, rules)
	c.Advice = result.Tally.Advice()
	for place, p := range c.Sample {
		c.count(p, result.Bookings[place])
	}
	if c.Expected > 0 && c.Joined == 0 && len(rows.Rows) > 0 {
		return fmt.Errorf("none of the %d sampled payments joins a row. Check reference_key and books.columns, and set since if the books begin later than the account", c.Expected)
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
