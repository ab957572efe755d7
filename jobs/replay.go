package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tieout/internal/retry"
	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/ledger/store"
	"tieout/provider/lumx"
	"tieout/provider/webhook"
)

// Replaying says which missed events to replay.
type Replaying struct {
	Keys []string // references, or ids of payments or findings; none for all
	Send bool
	By   string
}

// Replayed is what a replay made of one finding.
type Replayed struct {
	*ledger.Finding
	Event   ledger.Event
	Skipped string // why it is not replayed
	Sent    bool
	Err     error // why it could not be sent
}

// An event can mend only these.
var replayable = []ledger.Kind{ledger.MissingInBooks, ledger.StatusDiffers, ledger.UpdateMissed}

// Replay reads again the payments whose events the books missed, and the books. It makes an
// event for each that the company's handler would still act on and, if told to, sends it.
func Replay(ctx context.Context, c *config.Config, r Replaying, options Options) (replays []*Replayed, err error) {
	var handler *webhook.Handler
	if r.Send {
		if handler, err = c.ReplayHandler(); err != nil {
			return nil, err
		}
	}
	err = deliver(ctx, c, options, func(j *job) error {
		findings, err := j.missed(ctx, r.Keys)
		if err != nil || len(findings) == 0 {
			return err
		}
		var problems []string
		if replays, problems, err = j.replays(ctx, findings, len(r.Keys) > 0); err == nil && r.Send {
			err = j.send(ctx, handler, replays, r.By)
		}
		if err == nil && len(problems) > 0 {
			err = errors.New(strings.Join(problems, " "))
		}
		return err
	})
	return replays, err
}

// missed returns the open findings that an event may mend, in the order in which their payments changed.
func (j *job) missed(ctx context.Context, keys []string) ([]*ledger.Finding, error) {
	results := &Results{store: j.store, config: j.config}
	findings, err := results.Findings(ctx, Filter{Kinds: replayable}, j.Options)
	unmet := map[string]bool{}
	for _, key := range keys {
		unmet[ledger.Key(key)] = true
	}
	findings = slices.DeleteFunc(findings, func(f *ledger.Finding) bool {
		if !slices.ContainsFunc(j.accounts, func(a *account) bool { return a.lumx != nil && a.name.String() == f.Provider }) {
			return true
		}
		named := false
		for _, key := range []string{string(f.ID), strings.ToLower(string(f.ID)), f.Reference, f.ProviderID} {
			if _, asked := unmet[key]; asked {
				named, unmet[key] = true, false
			}
		}
		return len(keys) > 0 && !named
	})
	for key, is := range unmet {
		if is && err == nil {
			err = fmt.Errorf("%q names no open finding that one of Lumx's events could mend. See: tieout replay", key)
		}
	}
	slices.SortFunc(findings, func(a, b *ledger.Finding) int {
		return cmp.Or(cmp.Compare(a.AtProvider.Updated, b.AtProvider.Updated), cmp.Compare(a.ID, b.ID))
	})
	return findings, err
}

// replays judges each finding by both sides as they are now.
func (j *job) replays(ctx context.Context, findings []*ledger.Finding, named bool) (replays []*Replayed, problems []string, err error) {
	var wanted []ledger.About
	for _, f := range findings {
		wanted = append(wanted, f.About)
	}
	c, err := j.read(ctx, func(ctx context.Context, a *account) (*sweep, error) { return j.byID(ctx, a, wanted) })
	if err != nil {
		return nil, nil, err
	}
	approved, err := j.store.Corrections(ctx, ledger.Approved)
	corrected := map[ledger.Subject]*ledger.Correction{}
	for _, correction := range slices.Concat(approved, c.delivered) {
		corrected[ledger.PaymentSubject(ledger.NameOf(correction.Provider), correction.ProviderID)] = correction
	}
	open, findingsErr := j.store.Findings(ctx)
	if err = cmp.Or(err, findingsErr); err != nil {
		return nil, nil, err
	}
	strays := map[string]string{} // the rows that have no payment, by their amounts
	for _, f := range open {
		if f.Kind == ledger.MissingAtProvider && !named {
			strays[f.AtStake.String()] = f.BooksID
		}
	}
	if problems = slices.Clone(j.evidenceProblems); c.short != "" {
		problems = append(problems, c.short)
	}
	for i, s := range j.sweeps {
		result, current := &c.results[i], map[ledger.Subject]*ledger.Finding{}
		for _, f := range result.Findings {
			if slices.Contains(replayable, f.Kind) {
				current[f.Subject] = f
			}
		}
		before := len(replays)
		for _, f := range findings {
			if f.Provider != s.name.String() {
				continue
			}
			r, record := &Replayed{Finding: f}, s.only[f.ProviderID]
			if row := strays[f.AtStake.String()]; row != "" && f.Kind == ledger.MissingInBooks {
				r.Skipped = fmt.Sprintf("row %s has its amount and no payment, and may be its booking; name it to replay it all the same", row)
			}
			if r.Skipped = cmp.Or(obstacle(current[f.Subject], record, corrected[f.Subject], result.Undecided[f.Subject]), r.Skipped); r.Skipped == "" && err == nil {
				r.Event, err = lumx.EventFor(s.name, record)
			}
			replays = append(replays, r)
		}
		if len(replays) > before {
			problems = append(problems, s.problems(&result.Tally)...)
		}
	}
	return replays, problems, err
}

// obstacle says why a payment's event is not replayed, if it is not.
func obstacle(f *ledger.Finding, read *ledger.Record, correction *ledger.Correction, undecided bool) string {
	switch {
	case correction != nil:
		return fmt.Sprintf("its correction %s is %s, so it would be booked twice", correction.ID, correction.Status)
	case undecided || read == nil:
		return "it changed moments ago, or could not be read just now"
	case f == nil:
		return "the books no longer lack its event"
	case f.InBooks != nil && f.InBooks.State != ledger.Pending && f.InBooks.State != ledger.Unknown:
		return fmt.Sprintf("its row is already %s, and a handler ignores events after that", f.InBooks.State)
	case f.AtProvider.State != read.State:
		return "the bank returned it, which no event says"
	}
	return ""
}

// giveUpAfter is how many events in a row may go unanswered before the handler is taken to be down.
const giveUpAfter = 3

func (j *job) send(ctx context.Context, handler *webhook.Handler, replays []*Replayed, by string) error {
	defer handler.Client.CloseIdleConnections()
	failures := 0
	for i, r := range replays {
		j.progress(Progress{Stage: "Sending events", Done: i, Total: len(replays)})
		if r.Skipped != "" {
			continue
		}
		if r.Err = errors.New("not tried: the handler had stopped answering"); failures < giveUpAfter {
			r.Err = handler.Send(ctx, r.Event)
		}
		if r.Sent = r.Err == nil; r.Sent || retry.Status(r.Err)/100 == 4 {
			failures = 0
		} else {
			failures++
		}
		if r.Sent {
			sent := ledger.Decision{At: j.now(), By: by, Act: ledger.Replay, On: string(r.ID), Value: r.Event.Type + " " + r.Event.ID}
			if err := j.store.Record(context.WithoutCancel(ctx), store.Decided{Decisions: []ledger.Decision{sent}}); err != nil {
				return err
			}
		}
	}
	return context.Cause(ctx)
}

// holdReplayed keeps back the corrections whose event was replayed moments ago: the
// company's handler may still be about to book it.
func (j *job) holdReplayed(ctx context.Context, checked *Checked) error {
	replays, err := j.store.Trail(ctx, ledger.Replay)
	lately := map[ledger.FindingID]bool{}
	for _, d := range replays {
		lately[ledger.FindingID(d.On)] = j.now().Sub(d.At) < j.rules.Timing
	}
	checked.Ready = slices.DeleteFunc(checked.Ready, func(c *ledger.Correction) bool {
		if lately[c.Finding] {
			checked.Held = append(checked.Held, c)
			checked.Problems = append(checked.Problems, fmt.Sprintf("The event of %s was replayed moments ago, and may yet be booked.", c.Label()))
		}
		return lately[c.Finding]
	})
	return err
}
