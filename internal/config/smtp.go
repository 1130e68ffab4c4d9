package config

import (
	"errors"
	"net/mail"
	"net/netip"
	"strings"
)

// Encryption is how the connection to a mail server is protected.
type Encryption string

// The encryptions that a file may name.
const (
	StartTLS     Encryption = "starttls"
	ImplicitTLS  Encryption = "implicit"
	NoEncryption Encryption = "none"
)

// SMTP is the server through which payers get mail.
type SMTP struct {
	Host               string
	Port               int
	TLS                Encryption
	Username, Password string
	From               *mail.Address

	// RemindDays is how many days before a debit its reminder goes.
	RemindDays int
	// Templates is a folder whose files replace the built-in ones. It may be empty.
	Templates string
}

func (c *Config) readSMTP(root, section value) error {
	smtp := &SMTP{Port: 587, RemindDays: 3}
	known := fields{
		"host":        into(&smtp.Host, parseHost),
		"port":        into(&smtp.Port, numberWithin(1, 65535)),
		"tls":         into(&smtp.TLS, parseEncryption),
		"username":    into(&smtp.Username, parseText),
		"password":    into(&smtp.Password, parseText),
		"from":        into(&smtp.From, parseMailbox),
		"remind_days": into(&smtp.RemindDays, numberWithin(1, 30)),
		"templates":   into(&smtp.Templates, parseText),
	}

	if err := section.fields(known); err != nil {
		return err
	}
	if err := section.require(known, "host", "from"); err != nil {
		return err
	}
	if (smtp.Username == "") != (smtp.Password == "") {
		return section.problem("needs both username and password, or neither")
	}

	address, _ := netip.ParseAddr(smtp.Host)

	switch {
	case smtp.TLS != "":
	case smtp.Port == 465:
		smtp.TLS = ImplicitTLS
	case smtp.Host == "localhost" || address.IsLoopback():
		smtp.TLS = NoEncryption
	default:
		smtp.TLS = StartTLS
	}

	c.SMTP = smtp

	// Mail holds links to the payer's page.
	return root.require(fields{"public_url": into(&c.PublicURL, parseOrigin)}, "public_url")
}

func parseHost(text string) (string, error) {
	if _, err := netip.ParseAddr(text); err != nil && strings.ContainsAny(text, ":/@ ") {
		return "", errors.New("must be a name or an address alone, as in smtp.example.com: the port has a key of its own")
	}

	return text, nil
}

func parseEncryption(text string) (Encryption, error) {
	switch encryption := Encryption(text); encryption {
	case StartTLS, ImplicitTLS, NoEncryption:
		return encryption, nil
	}

	return "", errors.New("must be starttls, implicit or none")
}

func parseMailbox(text string) (*mail.Address, error) {
	address, err := mail.ParseAddress(text)
	if err != nil {
		return nil, errors.New("must be an email address, as in Billing <billing@example.com>")
	}

	return address, nil
}
