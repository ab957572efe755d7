package rest

import (
	"cmp"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"

	"tieout/internal/retry"
)

// inMemory answers without a network, so that synctest's clock can run.
type inMemory http.HandlerFunc

func (h inMemory) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	time.Sleep(25 * time.Millisecond)
	h(w, r)
	time.Sleep(25 * time.Millisecond)
	return w.Result(), nil
}

func client(ceiling float64, handler inMemory) *Client {
	c := New(Options{BaseURL: "http://127.0.0.1", KeyHeader: "Api-Key", Key: "sk_secret", RequestsPerSecond: ceiling, Retry: retry.Default})
	c.http.Transport = handler
	return c
}

func accept([]byte) error { return nil }

func TestRetries(t *testing.T) {
	for name, c := range map[string]struct {
		code, times int
		retryAfter  string
		requests    int // 0 for any number
		atLeast     time.Duration
		err         string
	}{
		"a passing 503":               {code: 503, times: 3, requests: 4},
		"a lasting 500":               {code: 500, times: 99, requests: 7, err: "HTTP 500 Internal Server Error, after 7 tries"},
		"a 429 does not use up a try": {code: 429, times: 8, requests: 9},
		"Retry-After is honoured":     {code: 429, times: 1, retryAfter: "100", requests: 2, atLeast: 100 * time.Second},
		"Retry-After has a bound":     {code: 429, times: 1, retryAfter: "86400", requests: 1, err: "longer than tieout waits"},
		"a lasting 429":               {code: 429, times: 999, atLeast: 40 * time.Second, err: "longer than tieout waits"},
		"a refused key fails at once": {code: 401, times: 1, requests: 1, err: ErrKeyRefused.Error()},
		"a 404 is an answer":          {code: 404, times: 1, requests: 1, err: "HTTP 404"},
		"a redirect does not leave":   {code: 302, times: 1, requests: 1, err: "does not follow"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				requests, start := 0, time.Now()
				err := client(10, func(w http.ResponseWriter, _ *http.Request) {
					if requests++; requests <= c.times {
						w.Header().Set("Retry-After", c.retryAfter)
						w.Header().Set("Location", "http://127.0.0.1:2/elsewhere")
						w.WriteHeader(c.code)
					}
				}).Get(t.Context(), "/x", nil, accept)
				if (err == nil) != (c.err == "") || err != nil && !strings.Contains(err.Error(), c.err) || requests != cmp.Or(c.requests, requests) || time.Since(start) < c.atLeast {
					t.Errorf("%d requests in %s: %v", requests, time.Since(start), err)
				}
			})
		})
	}
}

func TestTheKeyStaysOutOfErrors(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		err := client(10, func(w http.ResponseWriter, r *http.Request) { _, _ = w.Write([]byte(r.Header.Get("Api-Key"))) }).
			Get(t.Context(), "/x", nil, func(body []byte) error { return retry.Final(errors.New(string(body[:5]))) })
		if err == nil || strings.Contains(err.Error(), "sk_se") {
			t.Error(err)
		}
	})
}

func TestAnOutageIsNotWaitedOutForEveryRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := client(1000, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
		for range 1000 {
			_ = c.Get(t.Context(), "/x", nil, accept)
		}
		if sent, _ := c.Requests(); sent > downAfter*retry.Default.Tries {
			t.Errorf("%d requests", sent)
		}
	})
}

// The clock here is simulated, so this tests the pacing and not the machine.
func TestPaceFindsALimitThatItIsNotTold(t *testing.T) {
	const pages, limit = 608, 10
	bucket := func(burst int) func() func() bool {
		return func() func() bool { return rate.NewLimiter(limit, burst).Allow }
	}
	for name, c := range map[string]struct {
		allow      func() func() bool
		retryAfter string
	}{
		"a bucket":                  {bucket(limit), ""},
		"a bucket with Retry-After": {bucket(limit), "1"},
		"a small bucket":            {bucket(2), ""},
		"a window with Retry-After": {func() func() bool {
			counts := map[int64]int{}
			return func() bool { counts[time.Now().Unix()]++; return counts[time.Now().Unix()] <= limit }
		}, "1"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				allow, start := c.allow(), time.Now()
				var mu sync.Mutex
				api := client(50, func(w http.ResponseWriter, _ *http.Request) {
					mu.Lock()
					defer mu.Unlock()
					if !allow() {
						w.Header().Set("Retry-After", c.retryAfter)
						w.WriteHeader(http.StatusTooManyRequests)
					}
				})
				var workers sync.WaitGroup
				var failed atomic.Int64
				for range 16 {
					workers.Go(func() {
						for range pages / 16 {
							if api.Get(t.Context(), "/x", nil, accept) != nil {
								failed.Add(1)
							}
						}
					})
				}
				workers.Wait()
				sent, refused := api.Requests()
				took := time.Since(start).Seconds()
				t.Logf("%.1f s, %d of %d refused", took, refused, sent)
				if took > 1.15*pages/limit || refused*100 > sent*15 || failed.Load() > 0 {
					t.Errorf("%d failed", failed.Load())
				}
			})
		})
	}
}
