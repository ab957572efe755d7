package main

import (
	"context"

	"github.com/spf13/cobra"
)

func (a *app) backup() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy a SQLite store to a file, even during a run",
		Args:  cobra.ExactArgs(1),
		RunE: a.show(func(ctx context.Context, v view) error {
			if err := v.Backup(ctx, v.args[0]); err != nil {
				return err
			}
			if a.json {
				return printJSON(a, v.args, func(path string) map[string]string { return map[string]string{"backup": path} })
			}
			a.printf("Wrote %s.\n", v.args[0])
			return nil
		}),
	}
}
