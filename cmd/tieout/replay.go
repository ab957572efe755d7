package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"tieout/internal/whole"
	"tieout/jobs"
	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/reports"
)

func (a *app) replay() *cobra.Command {
	var signature ledger.Decision
	var send bool
	var out string
	command := signed(&cobra.Command{
		Use:   "replay [REFERENCE|ID…]",
		Short: "Send the events that the books missed to your own webhook handler",
		Long: `Reads again each payment whose event the books missed, and makes that event in Lumx's envelope.
Your handler then books it, and the next run clears the finding. Without --send it only lists.
It leaves out a payment whose correction is approved or posted, or whose row is past pending.`,
		Example: "  tieout replay\n  tieout replay --send\n  tieout replay order-1042 --out events.jsonl",
		RunE: a.configured(func(ctx context.Context, c *config.Config, keys []string) error {
			if info, err := os.Stat(out); err == nil && info.Mode().IsRegular() && filepath.Ext(out) != ".jsonl" {
				return config.Errorf("%s exists, and is not a .jsonl file. Name another with --out", out)
			}
			bar := newProgress()
			replays, err := jobs.Replay(ctx, c, jobs.Replaying{Keys: keys, Send: send, By: signature.By}, jobs.Options{Progress: bar.show})
			if bar.clear(); err != nil && len(replays) == 0 {
				return err
			}
			replays = slices.DeleteFunc(replays, func(r *jobs.Replayed) bool {
				if r.Skipped != "" {
					notef("%s is left out: %s.", r.Label(), r.Skipped)
				} else if r.Err != nil {
					notef("%s was not delivered: %v.", r.Label(), r.Err)
					err = errors.New("some events were not delivered. Check replay.url and that the handler knows the secret, then replay again")
				}
				return r.Skipped != "" || send && !r.Sent
			})
			if out == "" {
				return errors.Join(a.printReplays(replays, send), err)
			}
			return errors.Join(a.writeEvents(replays, out), err)
		}),
	}, &signature, asAccount)
	command.Flags().BoolVar(&send, "send", false, "sign the events and send them to replay.url")
	command.Flags().StringVar(&out, "out", "", "write them to a JSON Lines `FILE` instead; - is standard output")
	command.MarkFlagsMutuallyExclusive("send", "out")
	return command
}

func (a *app) writeEvents(replays []*jobs.Replayed, path string) (err error) {
	var lines []byte
	for _, r := range replays {
		lines = append(append(lines, r.Event.Body...), '\n')
	}
	if path == "-" {
		_, err = a.out.Write(lines)
	} else if err = whole.Write(path, lines); err == nil {
		notef("Wrote %s to %s.", reports.Plural(len(replays), "event", "events"), path)
	}
	return err
}

func (a *app) printReplays(replays []*jobs.Replayed, sent bool) error {
	type replayJSON struct {
		ledger.About
		Finding ledger.FindingID `json:"finding"`
		Type    string           `json:"event_type"`
		ID      string           `json:"webhook_id"`
		Sent    bool             `json:"sent"`
	}
	if a.json {
		return printJSON(a, replays, func(r *jobs.Replayed) replayJSON { return replayJSON{r.About, r.ID, r.Event.Type, r.Event.ID, r.Sent} })
	}
	table := newColumns("", "PAYMENT", "EVENT", "FINDING", "WEBHOOK ID")
	for _, r := range replays {
		table.add(r.Label(), r.Event.Type, string(r.Kind), r.Event.ID)
	}
	count := reports.Plural(len(replays), "event", "events")
	switch {
	case len(replays) == 0 && sent:
		a.printf("No event was sent.\n")
	case len(replays) == 0:
		a.printf("There is no event to replay.\n")
	case sent:
		a.printColumns(table)
		a.printf("\nSent %s. The next run shows whether the books have caught up.\n", count)
	default:
		a.printColumns(table)
		a.printf("\n%s would be sent. To send: tieout replay --send\n", count)
	}
	return nil
}
