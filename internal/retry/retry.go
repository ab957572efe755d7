// Package retry sends an HTTP request until it gets an answer worth having, or has
// tried for long enough.
package retry

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// MaxBody is the most bytes that a response may have.
const MaxBody = 32 << 20

// Policy bounds the trying.
type Policy struct {
	Tries int           // for errors; being told to slow down does not use one up
	First time.Duration // the first wait, which then doubles, with jitter
	// Patience is the longest that one request may spend being told to slow down.
	// A server that says for how long, in Retry-After, is given five times that.
	Patience time.Duration
}

// Default gives up on errors after about 15 seconds of waiting.
var Default = Policy{Tries: 7, First: 250 * time.Millisecond, Patience: 70 * time.Second}

// StatusError is an answer other than 2xx.
type StatusError struct {
	Code       int
	Body       []byte
	RetryAfter time.Duration // 0 where the server gave none
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("HTTP %d %s", e.Code, http.StatusText(e.Code))
}

// Status returns the HTTP status behind an error, or 0.
func Status(err error) int {
	if answer, is := errors.AsType[*StatusError](err); is {
		return answer.Code
	}
	return 0
}

// Final marks an error that trying again would not mend.
func Final(err error) error { return backoff.Permanent(err) }

// Busy marks an error that, like a 429, only says to come back later.
func Busy(err error) error { return busyError{err} }

type busyError struct{ error }

func (e busyError) Unwrap() error { return e.error }

// Do calls try until it succeeds. It tries again after a 429, a 5xx, a timeout, a dropped
// connection, and any other error that is not Final. Each wait is first told to waiting.
func (p Policy) Do(ctx context.Context, try func() error, waiting func(error, time.Duration)) error {
	waits := &schedule{ExponentialBackOff: backoff.ExponentialBackOff{
		InitialInterval: p.First, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: 64 * p.First,
	}, policy: p, started: time.Now()}
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		waits.last = try()
		return struct{}{}, waits.last
	}, backoff.WithBackOff(waits), backoff.WithMaxElapsedTime(0), backoff.WithNotify(waiting))
	return err
}

// schedule is exponential backoff that knows what the last answer was.
type schedule struct {
	backoff.ExponentialBackOff
	policy   Policy
	started  time.Time
	failures int
	last     error
}

func (s *schedule) NextBackOff() time.Duration {
	wait, patience := s.ExponentialBackOff.NextBackOff(), s.policy.Patience
	if answer, is := errors.AsType[*StatusError](s.last); is && answer.RetryAfter > 0 {
		wait, patience = max(wait, answer.RetryAfter), 5*patience
	}
	_, busy := errors.AsType[busyError](s.last)
	switch code := Status(s.last); {
	case busy, code == http.StatusTooManyRequests:
		if time.Since(s.started)+wait > patience {
			return backoff.Stop
		}
	case code == 0, code == http.StatusRequestTimeout, code >= 500:
		if s.failures++; s.failures >= s.policy.Tries || wait > patience {
			return backoff.Stop
		}
	default:
		return backoff.Stop
	}
	return wait
}

// Send makes one request and returns the whole body of a 2xx answer.
func Send(client *http.Client, request *http.Request) ([]byte, error) {
	response, err := client.Do(request)
	if wrapped, is := errors.AsType[*url.Error](err); is {
		err = wrapped.Err // without the URL, which may hold a secret
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return nil, Final(fmt.Errorf("%w. If a private authority signed it, set network.ca_file", err))
	}
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()

	body, err := readBody(response.Body, response.ContentLength)
	switch {
	case response.StatusCode/100 != 2:
		return nil, &StatusError{response.StatusCode, body, retryAfter(response.Header.Get("Retry-After"))}
	case len(body) > MaxBody:
		return nil, Final(fmt.Errorf("the response is larger than the limit of %d MB", MaxBody>>20))
	case err != nil:
		return nil, fmt.Errorf("the response was cut short: %w", err)
	}
	return body, nil
}

// usualBody is ten times a full page of payments. Longer bodies are read one at a time:
// MaxBody for every worker at once would be a gigabyte.
const usualBody = 1 << 20

var longBody sync.Mutex

// readBody reads up to one byte more than MaxBody.
func readBody(r io.Reader, expected int64) ([]byte, error) {
	body := bytes.NewBuffer(make([]byte, 0, min(expected, usualBody)+bytes.MinRead))
	if _, err := body.ReadFrom(io.LimitReader(r, usualBody)); err != nil || body.Len() < usualBody {
		return body.Bytes(), err
	}
	longBody.Lock() // its holder's timeout bounds the wait
	defer longBody.Unlock()
	return io.ReadAll(io.LimitReader(io.MultiReader(body, r), MaxBody+1))
}

// retryAfter reads seconds or a date.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, 1e6) * float64(time.Second))
	}
	if at, err := http.ParseTime(header); err == nil {
		return max(0, time.Until(at))
	}
	return 0
}

// Network is the way out of a firewalled network. The zero Network takes the environment's
// proxy and the system's certificate authorities.
type Network struct {
	Proxy func(*url.URL) (*url.URL, error)
	TLS   *tls.Config
}

// NewClient returns a client for one service. It follows a redirect only within the
// same scheme, host and port, so that a key goes nowhere else.
func (n Network) NewClient(timeout time.Duration, connections int) *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost, transport.MaxIdleConns = connections, connections
	if transport.TLSClientConfig = n.TLS.Clone(); n.Proxy != nil {
		transport.Proxy = func(r *http.Request) (*url.URL, error) { return n.Proxy(r.URL) }
	}
	return &http.Client{Transport: transport, Timeout: timeout, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if first := via[0]; next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host || next.Method != first.Method || len(via) > 5 {
			return Final(fmt.Errorf("the server redirects to %s://%s, and tieout does not follow", next.URL.Scheme, next.URL.Host))
		}
		return nil
	}}
}
