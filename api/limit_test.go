package api

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRequestsInProgressHaveBoundedRoom(t *testing.T) {
	limits := newLimiter(1000)

	leave, err := limits.admit(t.Context(), "key", maxBatchBytes)
	require.NoError(t, err)
	_, err = limits.admit(t.Context(), "key", maxBatchBytes)
	require.NoError(t, err)

	impatient, giveUp := context.WithCancel(t.Context())
	giveUp()

	var refusal *problem

	_, err = limits.admit(impatient, "key", 0)
	require.ErrorAs(t, err, &refusal)
	require.Equal(t, http.StatusTooManyRequests, refusal.Status)
	require.False(t, limits.keyed.TryAcquire(1))

	_, err = limits.admit(t.Context(), "", 0)
	require.NoError(t, err, "gateways' events have room of their own")

	leave()

	_, err = limits.admit(t.Context(), "key", 0)
	require.NoError(t, err)
}
