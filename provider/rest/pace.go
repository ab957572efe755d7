package rest

import (
	"context"
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// pace is the one rate limiter that all of a provider's workers share. It starts at the
// ceiling. A refusal stops everyone for the wait and cuts the rate by a fifth; the rate
// then climbs back along a cubic, lingering near where it was refused, as TCP does.
type pace struct {
	limiter *rate.Limiter
	ceiling float64

	mu       sync.Mutex
	peak     float64   // the rate at the last refusal
	answered int       // since then
	cut      time.Time // when that was
	resume   time.Time
}

const (
	cutBy    = 0.2
	recovery = 80 // answers until the rate is back at its peak
)

func newPace(ceiling float64) *pace {
	return &pace{limiter: rate.NewLimiter(rate.Limit(ceiling), 1), ceiling: ceiling}
}

// wait blocks until a request may go, and returns when that was.
func (p *pace) wait(ctx context.Context) (time.Time, error) {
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
		select { // and then queue again, so that the workers do not all start at once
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
	p.peak, p.answered, p.cut = float64(p.limiter.Limit()), 0, now
	p.limiter.SetLimit(rate.Limit(max(floor, p.peak*(1-cutBy))))
}

func (p *pace) accepted() {
	p.mu.Lock()
	defer p.mu.Unlock()
	current := float64(p.limiter.Limit())
	if current >= p.ceiling {
		return
	}
	p.answered++
	cubic := p.peak * (1 + cutBy*math.Pow(float64(p.answered-recovery)/recovery, 3))
	p.limiter.SetLimit(rate.Limit(min(p.ceiling, max(current, cubic))))
}
