package ops

import (
	"cmp"
	"context"
	"slices"
	"time"
)

const rehearsed = 6

// RehearseSchedule checks all that CreateSchedule would and stores nothing. It is PreviewSchedule
// within the schedule's own start, end and count.
func (s *Service) RehearseSchedule(ctx context.Context, input ScheduleInput) (CronPreview, error) {
	return read(ctx, func() (CronPreview, error) {
		opening, err := s.draftSchedule(input)
		if err != nil {
			return CronPreview{}, err
		}
		schedule := opening.Schedules[0]

		preview, err := s.PreviewSchedule(ctx, CronInput{
			Cron: input.Cron, TimeZone: input.TimeZone, After: schedule.NextAt.Add(-time.Second).Format(time.RFC3339),
			Count: new(min(cmp.Or(schedule.Count, rehearsed), rehearsed)),
		})
		preview.Occurrences = slices.DeleteFunc(preview.Occurrences, func(at time.Time) bool {
			return !schedule.EndAt.IsZero() && at.After(schedule.EndAt)
		})

		return preview, err
	})
}
