package jobs

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/ledger/posting"
	"tieout/ledger/store"
)

// Delivery says which approved corrections to deliver.
type Delivery struct {
	IDs    []ledger.CorrectionID // none for all
	By     string
	DryRun bool
}

// Posting is what a post did.
type Posting struct {
	Checked
	Posted  []*ledger.Correction
	Unknown []*ledger.Correction // a person must find out whether these arrived
}

// Post delivers the approved corrections that still hold, each at most once. A correction
// is marked as sent before it goes, so whatever cuts a post off, the next one knows what
// to ask the ledger about. With an error, the Posting says what was done before it.
func Post(ctx context.Context, c *config.Config, d Delivery, options Options) (*Posting, error) {
	p := &poster{Delivery: d}
	if some, err := d.anything(ctx, c, ledger.Sending, ledger.InDoubt); err != nil || !some {
		return &p.Posting, err
	}
	var err error
	if !d.DryRun {
		if p.ledger, err = c.OpenLedger(ctx); err != nil {
			return &p.Posting, err
		}
		defer p.ledger.Close()
	}
	return &p.Posting, deliver(ctx, c, options, func(j *job) error {
		p.job = j
		return p.post(ctx)
	})
}

// anything reports whether there is work, so that an idle command needs no key and no network.
func (d Delivery) anything(ctx context.Context, c *config.Config, also ...ledger.CorrectionStatus) (bool, error) {
	s, err := openStore(ctx, c)
	if err != nil {
		return false, err
	}
	defer s.Close()
	corrections, err := s.Corrections(ctx, append(also, ledger.Approved)...)
	return len(corrections)+len(d.IDs) > 0, err
}

// deliver waits for any run or other delivery to end, and keeps decisions out while it works.
func deliver(ctx context.Context, c *config.Config, options Options, work func(*job) error) error {
	options.progress(Progress{Stage: "Waiting for the store"})
	j, err := begin(ctx, c, options, true)
	if err != nil {
		return err
	}
	defer j.end()
	release, err := j.store.LockTrail(ctx)
	if err != nil {
		return err
	}
	defer release()
	return work(j)
}

type poster struct {
	*job
	Delivery
	Posting
	ledger posting.Ledger
}

func (p *poster) post(ctx context.Context) (err error) {
	if p.Unknown, err = p.store.Corrections(ctx, ledger.InDoubt); err != nil {
		return err
	}
	if !p.DryRun {
		if err := p.settle(ctx); err != nil {
			return err
		}
	}
	corrections, err := approved(ctx, p.store, p.IDs)
	if err != nil || len(corrections)+len(p.Posted) == 0 {
		return err
	}
	checked, err := p.recheck(ctx, corrections, p.DryRun)
	if err != nil {
		return err
	}
	if p.Checked = *checked; p.DryRun || len(p.Ready) == 0 {
		return nil
	}

	for chunk := range slices.Chunk(p.Ready, p.ledger.AtOnce()) {
		if err = p.send(ctx, chunk); err != nil {
			break
		}
	}
	return errors.Join(err, p.lookAgain(context.WithoutCancel(ctx)))
}

// settle finds out what became of the corrections that an earlier post was cut off from.
func (p *poster) settle(ctx context.Context) error {
	sending, err := p.store.Corrections(ctx, ledger.Sending)
	for chunk := range slices.Chunk(sending, p.ledger.AtOnce()) {
		var decided store.Decided
		for _, c := range chunk {
			answer := fmt.Errorf("it was sent to another place than is now configured; %w", posting.ErrUnknown)
			if c.Via == p.ledger.Name() {
				answer = p.ledger.Settle(ctx, c, p.now())
			}
			if !p.conclude(&decided, c, answer) {
				err = stillSending(c, answer)
				break
			}
		}
		if err = errors.Join(err, p.store.Record(context.WithoutCancel(ctx), decided)); err != nil {
			break
		}
	}
	return err
}

// send marks corrections as sent, posts them in order until one fails, and records the answers.
func (p *poster) send(ctx context.Context, chunk []*ledger.Correction) (failure error) {
	var sending, answered store.Decided
	for _, c := range chunk {
		sending.Carry(p.decision(ledger.Send, nil), c)
	}
	if err := p.store.Record(ctx, sending); err != nil {
		return err
	}
	for _, c := range chunk {
		answer := fmt.Errorf("posting stopped before it; %w", posting.ErrAbsent)
		if failure == nil {
			answer = p.ledger.Post(ctx, c)
			p.progress(Progress{Stage: "Posting", Done: len(p.Posted), Total: len(p.Ready)})
		}
		switch known := p.conclude(&answered, c, answer); {
		case !known:
			failure = stillSending(c, answer)
		case failure == nil && c.Status == ledger.Approved:
			failure = fmt.Errorf("posting stopped at %s: %w.\nMend the cause and post again, or reject that correction", c.ID, answer)
		}
	}
	return errors.Join(failure, p.store.Record(context.WithoutCancel(ctx), answered))
}

func stillSending(c *ledger.Correction, answer error) error {
	return fmt.Errorf("%s may or may not have arrived: %w.\nPost again soon to find out; it cannot be posted twice. Or look in the ledger, and use mark-posted or mark-unposted", c.ID, answer)
}

// conclude acts on the ledger's answer about a correction, and reports whether there was one.
func (p *poster) conclude(d *store.Decided, c *ledger.Correction, answer error) (known bool) {
	switch {
	case answer == nil:
		d.Carry(p.decision(ledger.Post, nil), c)
		p.Posted = append(p.Posted, c)
	case errors.Is(answer, posting.ErrAbsent):
		d.Carry(p.decision(ledger.Recall, answer), c)
	case errors.Is(answer, posting.ErrUnknown):
		d.Carry(p.decision(ledger.Doubt, answer), c)
		p.Unknown = append(p.Unknown, c)
	default:
		return false
	}
	return true
}

func (p *poster) decision(act ledger.Act, why error) ledger.Decision {
	d := ledger.Decision{At: p.now(), By: p.By, Act: act, Value: p.ledger.Name()}
	if why != nil {
		d.Reason = why.Error()
	}
	return d
}

// lookAgain reads the books straight after posting, to learn whether they show what was posted.
func (p *poster) lookAgain(ctx context.Context) error {
	for _, s := range p.sweeps {
		s.only = map[string]*ledger.Record{} // the provider has just been read
	}
	c, err := p.compare(ctx)
	if err != nil {
		return fmt.Errorf("after posting: %w", err)
	}
	return p.store.SaveShowings(ctx, c.showings)
}
