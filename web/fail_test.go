package web

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/runtime"
	"github.com/tranche-billing/tranche/web/internal/ui"
)

func TestAFormKeepsItsKeyUntilItHasHadAnAnswer(t *testing.T) {
	f := &form{visit: &visit{}, Form: ui.Form{Hidden: map[string]string{"once": "first"}}}

	require.NoError(t, f.explain(runtime.ErrOutcomeUnknown))
	require.NoError(t, f.explain(runtime.ErrUnavailable))
	assert.Equal(t, "first", f.Hidden["once"], "the first try may have been carried out")

	require.NoError(t, f.explain(&installment.Refusal{Kind: installment.Conflict, Reason: "no"}))
	assert.NotEqual(t, "first", f.Hidden["once"])
}
