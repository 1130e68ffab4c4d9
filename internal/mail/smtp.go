package mail

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/mail"
	"strings"
	"time"

	"github.com/sirupsen/logrus"
	gomail "github.com/wneessen/go-mail"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/config"
)

const serverTimeout = 15 * time.Second

// transmit sends drafts over one connection. Its error is the database's; the server's is in the outcome.
func (m *Mailer) transmit(ctx context.Context, drafts []draft, result *outcome) error {
	client, err := m.dial(ctx)
	if result.serverErr = err; result.serverErr != nil {
		return nil
	}
	defer client.Close()

	payers := make([]installment.PayerID, len(drafts))
	for index, d := range drafts {
		payers[index] = d.PayerID
	}

	links, err := m.parts.Links.Issue(ctx, "mail", payers)
	if err != nil {
		return err
	}

	deadline := time.Now().Add(roundTime)

	for index, d := range drafts {
		log := m.parts.Log.WithFields(logrus.Fields{"payer": d.PayerID, "mail": d.Kind})
		d.facts.Link = links[index].URL

		message, err := m.compose(d)
		if err != nil {
			log.WithError(err).Error("a message is dropped: it cannot be written")

			result.done = append(result.done, d.letter)

			continue
		}

		err = client.Send(message)

		switch code := refusalCode(err); {
		case err == nil || message.IsDelivered():
			result.done = append(result.done, d.letter)
		case code == 0:
			result.serverErr = errors.New(strings.ReplaceAll(err.Error(), d.to, "the payer"))
		case code < 500 || isPolicy(code, err):
			log.WithField("code", code).Warn("a message is put off: the SMTP server refused it")

			result.deferred = append(result.deferred, d.letter)
		default:
			log.WithField("code", code).Warn("a message is dropped: the SMTP server refused it")

			result.done = append(result.done, d.letter)
		}

		if result.serverErr != nil || time.Now().After(deadline) {
			break
		}
	}

	return nil
}

// refusalCode is the server's reply if it refused this one message, and 0 if the trouble is wider.
func refusalCode(err error) int {
	const closing, signInFirst = 421, 530

	failure, ok := errors.AsType[*gomail.SendError](err)
	if !ok || failure.Reason != gomail.ErrSMTPRcptTo && failure.Reason != gomail.ErrSMTPDataClose {
		return 0
	}

	if code := failure.ErrorCode(); code != closing && code != signInFirst {
		return code
	}

	return 0
}

// isPolicy tells a refusal to relay, or of the sender, from one of the address. An admin can mend it.
func isPolicy(code int, err error) bool {
	const failed = 554

	return code == failed || strings.Contains(err.Error(), "5.7.")
}

func (m *Mailer) dial(ctx context.Context) (*gomail.Client, error) {
	server := m.parts.SMTP
	options := []gomail.Option{gomail.WithPort(server.Port), gomail.WithTimeout(serverTimeout)}
	signIn := gomail.SMTPAuthAutoDiscover

	switch server.TLS {
	case config.ImplicitTLS:
		options = append(options, gomail.WithSSL())
	case config.NoEncryption:
		// PLAIN refuses to send a password in the clear, except to this host.
		options, signIn = append(options, gomail.WithTLSPolicy(gomail.NoTLS)), gomail.SMTPAuthPlain
	}

	if server.Username != "" {
		options = append(options, gomail.WithSMTPAuth(signIn), gomail.WithUsername(server.Username), gomail.WithPassword(server.Password))
	}

	client, err := gomail.NewClient(server.Host, options...)
	if err != nil {
		return nil, err
	}

	return client, client.DialWithContext(ctx)
}

func (m *Mailer) compose(d draft) (*gomail.Msg, error) {
	subject, body, err := m.templates[d.Kind].fill(d.facts)
	if err != nil {
		return nil, err
	}

	to, err := mail.ParseAddress(d.to)
	if err != nil {
		return nil, errors.New("the payer's email is not an address")
	}

	from := m.parts.SMTP.From
	id := sha256.Sum256(fmt.Append(nil, d.ID, d.Sequence, d.ExpiresAt))

	message := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	message.FromMailAddress(from)
	message.ToMailAddress(&mail.Address{Name: d.facts.Name, Address: to.Address})
	message.Subject(subject)
	message.SetMessageIDWithValue(fmt.Sprintf("%.16x%s", id, from.Address[strings.LastIndex(from.Address, "@"):]))
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetBodyString(gomail.TypeTextPlain, body)

	return message, nil
}
