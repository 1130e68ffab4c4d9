package memstore_test

import (
	"testing"

	"github.com/tranche-billing/tranche/runtime"
	"github.com/tranche-billing/tranche/runtime/memstore"
	"github.com/tranche-billing/tranche/runtime/runtimetest"
)

func open(*testing.T) runtime.Store { return memstore.New(runtime.SystemClock{}) }

func TestConformsToTheStoreContract(t *testing.T) { runtimetest.TestStore(t, open) }

func TestNoCrashLosesOrRepeatsATurn(t *testing.T) { runtimetest.TestCrashes(t, open) }
