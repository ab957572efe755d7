package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"tieout/jobs/config"
)

const postgresBooks = "postgres"

func (a *app) init() *cobra.Command {
	var s config.Starter
	questions := []struct {
		flag, question, usual string
		answer                *string
	}{
		{"timezone", "The time zone of the books", "America/Sao_Paulo", &s.Timezone},
		{"base-url", "Lumx's address (its sandbox is https://api-sandbox.lumx.io)", "https://api.lumx.io", &s.BaseURL},
		{"reference-key", "The key of your own reference in a transaction's metadata", "reference", &s.ReferenceKey},
		{"books", "The books: a CSV or xlsx file, or the word " + postgresBooks, "books.csv", &s.BooksFile},
		{"payouts-booked", "When a payout leaves the wallet in the books: at_request or when_sent", "", &s.PayoutsBooked},
		{"since", "The first day to reconcile, as YYYY-MM-DD; none for all history", "", &s.Since},
		{"closed-through", "The books' last closed day, as YYYY-MM-DD", "", &s.ClosedThrough},
	}
	command := &cobra.Command{
		Use:     "init",
		Short:   "Write a configuration",
		Long:    "Writes a first configuration. On a terminal it asks whatever the flags have not said.\nIt never overwrites a file.",
		Example: "  tieout init\n  tieout init --books postgres --since 2026-10-01 --closed-through 2026-11-30",
		Args:    cobra.NoArgs,
	}
	for _, q := range questions {
		command.Flags().StringVar(q.answer, q.flag, q.usual, strings.ToLower(q.question[:1])+q.question[1:])
	}
	command.RunE = a.do(func(ctx context.Context, _ []string) error {
		if err := cmp.Or(config.CheckVacant(a.configPath), s.Check()); err != nil {
			return err
		}
		if term.IsTerminal(int(os.Stdin.Fd())) {
			defer context.AfterFunc(ctx, func() { os.Exit(int(exitFailed)) })() // nothing is written yet
			in := bufio.NewScanner(os.Stdin)
			for _, q := range questions {
				if !command.Flags().Changed(q.flag) {
					ask(in, q.question, q.answer, s.Check)
				}
			}
		}
		if s.BooksFile == postgresBooks {
			s.BooksFile = ""
		}
		if err := s.Write(a.configPath); err != nil {
			return err
		}
		return a.printNextSteps(s)
	})
	return command
}

// ask asks until the answer passes the check. An empty line keeps the answer that there is.
func ask(in *bufio.Scanner, question string, answer *string, check func() error) {
	usual := *answer
	for {
		fmt.Fprintf(os.Stderr, "%s [%s]: ", question, cmp.Or(usual, "none"))
		in.Scan()
		if *answer = strings.TrimSpace(in.Text()); *answer == "" || *answer == "none" {
			*answer = usual
		}
		err := check()
		if err == nil {
			return
		}
		notef("%s", sentence(err))
	}
}

func (a *app) printNextSteps(s config.Starter) error {
	if a.json {
		return printJSON(a, []string{a.configPath}, func(path string) map[string]string { return map[string]string{"config": path} })
	}
	a.printf("Wrote %s. Next:\n  1. export LUMX_API_KEY=…\n", a.configPath)
	if s.BooksFile == "" {
		a.printf("  2. export BOOKS_DSN=postgres://…, and fit books.query to your tables\n")
	} else {
		a.printf("  2. put the books in %s, one row for each payment\n", s.BooksFile)
	}
	a.printf("  3. tieout check\n  4. tieout run\n")
	if s.Since == "" || s.ClosedThrough == "" {
		a.printf("Set since if the books begin later than the account, and closed_through if a period is closed.\n")
	}
	return nil
}
