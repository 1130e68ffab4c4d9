package wire

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/tranche-billing/tranche/internal/gateway"
)

// Signer makes and checks Standard Webhooks signatures, on real time.
type Signer struct {
	webhook *standardwebhooks.Webhook
}

// NewSigner reads a secret of the form whsec_<base64>.
func NewSigner(secret string) (Signer, error) {
	webhook, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return Signer{}, errors.New("secret must be whsec_ followed by base64, such as the output of `openssl rand -base64 32`")
	}

	return Signer{webhook: webhook}, nil
}

// Sign adds the three signature headers.
func (s Signer) Sign(header http.Header, id string, body []byte) error {
	now := time.Now()

	signature, err := s.webhook.Sign(id, now, body)
	if err != nil {
		return fmt.Errorf("sign the request: %w", err)
	}

	header.Set("Webhook-Id", id)
	header.Set("Webhook-Timestamp", strconv.FormatInt(now.Unix(), 10))
	header.Set("Webhook-Signature", signature)

	return nil
}

// Verify returns gateway.ErrBadSignature unless the body was signed in the last five minutes.
func (s Signer) Verify(header http.Header, body []byte) error {
	if s.webhook.Verify(body, header) != nil {
		return gateway.ErrBadSignature
	}

	return nil
}
