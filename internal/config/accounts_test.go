package config_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/internal/config"
)

func TestAnAccountThatIsNotNamedKeepsItsDefault(t *testing.T) {
	got, err := config.Parse([]byte("accounts:\n  receivable: 01200\n  write_offs: Doubtful debts\n"), os.LookupEnv)
	require.NoError(t, err)

	want := config.Default().Accounts
	want.Receivable, want.WriteOffs = "01200", "Doubtful debts"
	assert.Equal(t, want, got.Accounts)
}
