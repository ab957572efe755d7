package rest

import (
	"context"
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// pace is the one rate limiter that all of a provider's workers share. It starts at the
// ceiling. A refusal stops everyone for the wait and cuts the rate; the rate
// then climbs back along a cubic, lingering near where it was refused, as TCP does.
type pace struct {
	limiter *rate.Limiter
	ceiling float64
	turn    chan struct{}

	mu       sync.Mutex
	peak     float64   // the rate at the last refusal
	answered int       // since then
	cut      time.Time // when that was
	resume   time.Time
	recent   []time.Time // of the answers in the last second
}

const (
	cutBy    = 0.15
	recovery = 120 // answers until the rate is back at its peak
)

// newPace allows a burst only at rates so high that a sleep would overshoot the gap.
func newPace(ceiling float64) *pace {
	return &pace{limiter: rate.NewLimiter(rate.Limit(ceiling), 1+int(min(ceiling, 1e6)/200)), ceiling: ceiling, turn: make(chan struct{}, 1)}
}

// wait blocks until a request may go, and returns when that was. Workers take turns, so
// that none holds a slot that was reserved at a rate since refused.
func (p *pace) wait(ctx context.Context) (time.Time, error) {
	p.turn <- struct{}{}
	defer func() { <-p.turn }()
	for {
		if err := p.limiter.Wait(ctx); err != nil {
			return time.Time{}, err
		}
		p.mu.Lock()
		pause := time.Until(p.resume)
		p.mu.Unlock()
		if pause <= 0 {
			return time.Now(), nil
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return time.Time{}, ctx.Err()
		}
	}
}

// refused slows everyone down, once for all the requests that were under way together.
func (p *pace) refused(sent time.Time, wait time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if until := now.Add(wait); until.After(p.resume) {
		p.resume = until
	}
	if sent.Before(p.cut) {
		return
	}
	// A provider that refuses some requests at any rate must not bring the sweep to a
	// crawl. Below the floor, the pauses alone keep the pace.
	floor := min(p.ceiling, max(2, p.ceiling/10))
	// What got through in the last second hints at the limit, and saves many small cuts.
	current := float64(p.limiter.Limit())
	p.peak, p.answered, p.cut = min(current, max(current/2, float64(p.lastSecond(now)))), 0, now
	p.limiter.SetLimit(rate.Limit(max(floor, p.peak*(1-cutBy))))
}

func (p *pace) accepted() {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	p.recent = append(p.recent, now)
	p.lastSecond(now)
	current := float64(p.limiter.Limit())
	if current >= p.ceiling {
		return
	}
	p.answered++
	cubic := p.peak * (1 + cutBy*math.Pow(float64(p.answered-recovery)/recovery, 3))
	p.limiter.SetLimit(rate.Limit(min(p.ceiling, max(current, cubic))))
}

// lastSecond forgets older answers, and counts the rest.
func (p *pace) lastSecond(now time.Time) int {
	for len(p.recent) > 0 && now.Sub(p.recent[0]) > time.Second {
		p.recent = p.recent[1:]
	}
	return len(p.recent)
}
