package alert

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/wneessen/go-mail"
)

// Security is how the connection to a mail server is protected.
type Security string

// The ways.
const (
	StartTLS Security = "starttls"
	TLS      Security = "tls"
	Plain    Security = "none"
)

// maxAttachment leaves room, once it is encoded, under the 20 MB that most servers take.
const maxAttachment = 14 << 20

// Mail is an SMTP server and the people to write to.
type Mail struct {
	Host               string
	Port               int
	Security           Security
	TLS                *tls.Config
	Username, Password string
	From               string
	To                 []string
}

// Name is "mail".
func (Mail) Name() string { return "mail" }

// Send mails the message. If it cannot go with its attachment, it goes without.
func (m Mail) Send(ctx context.Context, message Message) error {
	if info, err := os.Stat(message.Attachment); err != nil || info.Size() > maxAttachment {
		message.Attachment = ""
	}
	return patience.Do(ctx, func() error {
		err := m.send(ctx, message)
		if refusal, is := errors.AsType[*mail.SendError](err); is && !refusal.IsTemp() && message.Attachment != "" {
			message.Attachment = ""
			err = m.send(ctx, message)
		}
		if err != nil && m.Password != "" { // a server may echo it
			err = errors.New(strings.ReplaceAll(err.Error(), m.Password, "[password]"))
		}
		return err
	}, nil)
}

func (m Mail) send(ctx context.Context, message Message) error {
	letter := mail.NewMsg()
	if err := errors.Join(letter.From(m.From), letter.To(m.To...)); err != nil {
		return err
	}
	letter.Subject(message.Subject)
	letter.SetBodyString(mail.TypeTextPlain, message.Body)
	if message.Attachment != "" {
		letter.AttachFile(message.Attachment, mail.WithFileContentType("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"))
	}

	secure := cmp.Or(m.TLS.Clone(), &tls.Config{})
	secure.ServerName = m.Host
	options, auth := []mail.Option{mail.WithPort(m.Port), mail.WithTimeout(time.Minute), mail.WithTLSConfig(secure)}, mail.SMTPAuthAutoDiscover
	switch m.Security {
	case TLS:
		options = append(options, mail.WithSSL())
	case Plain:
		options, auth = append(options, mail.WithTLSPolicy(mail.NoTLS)), mail.SMTPAuthPlain
	}
	if m.Username != "" {
		options = append(options, mail.WithSMTPAuth(auth), mail.WithUsername(m.Username), mail.WithPassword(m.Password))
	}
	client, err := mail.NewClient(m.Host, options...)
	if err != nil {
		return err
	}
	return client.DialAndSendWithContext(ctx, letter)
}
