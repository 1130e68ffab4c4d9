package outbound_test

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/internal/outbound"
)

var loopback = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}

func TestOnlyPublicAddressesArePermitted(t *testing.T) {
	for text := range strings.FieldsSeq(`
		127.0.0.1 0.0.0.0 0.1.2.3 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 198.18.0.1 192.0.0.8
		224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fd00::1 fec0::1 ff02::1 ::10.0.0.1
		::ffff:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1:: 2001::1`) {
		assert.False(t, outbound.Permitted(netip.MustParseAddr(text), nil), text)
	}

	for text := range strings.FieldsSeq("93.184.216.34 172.32.0.1 100.128.0.1 2600::1 ::ffff:93.184.216.34 64:ff9b::93.184.216.34") {
		assert.True(t, outbound.Permitted(netip.MustParseAddr(text), nil), text)
	}

	assert.False(t, outbound.Permitted(netip.Addr{}, nil))
}

func TestAnAllowedRangeOpensOnlyItself(t *testing.T) {
	assert.True(t, outbound.Permitted(netip.MustParseAddr("127.0.0.2"), loopback))
	assert.True(t, outbound.Permitted(netip.MustParseAddr("::ffff:127.0.0.2"), loopback))
	assert.False(t, outbound.Permitted(netip.MustParseAddr("10.0.0.1"), loopback))
}

func redirecting(t *testing.T) (string, *atomic.Int32) {
	t.Helper()

	var calls atomic.Int32

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		http.Redirect(w, r, "/elsewhere", http.StatusFound)
	}))
	t.Cleanup(server.Close)

	return server.URL, &calls
}

func TestLoopbackIsRefusedWhenConnectingByAddressOrByName(t *testing.T) {
	address, calls := redirecting(t)
	client := outbound.NewClient(outbound.Options{})

	for _, target := range []string{address, strings.Replace(address, "127.0.0.1", "localhost", 1)} {
		_, err := client.Get(target)
		require.ErrorIs(t, err, outbound.ErrForbidden, target)
	}

	assert.Zero(t, calls.Load())
}

func TestAnAllowedAddressIsReachedAndItsRedirectIsNotFollowed(t *testing.T) {
	address, calls := redirecting(t)

	response, err := outbound.NewClient(outbound.Options{Allow: loopback}).Get(address)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())

	assert.Equal(t, http.StatusFound, response.StatusCode)
	assert.EqualValues(t, 1, calls.Load())
}

func TestOnlyPlainWebAddressesPassTheCheck(t *testing.T) {
	_, err := outbound.ParseURL("https://example.com/actor/1?shift=2")
	require.NoError(t, err)

	for _, text := range []string{"", "example.com", "ftp://example.com", "http://", "http://:80", "http://a:b@example.com"} {
		_, err := outbound.ParseURL(text)
		assert.Error(t, err, text)

		_, err = outbound.ParseBaseURL(text)
		assert.Error(t, err, text)
	}
}

func TestABaseAddressIsOneThatPathsCanFollow(t *testing.T) {
	base, err := outbound.ParseBaseURL("HTTPS://example.com/billing//")
	require.NoError(t, err)
	assert.Equal(t, "https://example.com/billing", base.String())

	for _, text := range []string{"https://example.com/?a=1", "https://example.com?", "https://example.com/#"} {
		_, err := outbound.ParseBaseURL(text)
		assert.ErrorContains(t, err, "query or fragment", text)
	}
}
