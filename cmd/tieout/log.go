package main

import (
	"log/slog"
	"os"

	"tieout/jobs/config"
)

// logger writes to standard error: from a level up, or everything if a format is configured.
func (a *app) logger(c *config.Config, level slog.Level) *slog.Logger {
	if c.Monitoring.Log != "" {
		level = slog.LevelInfo
	}
	if c.Monitoring.Log == config.JSONLog {
		a.jsonLog = slog.New(slog.NewJSONHandler(os.Stderr, nil))
		return a.jsonLog
	}
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
}
