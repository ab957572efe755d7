package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tieout/internal/whole"
	"tieout/jobs"
	"tieout/ledger"
	"tieout/reports"
	"tieout/reports/export"
)

func (a *app) export() *cobra.Command {
	var signature ledger.Decision
	var format export.Format
	var again int
	var out string
	var accruals ledger.Month
	command := signed(&cobra.Command{
		Use:   "export [ID…] --format FORMAT",
		Short: "Write the approved corrections as a batch for your ledger to import",
		Long: `Reads the provider and the books again, as post does, and records the corrections that still hold
as a numbered batch. No later export has them. Once the ledger has imported the file, say so
with mark-posted.`,
		Example: `  tieout corrections export --format csv --out corrections.csv
  tieout corrections mark-posted --batch 1 --by NAME
  tieout corrections export --batch 1    # the same bytes again`,
		Args: func(_ *cobra.Command, ids []string) error {
			if again == 0 && format == "" || again != 0 && len(ids) > 0 {
				return errors.New("give --format for a new batch, or --batch and no ids for an earlier one")
			}
			return nil
		},
		RunE: a.show(func(ctx context.Context, v view) error {
			if again != 0 {
				b, err := v.Batch(ctx, again, format)
				if err != nil {
					return err
				}
				if slices.ContainsFunc(b.Members, func(c *ledger.Correction) bool { return c.Status == ledger.Posted }) || len(b.Members) < len(b.Corrections) {
					notef("Batch %d has been posted or taken back. Do not import it again.", b.Number)
				}
				return v.writeBatch(b.Batch, out)
			}
			if accruals != 0 {
				b, err := v.ExportAccruals(ctx, accruals, format, signature.By, jobs.Options{})
				if err != nil {
					return err
				}
				if b == nil {
					notef("%s has no accruals beyond any that were exported. See: tieout corrections batches", accruals)
					return nil
				}
				notef("Batch %d has the accruals of %s, and their reversal.", b.Number, accruals)
				return v.writeBatch(b, out)
			}
			bar := newProgress()
			b, checked, err := jobs.Export(ctx, v.config, format, jobs.Delivery{IDs: correctionIDs(v.args), By: signature.By}, jobs.Options{Progress: bar.show})
			if bar.clear(); err != nil {
				return err
			}
			if noteWithdrawn(checked.Withdrawn, "was withdrawn"); b == nil {
				notef("There is nothing approved to export. For earlier batches, see: tieout corrections batches")
				return checked.Err()
			}
			notef("Batch %d has %s. Once it is imported: tieout corrections mark-posted --batch %[1]d --by NAME", b.Number, reports.Plural(len(b.Corrections), "correction", "corrections"))
			return errors.Join(v.writeBatch(b, out), checked.Err())
		}),
	}, &signature, asAccount)
	command.Flags().Var(textFlag{&format}, "format", "csv, hledger, xero, quickbooks or netsuite")
	command.Flags().Var(textFlag{&accruals}, "accruals", "export the accruals of a month's close, as YYYY-MM, in place of corrections")
	command.Flags().IntVar(&again, "batch", 0, "write batch `N` again")
	command.Flags().StringVar(&out, "out", "", "the `FILE` to write (default standard output)")
	return command
}

func (v view) writeBatch(b *ledger.Batch, out string) error {
	paths, err := v.writeFiles(b.Files, out, fmt.Sprintf("tieout-batch-%d.%s", b.Number, export.Format(b.Format).Extension()))
	if err != nil {
		return fmt.Errorf("%w.\nWrite it again with: tieout corrections export --batch %d", err, b.Number)
	}
	if !v.json {
		return nil
	}
	object := batchObject(jobs.Batch{Batch: b})
	object.Files = paths
	return printJSON(v.app, []batchJSON{object}, itself)
}

// writeFiles writes an export to out. Without that it goes to standard output or, if it has
// several files or the output is JSON, to the reports folder under its usual name.
func (v view) writeFiles(files [][]byte, out, usual string) (paths []string, err error) {
	if out == "" && len(files) == 1 && !v.json {
		_, err := v.out.Write(files[0])
		return nil, err
	}
	out = cmp.Or(out, filepath.Join(v.config.Path(v.config.Reports), usual))
	for i, file := range files {
		path, extension := out, filepath.Ext(out)
		if len(files) > 1 {
			path = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(out, extension), i+1, extension)
		}
		if held, err := os.ReadFile(path); err == nil && len(held) > 0 && !bytes.Equal(held, file) {
			return nil, fmt.Errorf("%s exists, and holds something else. Name another file with --out", path)
		}
		if err := whole.Write(path, file); err != nil {
			return nil, err
		}
		notef("Wrote %s.", path)
		paths = append(paths, path)
	}
	return paths, nil
}

type batchJSON struct {
	Batch       int                   `json:"batch"`
	At          ledger.Instant        `json:"exported_at"`
	Format      string                `json:"format"`
	Corrections []ledger.CorrectionID `json:"corrections"`
	Posted      int                   `json:"posted"`
	Sum         string                `json:"sha256"`
	Files       []string              `json:"files,omitempty"`
}

func batchObject(b jobs.Batch) batchJSON {
	object := batchJSON{Batch: b.Number, At: b.At, Format: b.Format, Corrections: b.Corrections, Sum: b.Sum()}
	for _, c := range b.Members {
		if c.Status == ledger.Posted {
			object.Posted++
		}
	}
	return object
}

func (a *app) batches() *cobra.Command {
	return &cobra.Command{
		Use:   "batches",
		Short: "List the batches that were exported",
		Args:  cobra.NoArgs,
		RunE: a.show(func(ctx context.Context, v view) error {
			batches, err := v.Batches(ctx)
			if err != nil || a.json {
				return cmp.Or(err, printJSON(a, batches, batchObject))
			}
			table := newColumns("", ">BATCH", "EXPORTED", "FORMAT", ">CORRECTIONS", ">POSTED", ">TAKEN BACK")
			for _, b := range batches {
				table.add(fmt.Sprint(b.Number), b.At.Clock(v.zone), b.Format, reports.Grouped(len(b.Corrections)),
					reports.Grouped(batchObject(b).Posted), reports.Grouped(len(b.Corrections)-len(b.Members)))
			}
			a.printColumns(table)
			return nil
		}),
	}
}
