package app

import (
	"context"
	"log/slog"

	"github.com/sirupsen/logrus"
)

// logBridge gives the runtime's lines to logrus.
type logBridge struct{ entry *logrus.Entry }

func (b logBridge) Enabled(_ context.Context, level slog.Level) bool {
	return b.entry.Logger.IsLevelEnabled(levelOf(level))
}

func (b logBridge) Handle(_ context.Context, record slog.Record) error {
	fields := logrus.Fields{}
	for attribute := range record.Attrs {
		fields[attribute.Key] = attribute.Value.String()
	}

	b.entry.WithFields(fields).Log(levelOf(record.Level), record.Message)

	return nil
}

func (b logBridge) WithAttrs(attributes []slog.Attr) slog.Handler {
	for _, attribute := range attributes {
		b.entry = b.entry.WithField(attribute.Key, attribute.Value.String())
	}

	return b
}

func (b logBridge) WithGroup(string) slog.Handler { return b }

func levelOf(level slog.Level) logrus.Level {
	switch {
	case level >= slog.LevelError:
		return logrus.ErrorLevel
	case level >= slog.LevelWarn:
		return logrus.WarnLevel
	case level >= slog.LevelInfo:
		return logrus.InfoLevel
	default:
		return logrus.DebugLevel
	}
}
