package strict

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/internal/ops"
	"github.com/tranche-billing/tranche/internal/ops/request"
)

func array(item string, count int) string {
	return "[" + strings.Repeat(item+",", count-1) + item + "]"
}

func objectOf(count int) string {
	members := make([]string, count)
	for index := range members {
		members[index] = fmt.Sprintf(`"%d":{}`, index)
	}

	return "{" + strings.Join(members, ",") + "}"
}

func TestABodyIsGivenUpAtTheFirstBoundThatItPasses(t *testing.T) {
	// Each ends in what is no JSON, which a walk that went on would stop at with nothing to say.
	for body, want := range map[string]string{
		`{"items":[` + strings.Repeat("1,", maxEntries+1):                   "items: must have at most 1000 entries",
		`{"schedule":{"items":[` + strings.Repeat(`{"a":1},`, maxEntries+1): "schedule.items: must have at most 1000 entries",
		`{"items":[{"payer":` + objectOf(maxEntries+1):                      "items[0].payer: must have at most 1000 entries",
		strings.Repeat("[", maxDepth+1):                                     "body: must be nested at most 16 deep",
		"[" + strings.Repeat(array("1", maxEntries)+",", 300):               "body: holds too many values: send it in parts",
	} {
		assert.EqualError(t, checkBounds([]byte(body+"?")), want)
	}

	for _, body := range []string{"", "{", "7", array(objectOf(40), maxEntries), objectOf(maxEntries)} {
		assert.Nil(t, checkBounds([]byte(body)))
	}
}

// FuzzDecode holds that any body is either read within the bounds, or refused with fields and reasons.
func FuzzDecode(f *testing.F) {
	f.Add(`{"total":3000,"schedule":{"items":[{"due_date":"2027-02-01","amount":3000}]}}`)
	f.Add(`{"total":1.5,"total":2,"colour":null}`)
	f.Add(`{"schedule":{"items":` + array("{}", maxEntries+1) + `}}`)

	f.Fuzz(func(t *testing.T, body string) {
		var plan ops.PlanInput

		problems, _ := errors.AsType[request.Invalid](Decoder([]byte(body))(&plan))
		if problems == nil {
			require.LessOrEqual(t, len(plan.Schedule.Items), maxEntries)
		}

		require.LessOrEqual(t, len(problems), maxFieldProblems)
		for _, problem := range problems {
			require.NotEmpty(t, problem.Field)
			require.NotEmpty(t, problem.Reason)
		}
	})
}
