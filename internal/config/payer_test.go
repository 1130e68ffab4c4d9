package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/internal/config"
)

const mailPreamble = "public_url: https://billing.example.com\nsmtp:\n  from: Billing <billing@example.com>\n"

func noVariables(string) (string, bool) { return "", false }

func TestMailIsEncryptedUnlessTheServerIsOnLoopback(t *testing.T) {
	for keys, want := range map[string]config.Encryption{
		"  host: smtp.example.com":              config.StartTLS,
		"  host: smtp.example.com\n  port: 465": config.ImplicitTLS,
		"  host: 127.0.0.1":                     config.NoEncryption,
		"  host: localhost\n  tls: starttls":    config.StartTLS,
	} {
		parsed, err := config.Parse([]byte(mailPreamble+keys), noVariables)
		require.NoError(t, err)
		assert.Equal(t, want, parsed.SMTP.TLS, keys)
	}

	assert.Nil(t, config.Default().SMTP)
}

func TestAMistakeAboutPayersIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		mailPreamble: "smtp needs the key host",
		mailPreamble + "  host: smtp.example.com:587":           "smtp.host must be a name or an address alone",
		mailPreamble + "  host: localhost\n  username: billing": "needs both username and password",
		"smtp: {host: localhost, from: billing@example.com}":    "needs the key public_url",
		"smtp: {host: localhost, from: billing}":                "smtp.from must be an email address",
		"payer_page: {update_url: example.com/cards}":           "payer_page.update_url must be a URL",
		"events: {retention: 1m}":                               "events.retention must be at least",
	} {
		_, err := config.Parse([]byte(text), noVariables)
		assert.ErrorContains(t, err, want)
	}
}
