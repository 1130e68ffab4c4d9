package resource_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/actors/resource"
)

var always resource.Period

func TestWorkGoesToTheLeastBusyActorOfItsRole(t *testing.T) {
	o := open(t)
	require.NoError(t, o.Register(t.Context(), resource.Actor{Key: "other", Roles: []string{"folder"}}))
	assert.Empty(t, o.give("r0"))

	o.hire("a", always)
	o.hire("b", always)
	assert.Equal(t, []string{"a", "b", "a", "b"}, []string{o.give("r1"), o.give("r2"), o.give("r3"), o.give("r4")})

	o.complete("b", "r2")
	assert.Equal(t, "b", o.give("r5"))
}

func TestIdleActorsTakeTurns(t *testing.T) {
	o := open(t)
	o.hire("a", always)
	o.hire("b", always)

	for index, want := range []string{"a", "b", "a", "b"} {
		id := fmt.Sprint("r", index)

		require.Equal(t, want, o.give(id))
		o.complete(want, id)
	}
}

func TestNoWorkIsGivenThatWouldOutlastALease(t *testing.T) {
	o := open(t)
	o.hire("a", resource.Period{Begin: opening.Add(time.Hour), End: opening.Add(2 * time.Hour)})
	assert.Empty(t, o.give("r1"))

	o.advance(2*time.Hour - allowed - time.Second)
	assert.Equal(t, "a", o.give("r1"))

	o.advance(2*time.Hour - allowed)
	assert.Empty(t, o.give("r2"))

	o.hire("a", always)
	assert.Equal(t, "a", o.give("r2"))
}

func TestAnActorCannotQuitUntilItHasReportedOrTimedOut(t *testing.T) {
	o := open(t)
	o.hire("a", always)
	o.give("r1")
	o.give("r2")

	o.complete("a", "r1")
	o.complete("a", "r1")
	o.hire("a", always)
	require.ErrorIs(t, o.Quit(t.Context(), "a", always), resource.ErrWorking)

	o.advance(allowed)
	require.NoError(t, o.Quit(t.Context(), "a", always))
	assert.Empty(t, o.give("r3"))
	assert.Equal(t, resource.Receipt{Known: true, Label: "front desk", Roles: []string{role}}, o.complete("a", "r2"))
}

func TestWorkKeepsClearOfAComingAbsenceAndResumesAfterIt(t *testing.T) {
	o := open(t)
	o.hire("a", always)
	o.give("r1")
	require.NoError(t, o.Quit(t.Context(), "a", resource.Period{Begin: opening.Add(time.Hour), End: opening.Add(2 * time.Hour)}))
	assert.Equal(t, "a", o.give("r2"))

	o.advance(time.Hour - allowed)
	assert.Empty(t, o.give("r3"))

	o.advance(2 * time.Hour)
	assert.Equal(t, "a", o.give("r3"))
}

func TestAnUnreachableActorIsPassedOverAndHoldsNothing(t *testing.T) {
	o := open(t)
	o.hire("a", always)
	o.hire("b", always)
	o.answer("a", resource.ErrNotSent)
	assert.Equal(t, "b", o.give("r1"))

	o.answer("a", nil)
	assert.Equal(t, "b", o.give("r2"), "a is still doubted")
	require.NoError(t, o.Quit(t.Context(), "a", always))
}

func TestARequestThatOneActorMayHaveHeardGoesToNoOther(t *testing.T) {
	for _, doubt := range []error{errors.New("no answer"), resource.ErrNotAccepted} {
		o := open(t)
		o.hire("a", always)
		o.hire("b", always)
		o.answer("a", doubt)

		_, err := o.try("r1")
		require.ErrorIs(t, err, doubt)

		o.answer("a", resource.ErrNotSent)
		assert.Empty(t, o.give("r1"))
		assert.Empty(t, o.give("r1"))

		_, err = o.Report(t.Context(), resource.Report{Actor: "b", Request: "r1", Outcome: resource.Completed})
		require.ErrorIs(t, err, resource.ErrOtherActor)

		o.answer("a", nil)
		assert.Equal(t, "a", o.give("r1"))
	}
}

func TestReportedWorkIsNotSentAgain(t *testing.T) {
	o := open(t)
	o.hire("a", always)
	o.complete(o.give("r1"), "r1")

	report, err := o.try("r1")

	require.NoError(t, err)
	assert.Equal(t, resource.Completed, report.Outcome)
	assert.Empty(t, o.sent)
}

func TestActorsAndTheirWorkSurviveARestart(t *testing.T) {
	o := open(t)
	o.hire("a", always)
	o.give("r1")

	o.stop()
	o.start()

	require.ErrorIs(t, o.Quit(t.Context(), "a", always), resource.ErrWorking)
	assert.True(t, o.complete("a", "r1").Known)
	assert.False(t, o.complete("a", "r2").Known)
	require.NoError(t, o.Quit(t.Context(), "a", always))
}

func TestAFullRosterRefusesUntilALeaseEnds(t *testing.T) {
	o := open(t)
	for number := range resource.MaxActors {
		o.hire(fmt.Sprint(number), resource.Period{End: opening.Add(time.Hour)})
	}

	require.ErrorIs(t, o.Register(t.Context(), resource.Actor{Key: "late"}), resource.ErrFull)

	o.advance(time.Hour)
	o.hire("late", always)

	roster, err := o.Roster(t.Context())
	require.NoError(t, err)
	assert.Len(t, roster.Members, 1)
}
