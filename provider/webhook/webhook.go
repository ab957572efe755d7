// Package webhook receives and sends events that are signed by Standard Webhooks. It knows
// nothing of what they say, and keeps nothing itself.
package webhook

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"tieout/internal/retry"
	"tieout/ledger"
)

// Secrets are the signing secrets that are in use: one, or two during a rotation.
type Secrets []*standardwebhooks.Webhook

// ParseSecrets reads secrets that have spaces or lines between them.
func ParseSecrets(text string) (secrets Secrets, err error) {
	for field := range strings.FieldsSeq(text) {
		secret, err := standardwebhooks.NewWebhook(field)
		if err != nil {
			return nil, errors.New("does not hold a signing secret, which is whsec_ and then base64")
		}
		secrets = append(secrets, secret)
	}
	return secrets, nil
}

// verify accepts a body that any secret has signed within five minutes of now.
func (s Secrets) verify(body []byte, header http.Header) error {
	err := standardwebhooks.ErrNoMatchingSignature
	for _, secret := range s {
		if err = secret.Verify(body, header); err == nil {
			break
		}
	}
	return err
}

func (s Secrets) sign(event ledger.Event, now time.Time) http.Header {
	var signatures []string
	for _, secret := range s {
		signature, _ := secret.Sign(event.ID, now, event.Body) // it only computes
		signatures = append(signatures, signature)
	}
	header := http.Header{"Content-Type": {"application/json"}, "User-Agent": {"tieout"}}
	header.Set(standardwebhooks.HeaderWebhookID, event.ID)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return header
}

// Shares reports whether any of the secrets is also among others.
func (s Secrets) Shares(others Secrets) bool {
	return others.verify(nil, s.sign(ledger.Event{ID: "-"}, time.Now())) == nil
}

// Handler is the company's own endpoint for a provider's events.
type Handler struct {
	URL     string
	Secrets Secrets
	Client  *http.Client
	Retry   retry.Policy
}

// Send delivers an event, signing each try afresh.
func (h *Handler) Send(ctx context.Context, event ledger.Event) error {
	return h.Retry.Do(ctx, func() error {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, h.URL, bytes.NewReader(event.Body))
		if err != nil {
			return retry.Final(errors.New("the handler's address cannot be used"))
		}
		request.Header = h.Secrets.sign(event, time.Now())
		_, err = retry.Send(h.Client, request)
		return err
	}, nil)
}
