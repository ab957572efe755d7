package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tieout/jobs"
	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/ledger/books"
	"tieout/reports"
)

// shownRows is how many rows check shows of each sort.
const shownRows = 3

func (a *app) check() *cobra.Command {
	var alerts bool
	command := &cobra.Command{
		Use:   "check",
		Short: "Try the configuration without changing anything",
		Long: `Opens the store, reads the books, and reads a sample of the provider's payments. It shows how
the first rows were understood, how many payments join a row, and which status words still
need mapping. It exits 0 if a run could go ahead.`,
		Args: cobra.NoArgs,
		RunE: a.configured(func(ctx context.Context, c *config.Config, _ []string) error {
			checkup := jobs.Check(ctx, c, jobs.Options{})
			if alerts {
				checkup.Alerted, checkup.AlertsErr = jobs.TryAlerts(ctx, c)
			}
			if a.json {
				return cmp.Or(printJSON(a, []*jobs.Checkup{checkup}, checkupObject), checkup.Err())
			}
			a.part("Store", checkup.StoreErr, "usable")
			attention := a.checkBooks(checkup, c.Timezone.Location)
			for _, p := range checkup.Providers {
				attention = a.checkProvider(p, c.Timezone.Location) || attention
			}
			if alerts {
				a.part("\nAlerts", checkup.AlertsErr, "a test went by "+strings.Join(checkup.Alerted, " and "))
			}
			if err := checkup.Err(); err != nil {
				return err
			}
			if attention {
				a.printf("\nA run can go ahead, but look first at what is marked !: a setting may mend it.\n")
			} else {
				a.printf("\nReady. Next: tieout run\n")
			}
			return nil
		}),
	}
	command.Flags().BoolVar(&alerts, "alerts", false, "also send a test alert")
	return command
}

func (a *app) part(name string, err error, summary string) {
	if err != nil {
		summary = "FAILED; the cause is below"
	}
	a.printf("%s: %s\n", name, summary)
}

func (a *app) checkBooks(checkup *jobs.Checkup, zone *time.Location) (attention bool) {
	b := checkup.Books
	if a.part("\nBooks", checkup.BooksErr, reports.Plural(len(b.Rows), "row", "rows")+" in "+b.Name); checkup.BooksErr != nil {
		return false
	}
	var found, absent []string
	for column := range books.Columns {
		switch header, present := b.Headers[column]; {
		case !present:
			absent = append(absent, column.String())
		case header == column.String():
			found = append(found, header)
		default:
			found = append(found, fmt.Sprintf("%s (%q)", column, header))
		}
	}
	list := newColumns("  ", "", "")
	for i, names := range [][]string{found, absent, b.Ignored} {
		if len(names) > 0 {
			list.add([]string{"Columns read", "Not in the books", "Ignored"}[i], strings.Join(names, ", "))
		}
	}
	a.printColumns(list)

	table := newColumns("  ", ">LINE", "ID", "REFERENCE", "PROVIDER ID", "TYPE", "STATUS", ">SOURCE", ">TARGET", ">FEE", "CREATED")
	for _, r := range b.Rows[:min(len(b.Rows), shownRows)] {
		table.add(fmt.Sprint(r.Line), r.ID, r.Reference, r.ProviderID, r.Type.String(), r.Side().Status(), r.Source.String(), r.Target.String(), r.Fee.String(), r.Created.Clock(zone))
	}
	a.printf("\n")
	a.printColumns(table)
	if !b.HasAmounts {
		a.printf("  ! There is no amount column, so only statuses would be compared.\n")
	}
	for _, advice := range b.Advice() {
		a.printf("  ! %s\n", advice)
	}
	if words := slices.Sorted(maps.Keys(b.Unmapped)); len(words) > 0 {
		for i, word := range words {
			words[i] = fmt.Sprintf("%q (%s)", word, reports.Plural(b.Unmapped[word], "row", "rows"))
		}
		a.printf("  ! Status words to map under books.statuses: %s\n", strings.Join(words[:min(len(words), 50)], ", "))
	}
	unreadable := unreadableRows(b)
	if len(unreadable) > 0 {
		a.printf("  ! %s be read:\n", reports.Plural(len(unreadable), "row cannot", "rows cannot"))
	}
	for _, row := range unreadable[:min(len(unreadable), shownRows)] {
		a.printf("      %s\n", row.Problem)
	}
	return len(unreadable) > 0 || !b.HasAmounts || len(b.Advice()) > 0
}

func unreadableRows(b *books.Snapshot) []*ledger.Row {
	return slices.DeleteFunc(slices.Clone(b.Rows), func(r *ledger.Row) bool { return !r.Unreadable() })
}

func (a *app) checkProvider(p jobs.ProviderCheckup, zone *time.Location) (attention bool) {
	payments := reports.Plural(len(p.Sample), "payment", "payments")
	summary := "the key works; sampled " + payments
	if p.Spans != nil {
		summary = fmt.Sprintf("its exports cover %s, with %s", reports.Spans(p.Spans, zone), payments)
	} else if p.Customers > 0 {
		summary = fmt.Sprintf("the key works; %s; sampled %s", reports.Plural(p.Customers, "customer", "customers"), payments)
	}
	if len(p.Sample) == 0 {
		a.part("\n"+p.Name.String(), p.Err, summary)
		return false
	}
	a.part("\n"+p.Name.String(), nil, summary)
	table := newColumns("  ", "ID", "REFERENCE", "TYPE", "STATUS", ">SOURCE", ">TARGET", ">FEE", "RAIL", "CREATED")
	for _, payment := range p.Sample[:min(len(p.Sample), shownRows)] {
		s := payment.Side()
		table.add(payment.ID, payment.Reference, s.Type.String(), s.Status(), s.Source.String(), s.Target.String(), s.Fee.String(), payment.Rail.String(), payment.Created.Clock(zone))
	}
	a.printColumns(table)
	a.printf("  %d of %d payments that should have a row join one, and %d agree with it.\n", p.Joined, p.Expected, p.Agreed)

	notes := p.Advice
	if p.Referenced == 0 && len(p.MetadataKeys) > 0 {
		notes = append(notes, "No payment has a reference under reference_key. Their metadata has: "+strings.Join(p.MetadataKeys[:min(len(p.MetadataKeys), 20)], ", "))
	} else if p.Referenced == 0 {
		notes = append(notes, "No payment has a reference, so only rows with a provider_id can join.")
	}
	for _, payment := range p.Unreadable[:min(len(p.Unreadable), shownRows)] {
		notes = append(notes, fmt.Sprintf("Payment %s cannot be read: %s.", payment.ID, payment.Note))
	}
	for _, note := range notes {
		a.printf("  ! %s\n", note)
	}
	return len(notes) > 0
}

type checkupJSON struct {
	OK         bool           `json:"ok"`
	Problem    string         `json:"problem,omitempty"`
	BooksRows  int            `json:"books_rows"`
	Unreadable int            `json:"unreadable_rows"`
	Unmapped   map[string]int `json:"unmapped_statuses"`
	Sampled    int            `json:"sampled"`
	Joined     int            `json:"joined"`
	Agreed     int            `json:"agreed"`
	Advice     []string       `json:"advice"`
}

func checkupObject(c *jobs.Checkup) checkupJSON {
	object := checkupJSON{OK: c.Err() == nil, BooksRows: len(c.Books.Rows), Unreadable: len(unreadableRows(c.Books)), Unmapped: c.Books.Unmapped, Advice: append([]string{}, c.Books.Advice()...)}
	if !object.OK {
		object.Problem = c.Err().Error()
	}
	for _, p := range c.Providers {
		object.Sampled += len(p.Sample)
		object.Joined += p.Joined
		object.Agreed += p.Agreed
		object.Advice = append(object.Advice, p.Advice...)
	}
	return object
}
