package alert

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"os"
	"slices"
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

// ErrPartly is a message that reached some of those whom it was for.
var ErrPartly = errors.New("the others were sent it")

// Send mails the message. If it cannot go with its attachment, it goes without.
func (m Mail) Send(ctx context.Context, message Message) error {
	if info, err := os.Stat(message.Attachment); err != nil || info.Size() > maxAttachment {
		message.Attachment = ""
	}
	err := m.persist(ctx, message)
	if refusal, is := errors.AsType[*mail.SendError](err); is && refusal.Reason == mail.ErrSMTPRcptTo && len(m.To) > 1 {
		err = m.singly(ctx, message)
	}
	return m.conceal(err)
}

// singly writes to each recipient apart, so that an address that is gone stops no other.
func (m Mail) singly(ctx context.Context, message Message) error {
	var errs []error
	everyone := m.To
	for m.To = range slices.Chunk(everyone, 1) {
		if err := m.persist(ctx, message); err != nil {
			errs = append(errs, err)
		}
	}
	if len(errs) > 0 && len(errs) < len(everyone) {
		errs = append(errs, ErrPartly)
	}
	return errors.Join(errs...)
}

func (m Mail) persist(ctx context.Context, message Message) error {
	return patience.Do(ctx, func() error {
		err := m.send(ctx, message)
		if refusal, is := errors.AsType[*mail.SendError](err); is && !refusal.IsTemp() && message.Attachment != "" {
			message.Attachment = ""
			err = m.send(ctx, message)
		}
		return err
	}, nil)
}

// conceal takes the password out of an error, since a server may echo it as it was sent.
func (m Mail) conceal(err error) error {
	if err == nil || m.Password == "" {
		return err
	}
	text := err.Error()
	for _, sent := range []string{"\x00" + m.Username + "\x00" + m.Password, m.Password} {
		text = strings.ReplaceAll(text, base64.StdEncoding.EncodeToString([]byte(sent)), m.Password)
	}
	if !strings.Contains(text, m.Password) {
		return err
	}
	return errors.New(strings.ReplaceAll(text, m.Password, "[password]"))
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
	ended := make(chan error, 1) // the library heeds the context only while it dials
	go func() { ended <- client.DialAndSendWithContext(ctx, letter) }()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err = <-ended:
	}
	if letter.IsDelivered() { // whatever went wrong in saying goodbye
		return nil
	}
	return err
}
