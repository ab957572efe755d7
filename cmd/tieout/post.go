package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"tieout/jobs"
	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/reports"
)

func (a *app) post() *cobra.Command {
	var signature ledger.Decision
	var dryRun bool
	command := signed(&cobra.Command{
		Use:   "post [ID…]",
		Short: "Post the approved corrections to your ledger, each once",
		Long: `Reads the provider and the books again, withdraws any correction whose facts have changed, and
posts the rest to where corrections.post says. Whatever cuts it off, run it again: no
correction is posted twice.`,
		RunE: a.configured(func(ctx context.Context, c *config.Config, ids []string) error {
			bar := newProgress()
			p, err := jobs.Post(ctx, c, jobs.Delivery{IDs: correctionIDs(ids), By: signature.By, DryRun: dryRun}, jobs.Options{Progress: bar.show})
			bar.clear()
			return errors.Join(err, a.printPosting(p, dryRun), p.Err(), unknownErr(p.Unknown))
		}),
	}, &signature, asAccount)
	command.Flags().BoolVar(&dryRun, "dry-run", false, "check both sides and show what would be posted")
	return command
}

func correctionIDs(typed []string) []ledger.CorrectionID {
	return each(typed, func(id string) ledger.CorrectionID { return ledger.CorrectionID(idOf(id)) })
}

func (a *app) printPosting(p *jobs.Posting, dryRun bool) error {
	shown, outcome, fate := p.Posted, "posted", "was withdrawn"
	if dryRun {
		shown, outcome, fate = p.Ready, "would be posted", "would be withdrawn"
	}
	noteWithdrawn(p.Withdrawn, fate)
	if a.json {
		return printJSON(a, shown, (*ledger.Correction).JSON)
	}
	for _, c := range shown {
		if dryRun {
			a.printCorrections([]*ledger.Correction{c})
		} else {
			a.printf("%s  %s  %s\n", c.ID, c.Date, c.Memo)
		}
	}
	a.printf("%s %s.\n", reports.Plural(len(shown), "correction", "corrections"), outcome)
	return nil
}

func noteWithdrawn(withdrawn []*ledger.Correction, fate string) {
	for _, c := range withdrawn {
		notef("%s (%s) %s: its facts have changed since it was approved. The next run proposes what is needed now.", c.ID, c.Label(), fate)
	}
}

func unknownErr(unknown []*ledger.Correction) error {
	if len(unknown) == 0 {
		return nil
	}
	return fmt.Errorf("nobody knows whether the ledger has %.20s, and tieout will not send it again; tieout explain ID says why.\n"+
		"Look in the ledger, then say: tieout corrections mark-posted ID, or mark-unposted ID", ledger.IDs(unknown))
}

// mark makes the command by which a person says that corrections did, or did not, reach the ledger.
func (a *app) mark(act ledger.Act) *cobra.Command {
	d := ledger.Decision{Act: act}
	var batch int
	command := &cobra.Command{
		Use:   "mark-posted ID…|--batch N --by NAME",
		Short: "Say that the ledger has corrections that were exported, typed in, or left unknown",
		Args: func(_ *cobra.Command, ids []string) error {
			if (batch != 0) == (len(ids) > 0) {
				return errors.New("name the corrections, or give --batch")
			}
			return nil
		},
		RunE: a.show(func(ctx context.Context, v view) error {
			if batch != 0 {
				b, err := v.Batch(ctx, batch, "")
				if err != nil {
					return err
				}
				if len(b.Members) < len(b.Corrections) {
					return fmt.Errorf("corrections in batch %d were taken back, and may have gone again since. Name the others by id; see: tieout trail", batch)
				}
				v.args = each(b.Members, func(c *ledger.Correction) string { return string(c.ID) })
			}
			return v.decide(ctx, d, v.args)
		}),
	}
	if act == ledger.Recall {
		command.Use, command.Short = "mark-unposted ID…|--batch N --by NAME", "Say that corrections never reached the ledger, so that they can go again"
	}
	command.Flags().IntVar(&batch, "batch", 0, "all the corrections in batch `N`")
	return signed(command, &d, mayGive)
}
