package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"tieout/jobs"
	"tieout/ledger"
)

func (a *app) assign() *cobra.Command {
	d := &ledger.Decision{Act: ledger.Assign}
	command := a.deciding(d, asAccount, &cobra.Command{Use: "assign ID… --to NAME", Short: "Give findings an owner"})
	command.Flags().StringVar(&d.Value, "to", "", "the owner's `NAME`, or \"\" for nobody")
	_ = command.MarkFlagRequired("to") // it is there
	return command
}

func (a *app) note() *cobra.Command {
	d := &ledger.Decision{Act: ledger.Note}
	command := a.deciding(d, asAccount, &cobra.Command{Use: "note ID… --text TEXT", Short: "Add a note to findings"})
	command.Flags().StringVar(&d.Reason, "text", "", "the note")
	command.Args = cobra.MatchAll(command.Args, func(*cobra.Command, []string) error {
		if strings.TrimSpace(d.Reason) == "" {
			return errors.New("--text is needed")
		}
		return nil
	})
	return command
}

func (a *app) accept() *cobra.Command {
	d := &ledger.Decision{Act: ledger.Accept}
	command := a.deciding(d, mustGive, &cobra.Command{
		Use:   "accept ID… --by NAME --reason TEXT",
		Short: "Close findings that you can live with",
		Long: `An accepted finding no longer counts against the verdict, and the workbook lists it with your
reason. It opens again if its facts change. A correction that is proposed for it stays
proposed until you approve or reject it.`,
	})
	command.Flags().Var(textFlag{&d.Until}, "until", "the last day on which it is accepted, as YYYY-MM-DD")
	return command
}

func (a *app) reopen() *cobra.Command {
	return a.deciding(&ledger.Decision{Act: ledger.Reopen}, mayGive, &cobra.Command{Use: "reopen ID… --by NAME", Short: "Take back an acceptance"})
}

func (a *app) link() *cobra.Command {
	d := ledger.Decision{Act: ledger.Link}
	return signed(&cobra.Command{
		Use:   "link PAYMENT ROW --by NAME",
		Short: "Say that a payment and a books row belong together",
		Long:  "Name each by its own id, or by the id of its finding. From the next run on they are compared\nas if the row carried the payment's id.",
		Args:  cobra.ExactArgs(2),
		RunE: a.show(func(ctx context.Context, v view) error {
			return a.printRulings(v.Link(ctx, v.args[0], v.args[1], d, jobs.Options{}))
		}),
	}, &d, mayGive)
}

func (a *app) unlink() *cobra.Command {
	d := ledger.Decision{Act: ledger.Unlink}
	return signed(&cobra.Command{
		Use:   "unlink PAYMENT|ROW --by NAME",
		Short: "Take back a link",
		Args:  cobra.ExactArgs(1),
		RunE: a.show(func(ctx context.Context, v view) error {
			return a.printRulings(v.Unlink(ctx, v.args[0], d, jobs.Options{}))
		}),
	}, &d, mayGive)
}
