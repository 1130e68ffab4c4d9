package config

import (
	"errors"
	"fmt"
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

func countFrom(least int) parser[int] { return numberWithin(least, 100_000) }

func numberWithin(least, most int) parser[int] {
	return func(text string) (int, error) {
		count, err := strconv.Atoi(text)
		if err != nil || count < least || count > most {
			return 0, fmt.Errorf("must be a whole number from %d to %d", least, most)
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
