// Package rest reads a provider's HTTP API: one rate limit for all workers, retries,
// and paging that knows when it has not reached the end. Every request is a GET.
package rest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tieout/internal/retry"
)

// Options say where an API is and how hard it may be asked.
type Options struct {
	BaseURL           string
	KeyHeader         string // empty for a bearer token
	KeyPrefix         string // with its space
	Key               string
	KeyName           string // where it is kept, for an error
	RequestsPerSecond float64
	Concurrency       int
	Timeout           time.Duration
	Retry             retry.Policy
	Network           retry.Network
}

// ErrKeyRefused is a 401: no other request would fare better.
var ErrKeyRefused = errors.New("the provider refused the API key")

// downAfter is how many requests in a row may run out of tries before the provider is
// taken to be down. Without it, an outage would cost every customer its full backoff.
const downAfter = 32

var errDown = errors.New("not tried: the provider had stopped answering")

// Client is safe for many goroutines.
type Client struct {
	options  Options
	http     *http.Client
	pace     *pace
	requests atomic.Int64
	refusals atomic.Int64
	failures atomic.Int64 // in a row

	spellings sync.Map // of the ids that the provider does not write as they are compared
}

// New returns a client.
func New(options Options) *Client {
	if options.KeyHeader == "" {
		options.KeyHeader, options.KeyPrefix = "Authorization", cmp.Or(options.KeyPrefix, "Bearer ")
	}
	return &Client{options: options, http: options.Network.NewClient(options.Timeout, options.Concurrency), pace: newPace(options.RequestsPerSecond)}
}

// Requests returns how many requests were sent, and how many of them got a 429.
func (c *Client) Requests() (sent, refused int) {
	return int(c.requests.Load()), int(c.refusals.Load())
}

// Close drops the idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Get fetches a path and gives the body to decode. An error from decode is tried again
// unless it is retry.Final: a 200 can carry a proxy's page, or half a body.
func (c *Client) Get(ctx context.Context, path string, query url.Values, decode func(body []byte) error) error {
	if c.failures.Load() >= downAfter {
		return errDown
	}
	target := strings.TrimSuffix(c.options.BaseURL, "/") + path
	if len(query) > 0 {
		target += "?" + query.Encode()
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target, nil)
	if err != nil {
		return err
	}
	request.Header.Set(c.options.KeyHeader, c.options.KeyPrefix+c.options.Key)
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "tieout")

	var sent time.Time
	tries := 0
	err = c.options.Retry.Do(ctx, func() error {
		if sent, err = c.pace.wait(ctx); err != nil {
			return err
		}
		tries++
		c.requests.Add(1)
		body, err := retry.Send(c.http, request)
		if retry.Status(err) == http.StatusTooManyRequests {
			c.refusals.Add(1)
		}
		if err != nil {
			return err
		}
		c.pace.accepted()
		if err = decode(body); err != nil { // its error may quote the body, and so part of an echoed key
			err = cmp.Or(decode(bytes.ReplaceAll(body, []byte(c.options.Key), []byte(c.struck()))), err)
		}
		return err
	}, func(err error, wait time.Duration) {
		if retry.Status(err) == http.StatusTooManyRequests {
			c.pace.refused(sent, wait)
		}
	})
	return c.conclude(path, tries, err)
}

// conclude words a request's error. The body of a refusal is left out, and the key is
// struck from the rest, because servers and proxies echo what they are sent.
func (c *Client) conclude(path string, tries int, err error) error {
	code := retry.Status(err)
	switch {
	case err == nil:
		c.failures.Store(0)
		return nil
	case code == http.StatusUnauthorized:
		return c.Refused(err)
	case code == http.StatusTooManyRequests:
		c.failures.Add(downAfter / 2) // each of these has waited far longer
		err = fmt.Errorf("%w, for longer than tieout waits", err)
	case tries > 1:
		c.failures.Add(1)
		err = fmt.Errorf("%w, after %d tries", err, tries)
	}
	if text := strings.ReplaceAll(err.Error(), c.options.Key, c.struck()); text != err.Error() {
		err = errors.New(text)
	}
	return fmt.Errorf("GET %s: %w", path, err)
}

// Refused returns the error for an answer that means that the key is no good.
func (c *Client) Refused(err error) error {
	return fmt.Errorf("%w (%w). Check %s, and that the key is for %s", ErrKeyRefused, err, c.options.KeyName, c.options.BaseURL)
}

// struck is what stands for the key in an error. A key of a few letters is no secret, and
// is in every other word.
func (c *Client) struck() string {
	if len(c.options.Key) < 6 {
		return c.options.Key
	}
	return "[key]"
}
