package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"tieout/jobs"
	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/ledger/money"
	"tieout/reports"
)

func (a *app) balances() *cobra.Command {
	type balanceJSON struct {
		ledger.Balance
		At ledger.Instant `json:"read_at"`
	}
	command := &cobra.Command{
		Use:   "balances",
		Short: "Read what the wallets hold now, and keep it for the close",
		Long:  "The provider gives only today's balances. A close uses the reading nearest to its cut-off, so\ntake one as the month turns; tieout schedule does.",
		Args:  cobra.NoArgs,
		RunE: a.configured(func(ctx context.Context, c *config.Config, _ []string) error {
			readings, err := jobs.ReadBalances(ctx, c, jobs.Options{})
			var objects []balanceJSON
			table := newColumns("", "CUSTOMER", ">BALANCE")
			for _, r := range readings {
				for _, currency := range r.Balances.Currencies() {
					objects = append(objects, balanceJSON{ledger.Balance{Holding: ledger.Holding{Customer: r.Customer, Currency: currency}, Amount: r.Balances[currency]}, r.At})
					table.add(r.Customer.String(), money.New(r.Balances[currency], currency).String())
				}
			}
			if a.json {
				return errors.Join(err, printJSON(a, objects, itself))
			}
			a.printColumns(table)
			return err
		}),
	}
	var d ledger.Decision
	command.AddCommand(signed(&cobra.Command{
		Use:   "import FILE",
		Short: "Import movements that were made straight on the blockchain",
		Long: `Reads a CSV or xlsx file with the columns customer_id, date, currency, amount (negative for a
withdrawal) and hash, and booked_on once the books have it. Importing a movement again replaces
it; an amount of 0 takes it back.`,
		Args: cobra.ExactArgs(1),
		RunE: a.configured(func(ctx context.Context, c *config.Config, args []string) error {
			results, err := jobs.OpenResults(ctx, c)
			if err != nil {
				return err
			}
			defer results.Close()
			imported, err := results.ImportOutside(ctx, args[0], d.By, jobs.Options{})
			if err != nil {
				return err
			}
			for _, customer := range imported.Strangers {
				notef("No payment or balance has been seen for customer %s. If that is mistyped, import its movements again with an amount of 0.", customer)
			}
			if a.json {
				return printJSON(a, []*jobs.Imported{imported}, itself)
			}
			a.printf("%s, %s new or changed. The next close counts them.\n", reports.Plural(imported.Movements, "outside movement", "outside movements"), reports.Grouped(imported.Fresh))
			return nil
		}),
	}, &d, asAccount))
	return command
}
