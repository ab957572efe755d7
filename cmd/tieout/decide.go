package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/user"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"tieout/jobs"
	"tieout/ledger"
	"tieout/reports"
)

// need says which of --by and --reason a decision cannot do without.
type need uint8

const (
	mayGive  need = iota // a reason, beside the name
	mustGive             // a reason, beside the name
	nameOnly
	asAccount // the name may be left to that of the account that runs the command
)

// maxTyped is the most characters that a name, a note or a reason may have.
const maxTyped = 2000

// signed gives a command the flags that say who decides, and why.
func signed(command *cobra.Command, d *ledger.Decision, needs need) *cobra.Command {
	usage := "your `NAME`, for the audit trail; it is recorded as given, and is not a login"
	if needs == asAccount {
		usage += " (default this account's)"
	} else if needs != nameOnly {
		command.Flags().StringVar(&d.Reason, "reason", "", "why")
	}
	command.Flags().StringVar(&d.By, "by", "", usage)
	command.PreRunE = func(*cobra.Command, []string) error {
		if d.By, d.Reason = ledger.Key(d.By), ledger.Key(d.Reason); d.By == "" && needs == asAccount {
			d.By = "unknown"
			if account, err := user.Current(); err == nil {
				d.By = account.Username
			}
		}
		switch {
		case d.By == "":
			return errors.New("--by NAME is needed")
		case d.Reason == "" && needs == mustGive:
			return errors.New("--reason is needed")
		case utf8.RuneCountInString(d.By+d.Value+d.Reason) > maxTyped:
			return fmt.Errorf("the name and the text are longer than the limit of %d characters", maxTyped)
		}
		return nil
	}
	return command
}

// deciding makes a command that makes one decision on each id that it is given.
func (a *app) deciding(d *ledger.Decision, needs need, command *cobra.Command) *cobra.Command {
	command.Args = cobra.MinimumNArgs(1)
	command.RunE = a.show(func(ctx context.Context, v view) error { return v.decide(ctx, *d, v.args) })
	return signed(command, d, needs)
}

func (v view) decide(ctx context.Context, d ledger.Decision, ids []string) error {
	return v.printRulings(v.Decide(ctx, d, each(ids, idOf), jobs.Options{}))
}

func idOf(typed string) string { return strings.ToUpper(strings.TrimSpace(typed)) }

var done = map[ledger.Act]string{
	ledger.Assign: "assigned", ledger.Note: "noted", ledger.Accept: "accepted", ledger.Reopen: "reopened", ledger.Link: "linked",
	ledger.Unlink: "unlinked", ledger.Attest: "attested", ledger.Approve: "approved", ledger.Reject: "rejected", ledger.Withdraw: "withdrawn",
	ledger.Send: "sent", ledger.Export: "exported", ledger.Doubt: "outcome unknown", ledger.Post: "posted", ledger.Recall: "not posted",
	ledger.Replay: "event replayed", ledger.WriteBatch: "written", ledger.Lock: "locked", ledger.Unlock: "reopened", ledger.AddOutside: "outside movement",
}

// describe says what a decision did, without saying who made it or on what.
func describe(d ledger.Decision) string {
	text := done[d.Act]
	switch {
	case d.Act == ledger.Assign:
		text += " to " + cmp.Or(d.Value, "nobody")
	case d.Until != 0:
		text += " until " + d.Until.String()
	case d.Act != ledger.Accept && d.Act != ledger.Note && d.Value != "":
		text += " (" + d.Value + ")"
	}
	return strings.TrimSuffix(text+": "+d.Reason, ": ")
}

type rulingJSON struct {
	ID      string     `json:"id"`
	Act     ledger.Act `json:"act"`
	Result  string     `json:"result"`
	Problem string     `json:"problem,omitempty"`
}

// printRulings says what was applied, and fails if anything was refused.
func (a *app) printRulings(rulings []jobs.Ruling, err error) error {
	if err != nil {
		return err
	}
	var objects []rulingJSON
	var refusals []error
	counts, table := map[string]int{}, newColumns("", "", "", "")
	for _, r := range rulings {
		object := rulingJSON{ID: r.On, Act: r.Act, Result: "applied"}
		switch {
		case r.Refusal != nil:
			object.Result, object.Problem = "refused", r.Refusal.Error()
			refusals = append(refusals, fmt.Errorf("cannot %s %s: %w", r.Act, r.On, r.Refusal))
		case r.Already:
			object.Result = "already so"
		default:
			table.add(r.On, r.Label, describe(r.Decision))
		}
		objects = append(objects, object)
		counts[object.Result]++
	}
	if a.json {
		return errors.Join(append(refusals, printJSON(a, objects, itself))...)
	}
	a.printColumns(table)
	a.printf("%s applied, %s already so, %s refused.\n", reports.Grouped(counts["applied"]), reports.Grouped(counts["already so"]), reports.Grouped(counts["refused"]))
	return errors.Join(refusals...)
}
