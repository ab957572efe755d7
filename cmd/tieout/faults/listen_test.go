package faults

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"tieout/internal/retry"
	"tieout/ledger"
	"tieout/provider/sim"
	"tieout/provider/webhook"
)

func TestKilledWhileEventsComeLosesNoneThatItAnswered(t *testing.T) {
	t.Parallel()
	onBothStores(t, "listen", func(w *world) {
		const secret = "whsec_c2VjcmV0"
		w.write("secret", secret)
		w.write("tieout.yaml", strings.Replace(w.read("tieout.yaml"), "api_key_file", "webhook_secret_file: secret, api_key_file", 1))
		listen := func() (*process, *webhook.Handler) {
			w.write("endpoint", "")
			p := w.launch("sh", "-c", `exec "$0" listen --addr 127.0.0.1:0 >endpoint`, binary)
			p.until(func() bool { return strings.HasSuffix(w.read("endpoint"), "\n") })
			secrets, err := webhook.ParseSecrets(secret)
			w.must(err)
			return p, &webhook.Handler{URL: strings.Fields(w.read("endpoint"))[2], Secrets: secrets, Client: retry.Network{}.NewClient(time.Minute, 16), Retry: retry.Policy{Tries: 1}}
		}
		company := sim.NewCompany(7, customers)
		company.Customers = company.Customers[:4]
		payment := company.Ordinary(began).JSON() // the world's first, which the provider does not have
		known := company.Payment(sim.OnRamp, "PIX", began).JSON()

		p, lumx := listen()
		var sent atomic.Int64
		var answered sync.Map
		var senders sync.WaitGroup
		for i := range 16 {
			body := fmt.Appendf(nil, `{"eventType":"onramp.success","data":%s}`, [][]byte{payment, known}[i%2])
			senders.Go(func() {
				for id := fmt.Sprint(sent.Add(1)); lumx.Send(w.Context(), ledger.Event{ID: id, Body: body}) == nil; id = fmt.Sprint(sent.Add(1)) {
					answered.Store(id, true)
				}
			})
		}
		p.until(func() bool { return sent.Load() > 1000 })
		p.kill()
		senders.Wait()
		for _, id := range w.column(`SELECT id FROM tieout_events`) {
			answered.Delete(id)
		}
		for id := range answered.Range {
			w.Errorf("event %s was answered, and is not in the store", id)
		}

		p, _ = listen()
		p.until(func() bool { return len(w.column(`SELECT id FROM tieout_versions`)) == 1 })
		w.must(p.command.Process.Signal(syscall.SIGTERM))
		p.exits(exitDone)
		w.start("run").exits(exitFindings)
	})
}
