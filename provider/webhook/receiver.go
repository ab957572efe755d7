package webhook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"golang.org/x/net/netutil"
	"golang.org/x/time/rate"

	"tieout/ledger"
)

// The receiver's limits. An event is about a kilobyte.
const (
	maxBody        = 1 << 20
	maxHeader      = 32 << 10
	maxConnections = 512
	readWithin     = 10 * time.Second
	keepWithin     = 30 * time.Second
)

// Receiver is the endpoint for providers' events.
type Receiver struct {
	Secrets map[string]Secrets // by provider
	// Keep stores an event for good, or fails.
	Keep func(ctx context.Context, provider ledger.Name, id string, body []byte) error
	Log  *slog.Logger

	refusals rate.Sometimes // a flood of forgeries must not fill the log
}

// Serve answers POST /webhooks/NAME until it is told to stop, and then finishes the requests under way.
func (r *Receiver) Serve(ctx context.Context, listener net.Listener) error {
	r.refusals.First, r.refusals.Interval = 10, time.Minute
	routes := http.NewServeMux()
	routes.HandleFunc("POST /webhooks/{provider}", func(w http.ResponseWriter, request *http.Request) {
		status, err := r.receive(w, request)
		if err != nil {
			r.refusals.Do(func() {
				r.Log.Warn("an event was refused", "status", status, "from", request.RemoteAddr, "error", fmt.Sprintf("%.200s", err))
			})
		}
		http.Error(w, http.StatusText(status), status)
	})
	server := &http.Server{Handler: routes, ReadTimeout: readWithin, WriteTimeout: 2*readWithin + keepWithin, MaxHeaderBytes: maxHeader,
		ErrorLog: slog.NewLogLogger(r.Log.Handler(), slog.LevelWarn)}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(netutil.LimitListener(listener, maxConnections)) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Shutdown(context.WithoutCancel(ctx)) // the timeouts bound it
	}
}

func (r *Receiver) receive(w http.ResponseWriter, request *http.Request) (status int, err error) {
	name, id := strings.ToLower(request.PathValue("provider")), request.Header.Get(standardwebhooks.HeaderWebhookID)
	secrets := r.Secrets[name]
	if secrets == nil {
		return http.StatusNotFound, fmt.Errorf("no provider named %q has a webhook secret", name)
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, maxBody))
	if _, long := errors.AsType[*http.MaxBytesError](err); long || len(id) > ledger.MaxKeyLength {
		return http.StatusRequestEntityTooLarge, fmt.Errorf("the limits are %d MB of body and %d bytes of id", maxBody>>20, ledger.MaxKeyLength)
	} else if err != nil {
		return http.StatusBadRequest, err
	}
	if err := secrets.verify(body, request.Header); err != nil {
		return http.StatusUnauthorized, err
	}
	ctx, cancel := context.WithTimeout(request.Context(), keepWithin)
	defer cancel()
	if err := r.Keep(ctx, ledger.NameOf(name), ledger.Storable(id), body); err != nil {
		return http.StatusServiceUnavailable, err
	}
	return http.StatusOK, nil
}
