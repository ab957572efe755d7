package reports

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"tieout/ledger"
	"tieout/ledger/money"
)

// Metrics is what a monitor is told.
type Metrics struct {
	Runs        []ledger.Run
	Open        []*ledger.Finding
	InTransit   []*ledger.Payout
	Failed      bool // the last run, even if it never got so far as to be recorded
	AlertFailed bool
}

// Save writes the metrics as a Prometheus textfile, whole or not at all. Unlike tieout's
// other files it is readable by all, since the exporter runs as another user.
func (m Metrics) Save(path string) error {
	registry := prometheus.NewRegistry()
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		g := prometheus.NewGaugeVec(prometheus.GaugeOpts{Namespace: "tieout", Name: name, Help: help}, labels)
		registry.MustRegister(g)
		return g
	}
	one := map[bool]float64{true: 1}
	var last, whole ledger.Run
	for _, last = range m.Runs {
		if last.Verdict == ledger.Reconciled || last.Verdict == ledger.Differences {
			whole = last
		}
	}
	if m.Failed {
		last.Verdict = ledger.Aborted
	}
	gauge("last_success_timestamp_seconds", "When a run last read everything.").WithLabelValues().Set(float64(whole.Finished.In(time.UTC).Unix()))
	gauge("last_run_timestamp_seconds", "When the last run began.").WithLabelValues().Set(float64(last.Started.In(time.UTC).Unix()))
	gauge("corrections_waiting", "Corrections not yet posted, at the last run that read everything.").WithLabelValues().Set(float64(whole.Corrections))
	gauge("alert_failed", "1 if the last run's alert could not be sent.").WithLabelValues().Set(one[m.AlertFailed])
	verdicts := gauge("last_run_verdict", "1 for the last run's verdict.", "verdict")
	for _, verdict := range []ledger.Verdict{ledger.Reconciled, ledger.Differences, ledger.Incomplete, ledger.Aborted} {
		verdicts.WithLabelValues(string(verdict)).Set(one[verdict == last.Verdict])
	}

	findings := gauge("open_findings", "Findings that are open.", "severity")
	for severity := ledger.Low; severity <= ledger.Critical; severity++ {
		findings.WithLabelValues(severity.String())
	}
	for _, f := range m.Open {
		findings.WithLabelValues(f.Severity.String()).Inc()
	}
	var totals money.Totals
	for _, p := range m.InTransit {
		totals.Add(p.Amount)
	}
	inTransit := gauge("in_transit", "Payouts sent and not credited, at their target amounts.", "currency")
	for currency, total := range totals {
		inTransit.WithLabelValues(currency.String()).Set(total.InexactFloat64()) //nolint:forbidigo // a sample is a float
	}
	return prometheus.WriteToTextfile(path, registry)
}
