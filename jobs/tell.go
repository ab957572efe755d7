package jobs

import (
	"context"
	"errors"
	"fmt"
	"time"

	"tieout/jobs/alert"
	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/ledger/store"
	"tieout/reports"
)

// told is what a channel was last told. It moves on only when a message has gone, so what
// could not be sent is still news at the next run.
type told struct {
	Findings map[ledger.FindingID]heard `json:"findings"`
	Trouble  ledger.Verdict             `json:"trouble,omitempty"` // incomplete or failed
	Cause    string                     `json:"cause,omitempty"`   // of a failure
	Unsent   string                     `json:"unsent,omitempty"`  // trouble that could not be told
	At       ledger.Instant             `json:"at"`
}

// heard is a finding as it was told. If either changes, it is news again.
type heard struct {
	FirstSeen ledger.Instant  `json:"first_seen"`
	Severity  ledger.Severity `json:"severity"`
}

// sameNight is how long after a message the same trouble is not said again.
const sameNight = 12 * time.Hour

// tell sends each channel what is news to it. results and report may be nil, after a failure.
func tell(ctx context.Context, c *config.Config, results *Results, report *reports.Nightly, failure error, now ledger.Instant) error {
	channels, err := c.Channels()
	errs := []error{err}
	for _, channel := range channels {
		var before told
		name := "told by " + channel.Name()
		if results != nil {
			errs = append(errs, store.Recall(ctx, results.store, name, &before))
		}
		message, after, due := compose(c.Alerts, before, report, failure, now)
		if due || before.Unsent != "" {
			unsent := fmt.Sprintf("\nAn alert of %s could not be sent. It said:\n%s\n%.1000s", now.Clock(c.Timezone.Location), message.Subject, message.Body)
			message.Body += before.Unsent
			went, err := send(ctx, channel, message)
			if errs, after.At = append(errs, err), now; !went {
				if after.Trouble != "" {
					before.Unsent = unsent
				}
				after = before
			}
		}
		if results != nil {
			errs = append(errs, store.Remember(ctx, results.store, name, after))
		}
	}
	return errors.Join(errs...)
}

func compose(wanted config.Alerts, before told, report *reports.Nightly, failure error, now ledger.Instant) (m alert.Message, after told, due bool) {
	after, lately := told{Findings: before.Findings, Trouble: ledger.Aborted, At: before.At}, now.Sub(before.At) < sameNight
	if failure != nil {
		m = alert.Message{Subject: "tieout: the run failed", Body: fmt.Sprintf("Nothing was reconciled.\n\n%.2000s\n", failure)}
		after.Cause = ledger.Digest(m.Body)
		return m, after, after.Cause != before.Cause || !lately
	}

	var news []*ledger.Finding
	after.Findings, after.Trouble = map[ledger.FindingID]heard{}, ""
	for _, f := range report.Changes.Open {
		if f.Severity < wanted.Severity.Value {
			continue
		}
		if after.Findings[f.ID] = (heard{f.FirstSeen, f.Severity}); f.New || before.Findings[f.ID].FirstSeen != f.FirstSeen || before.Findings[f.ID].Severity < f.Severity {
			news = append(news, f)
		}
	}
	m.Subject, m.Body = report.Alert(news)
	if m.Attachment = report.Run.Workbook; report.Run.Verdict == ledger.Incomplete {
		after.Trouble = ledger.Incomplete
	} else if before.Trouble != "" {
		m.Body = "Everything could be read again.\n" + m.Body
	}
	return m, after, len(news) > 0 || after.Trouble != before.Trouble || !lately && after.Trouble != "" ||
		wanted.EveryMorning && now.Day(report.Zone) != before.At.Day(report.Zone)
}

// send reports whether a message reached anyone, and why it did not reach all.
func send(ctx context.Context, channel alert.Channel, m alert.Message) (went bool, err error) {
	if err := channel.Send(ctx, m); err != nil {
		return errors.Is(err, alert.ErrPartly), fmt.Errorf("%s: %w", channel.Name(), err)
	}
	return true, nil
}

// announce sends a message on every channel.
func announce(ctx context.Context, c *config.Config, m alert.Message) (sent []string, err error) {
	channels, err := c.Channels()
	for _, channel := range channels {
		went, sendErr := send(ctx, channel, m)
		if err = errors.Join(err, sendErr); went {
			sent = append(sent, channel.Name())
		}
	}
	return sent, err
}

// TryAlerts sends a test on every channel, and returns those on which it went.
func TryAlerts(ctx context.Context, c *config.Config) ([]string, error) {
	sent, err := announce(ctx, c, alert.Message{Subject: "tieout: a test", Body: "Alerts reach you. Nothing is wrong.\n"})
	if len(sent) == 0 && err == nil {
		err = config.Errorf("there is nowhere to send alerts. Set alerts.mail or alerts.webhook")
	}
	return sent, err
}
