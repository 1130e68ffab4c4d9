package runtime_test

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/runtime"
	"github.com/tranche-billing/tranche/runtime/memstore"
	"github.com/tranche-billing/tranche/runtime/runtimetest"
)

func TestEveryPositionCanBeReadUntilItIsPruned(t *testing.T) {
	w := newWorld(t, func(w *world) { w.journaled.SnapshotEvery, w.config.Retention = 150, time.Hour })
	messages, texts := numbered(0, 200)

	w.Post(ann, messages...)
	w.RunUntilIdle()

	for position := range int64(200) {
		past, err := runtime.StateAt[diary](t.Context(), w.Handle(), ann, position+1)
		w.NoError(err)
		w.Equal(texts[:position+1], past.State.Notes)
	}

	_, err := runtime.StateAt[diary](t.Context(), w.Handle(), ann, 201)
	w.ErrorIs(err, runtime.ErrNotFound)

	w.Advance(2 * time.Hour)
	w.AdvanceReal(time.Minute)
	w.Restart()

	_, err = runtime.StateAt[diary](t.Context(), w.Handle(), ann, 150)
	w.ErrorIs(err, runtime.ErrNotFound)
	_, err = runtime.StateAt[diary](t.Context(), w.Handle(), ann, 151)
	w.NoError(err)
	w.Equal(texts, w.notes(ann))
}

func TestAnActorWhoseVersionIsGoneCannotBeActivated(t *testing.T) {
	w := newWorld(t)
	w.Send(ann, note{"first version"})

	w.journaled.Version = 2
	w.Restart()

	_, err := runtimetest.Ask[bool](w.Rig, ann, read{})
	w.ErrorIs(err, runtime.ErrUnknownVersion)
}

func TestMigrationsForksAndRemovalsAreRefusedWithTheirReasons(t *testing.T) {
	ctx, store := t.Context(), memstore.New(runtime.SystemClock{})
	used, fresh := runtime.Address{Kind: "counter", ID: "used"}, runtime.Address{Kind: "counter", ID: "fresh"}

	handle, stop := serve(runtime.Config{Store: store, Kinds: []runtime.AnyKind{counterKind()}})
	_, err := runtime.Ask[int](ctx, handle, used, Add{1})
	require.NoError(t, err)
	stop()

	second := counterKind()
	second.Version, second.Migrate = 2, func(int, json.RawMessage) (Counter, error) { return Counter{}, errBoom }

	handle, stop = serve(runtime.Config{Store: store, Kinds: []runtime.AnyKind{counterKind(), second}})
	defer stop()

	for want, refused := range map[error]func(context.Context) error{
		errBoom:                   func(ctx context.Context) error { return handle.Migrate(ctx, used, 2) },
		runtime.ErrUnknownVersion: func(ctx context.Context) error { return handle.Migrate(ctx, used, 3) },
		runtime.ErrNotFound:       func(ctx context.Context) error { return handle.Migrate(ctx, fresh, 2) },
		runtime.ErrExists:         func(ctx context.Context) error { return handle.Fork(ctx, used, 1, used) },
		runtime.ErrBadName:        func(ctx context.Context) error { return handle.Fork(ctx, used, 1, ann) },
	} {
		var failed *runtime.MigrateError

		require.ErrorAs(t, refused(ctx), &failed)
		require.ErrorIs(t, failed, want)
	}

	for version, want := range map[int]error{1: runtime.ErrInUse, 2: runtime.ErrInUse, 3: runtime.ErrUnknownVersion} {
		var failed *runtime.RemoveError

		require.ErrorAs(t, handle.RemoveVersion(ctx, "counter", version), &failed)
		require.ErrorIs(t, failed, want)
	}

	require.ErrorIs(t, handle.Discard(ctx, 99), runtime.ErrNotFound)
}
