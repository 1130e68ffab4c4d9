package config_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/internal/config"
)

func TestOIDCNeedsAPublicURLAndKeepsItsIssuerAsWritten(t *testing.T) {
	const provider = "oidc: {issuer: 'https://id.example.com/', client_id: tranche}\n"

	read, err := config.Parse([]byte(provider+"public_url: https://billing.example.com/"), os.LookupEnv)
	require.NoError(t, err)
	assert.Equal(t, "https://billing.example.com", read.PublicURL)
	assert.Equal(t, &config.OIDC{Issuer: "https://id.example.com/", ClientID: "tranche"}, read.OIDC)

	_, err = config.Parse([]byte(provider), os.LookupEnv)
	assert.ErrorContains(t, err, "needs the key public_url")
	_, err = config.Parse([]byte("public_url: https://example.com/billing"), os.LookupEnv)
	assert.ErrorContains(t, err, "must have no path")
}
