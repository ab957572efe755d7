// Package alert carries a message to people, by mail or by a Slack-compatible webhook, and
// a heartbeat to a monitor. It decides nothing about what is said.
package alert

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"tieout/internal/retry"
)

// Message is what is said. All of it is plain text, whatever it looks like.
type Message struct {
	Subject    string
	Body       string
	Attachment string // a file's path, or empty
}

// Channel is a way to people.
type Channel interface {
	Name() string
	Send(context.Context, Message) error
}

// patience is short: what could not be sent goes with the next run.
var patience = retry.Policy{Tries: 3, First: 500 * time.Millisecond, Patience: 10 * time.Second}

// Endpoint is an address that is told things. It may be a secret, so no error has it.
type Endpoint struct {
	URL    string
	Client *http.Client
}

// Ping makes a GET.
func (e *Endpoint) Ping(ctx context.Context) error { return e.call(ctx, http.MethodGet, nil) }

func (e *Endpoint) call(ctx context.Context, method string, body []byte) error {
	defer e.Client.CloseIdleConnections()
	return patience.Do(ctx, func() error {
		request, err := http.NewRequestWithContext(ctx, method, e.URL, bytes.NewReader(body))
		if err != nil {
			return retry.Final(errors.New("the address is malformed"))
		}
		if body != nil {
			request.Header.Set("Content-Type", "application/json")
		}
		_, err = retry.Send(e.Client, request)
		return err
	}, nil)
}

// Slack is an incoming webhook, or any that takes the same JSON.
type Slack struct{ *Endpoint }

// Name is "webhook".
func (Slack) Name() string { return "webhook" }

// The first three make links and mentions in Slack. Others that take its JSON notify on a bare @channel.
var slackText = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@\u200b")

// Send posts the message, without its attachment.
func (s Slack) Send(ctx context.Context, m Message) error {
	body, _ := json.Marshal(struct { // it is only text
		Text     string `json:"text"`
		Markdown bool   `json:"mrkdwn"`
		Unfurl   bool   `json:"unfurl_links"`
	}{Text: slackText.Replace(m.Subject + "\n\n" + m.Body)})
	return s.call(ctx, http.MethodPost, body)
}
