package posting

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"tieout/internal/retry"
	"tieout/ledger"
)

// keyLife is how long after its first use an idempotency key is still sent. The key lives
// 24 hours, and used after that would post again; the rest allows for clocks and retries.
const keyLife = 23 * time.Hour

// Endpoint posts over HTTP, under a correction's id as the Idempotency-Key.
type Endpoint struct {
	URL    string
	Header http.Header
	Client *http.Client
	Retry  retry.Policy
}

// Name gives the host, and stands for the rest of the address.
func (e *Endpoint) Name() string {
	address, _ := url.Parse(e.URL) // the configuration has checked it
	return address.Host + " " + ledger.Digest(address.Path)
}

// AtOnce is 1, since a key's life runs from when it is marked as sent.
func (*Endpoint) AtOnce() int { return 1 }

// Close drops the connection.
func (e *Endpoint) Close() error {
	e.Client.CloseIdleConnections()
	return nil
}

// Post sends a correction, and again with the same key and bytes until there is an answer.
func (e *Endpoint) Post(ctx context.Context, c *ledger.Correction) error {
	return e.send(ctx, c, false)
}

// Settle sends a correction again, if its key is still alive.
func (e *Endpoint) Settle(ctx context.Context, c *ledger.Correction, now ledger.Instant) error {
	if now.Sub(c.Sent) > keyLife {
		return fmt.Errorf("no answer came while its key lived, and sending it now could post it twice; %w", ErrUnknown)
	}
	return e.send(ctx, c, true)
}

// answer is what the contract says about a response's body.
type answer struct {
	Status string
	Error  struct{ Code string }
}

func (e *Endpoint) send(ctx context.Context, c *ledger.Correction, mayHaveArrived bool) error {
	object := c.JSON()
	object.Status = ""
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(object); err != nil {
		return err
	}
	err := e.Retry.Do(ctx, func() error {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.URL, bytes.NewReader(bytes.TrimSpace(body.Bytes())))
		if err != nil {
			return retry.Final(err)
		}
		maps.Copy(request.Header, e.Header)
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Idempotency-Key", string(c.ID))
		// Once a connection is made, a failure no longer shows that nothing arrived. The
		// transport may itself try a second time, unseen.
		var connections atomic.Int32
		request = request.WithContext(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connections.Add(1) }}))
		refused, err := judge(retry.Send(e.Client, request))
		mayHaveArrived = mayHaveArrived || connections.Load() > 1 || connections.Load() == 1 && !refused
		return err
	}, nil)
	if err != nil && !mayHaveArrived {
		return fmt.Errorf("%w; %w", err, ErrAbsent)
	}
	return err
}

var plainCode = regexp.MustCompile(`^[a-z_]{1,60}$`)

// judge reads an answer by the contract. refused says that this request posted nothing.
func judge(body []byte, err error) (refused bool, _ error) {
	status, _ := errors.AsType[*retry.StatusError](err)
	if status != nil {
		body = status.Body
	}
	var a answer
	_ = json.Unmarshal(body, &a) // a body need not be JSON
	switch {
	case strings.EqualFold(a.Status, "unknown"):
		return false, retry.Final(fmt.Errorf("the endpoint says that its status is unknown; %w", ErrUnknown))
	case err == nil && strings.EqualFold(a.Status, "failed"):
		return false, retry.Final(fmt.Errorf("the endpoint took it and says that it failed; %w", ErrUnknown))
	case status == nil || status.Code/100 != 4:
		return false, err
	case status.Code == http.StatusTooManyRequests:
		return true, err
	case a.Error.Code == "idempotency_request_in_flight":
		return false, retry.Busy(err)
	case a.Error.Code == "idempotency_key_reused":
		return false, retry.Final(fmt.Errorf("%w (%s): the endpoint has another request under its key; %w", err, a.Error.Code, ErrUnknown))
	case plainCode.MatchString(a.Error.Code): // the rest of a body may echo the token
		err = fmt.Errorf("%w (%s)", err, a.Error.Code)
	}
	return true, retry.Final(err)
}
