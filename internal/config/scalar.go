package config

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// parser reads one value. Its error completes a sentence that starts with the key.
type parser[T any] func(text string) (T, error)

func parseText(text string) (string, error) { return text, nil }

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true":
		return true, nil
	case "false":
		return false, nil
	}

	return false, errors.New("must be true or false")
}

func parseRate(text string) (float64, error) {
	rate, err := strconv.ParseFloat(text, 64)
	if err != nil || rate < 0 || math.IsNaN(rate) || math.IsInf(rate, 0) {
		return 0, errors.New("must be a number of calls a second, or 0 for no limit")
	}

	return rate, nil
}

func countUpTo(most int) parser[int] {
	return func(text string) (int, error) {
		count, err := strconv.Atoi(text)
		if err != nil || count < 1 || count > most {
			return 0, fmt.Errorf("must be a whole number from 1 to %d", most)
		}

		return count, nil
	}
}

func durationFrom(least time.Duration) parser[time.Duration] {
	return func(text string) (time.Duration, error) {
		duration, err := time.ParseDuration(text)
		if err != nil {
			return 0, errors.New("must be a duration in ms, s, m or h, such as 30s or 24h")
		}
		if duration < least {
			return 0, fmt.Errorf("must be at least %s", least)
		}

		return duration, nil
	}
}

func prefixed(prefixes ...string) parser[string] {
	return func(text string) (string, error) {
		for _, prefix := range prefixes {
			if strings.HasPrefix(text, prefix) {
				return text, nil
			}
		}

		return "", errors.New("must start with " + strings.Join(prefixes, " or "))
	}
}
