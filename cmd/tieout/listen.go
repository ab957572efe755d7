package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"

	"github.com/spf13/cobra"

	"tieout/jobs"
	"tieout/jobs/config"
)

func (a *app) listen() *cobra.Command {
	var address string
	command := &cobra.Command{
		Use:   "listen",
		Short: "Receive the provider's webhooks until stopped",
		Long: `Serves POST /webhooks/NAME for each provider that has a webhook secret. It checks the signature,
stores the event once, and only then answers 200. The payment that an event names is read from
the API; the event's own content is never believed. The nightly run does not need this.
It speaks plain HTTP, so put it behind your own TLS proxy. SIGTERM stops it, with exit code 0.`,
		Args: cobra.NoArgs,
		RunE: a.configured(func(ctx context.Context, c *config.Config, _ []string) error {
			return jobs.Listen(ctx, c, address, jobs.Options{Log: a.logger(c, slog.LevelInfo)}, a.printEndpoints)
		}),
	}
	command.Flags().StringVar(&address, "addr", "127.0.0.1:8080", "the `HOST:PORT` to listen on")
	return command
}

func (a *app) printEndpoints(address net.Addr, providers []string) (err error) {
	type endpointJSON struct {
		Provider string `json:"provider"`
		URL      string `json:"url"`
	}
	endpoints := each(providers, func(name string) endpointJSON {
		return endpointJSON{name, fmt.Sprintf("http://%s/webhooks/%s", address, name)}
	})
	if a.json {
		return errors.Join(printJSON(a, endpoints, itself), a.out.Flush())
	}
	for _, e := range endpoints {
		a.printf("Listening on %s\n", e.URL)
	}
	return a.out.Flush()
}
