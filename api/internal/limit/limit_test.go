package limit

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRequestsInProgressHaveBoundedRoom(t *testing.T) {
	const largest = 8 << 20

	limits := New(1000)

	leave, err := limits.Admit(t.Context(), "key", largest)
	require.NoError(t, err)
	_, err = limits.Admit(t.Context(), "key", largest)
	require.NoError(t, err)

	impatient, giveUp := context.WithCancel(t.Context())
	giveUp()

	_, err = limits.Admit(impatient, "key", 0)
	require.ErrorIs(t, err, errNoRoom)
	require.False(t, limits.keyed.TryAcquire(1))

	_, err = limits.Admit(t.Context(), "", 0)
	require.NoError(t, err, "gateways' events have room of their own")

	leave()

	_, err = limits.Admit(t.Context(), "key", 0)
	require.NoError(t, err)
}
