package jobs

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tieout/jobs/config"
	"tieout/ledger"
	"tieout/provider/sim"
)

const demoMark = "# Written by tieout demo."

const demoConfig = demoMark + ` Edit books.csv or lumx.json, then: tieout run
timezone: America/Sao_Paulo
store: tieout.db
reports: reports
providers:
  - name: lumx
    kind: simulated     # Lumx's API, served on loopback from this file while a command runs
    file: lumx.json
    requests_per_second: 100
  - name: payouts
    kind: mapped        # a second provider, read from its export
    file: payouts.csv
    covers: {from: FROM, through: THROUGH}
    balances: payouts-balances.csv
    fields:
      id: id
      idempotency_key: idempotency_key
      quote_id: quote_id
      status: status
      reason: error_code
      source_amount: amount
      source_currency: currency
      target_amount: amount_ves
      provider_fee: fee
      fee_currency: currency
      created_at: created_at
      updated_at: updated_at
    defaults: {type: off_ramp, rail: pago_movil, target_currency: VES}
    reference_pattern: '(.+)-retry\d+'
    statuses: {pending: processing, settled: succeeded}
books:
  file: books.csv
  payouts_booked: when_sent
evidence:
  folder: statements
close:
  opening: {month: OPENING, file: opening.csv}
  fees: [{basis_points: 15, flat: 1}]
rates: {file: rates.csv, currency: USD}
export:
  carry: {USDC: USD, BRL: rates, MXN: rates, COP: rates, EUR: rates, VES: rates}
accounts:
  wallet: 1120 Stablecoin wallet
  in_transit: 1130 Payouts in transit
  due_from_provider: 1140 Due from provider
  returns_due: 1150 Returns due
  overpayments: 1160 Overpayments
  collections: 1210 Collections
  transfers: 1290 Transfers
  payouts: 2110 Payouts
  conversion: 3900 Currency conversion
  fees: 6210 Payment fees
  return_losses: 6220 Return losses
`

// Demo is a workspace to explore.
type Demo struct {
	Config  *config.Config
	Explain string       // a reference worth explaining
	Month   ledger.Month // one to close
}

// WriteDemo fills a folder with a simulated provider, another's export, books and a configuration. It starts
// an earlier demo afresh, and refuses a folder that holds anything else.
func WriteDemo(ctx context.Context, dir string, now time.Time) (*Demo, error) {
	path := filepath.Join(dir, "tieout.yaml")
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if len(entries) > 0 {
		earlier, _ := os.ReadFile(path) // none is no demo
		if !bytes.HasPrefix(earlier, []byte(demoMark)) || !bytes.Contains(earlier, []byte("kind: simulated")) {
			return nil, config.Errorf("%s is not empty, and is not an earlier demo. Name another folder with --dir", dir)
		}
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "tieout.db") {
			if err := os.Remove(filepath.Join(dir, entry.Name())); err != nil {
				return nil, err
			}
		}
	}

	demo, first := sim.NewDemo(now), ledger.DayOf(now).Month()-3 // before any payment
	zone, _ := time.LoadLocation("America/Sao_Paulo")            // the zones are built in
	payouts := sim.NewPayouts(now, zone)
	settings := strings.NewReplacer("OPENING", first.String(), "FROM", first.First().String(), "THROUGH", ledger.DayOf(now.In(zone)).String()).Replace(demoConfig)
	account, err := json.MarshalIndent(demo.Account, "", " ")
	var rows bytes.Buffer
	if err := errors.Join(err, sim.WriteBooks(&rows, slices.Values(slices.Concat(demo.Rows, payouts.Rows))), os.MkdirAll(filepath.Join(dir, "statements"), 0o700)); err != nil {
		return nil, err
	}
	for name, content := range map[string][]byte{"tieout.yaml": []byte(settings), "lumx.json": account, "books.csv": rows.Bytes(),
		"statements/bank.csv": demo.Statement, "opening.csv": append(demo.Opening, "payouts,USDC,400000\n"...), "outside.csv": demo.Outside,
		"payouts.csv": payouts.Export, "payouts-balances.csv": payouts.Held, "rates.csv": demoRates(first)} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return nil, err
		}
	}
	c, err := config.Load(path)
	if err != nil {
		return nil, err
	}
	s, err := openStore(ctx, c)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	at := ledger.At(now)
	vouched := &ledger.Attestation{Subject: ledger.PaymentSubject(ledger.NameOf("lumx"), demo.Attest), Claim: ledger.Claim{
		Fate: ledger.FateCredited, Day: at.Day(c.Timezone.Location), By: "Treasury", Reason: "the supplier confirmed by mail", Recorded: at,
	}}
	_, err = addEvidence(ctx, s, c.Rules().Rails, nil, nil, []*ledger.Attestation{vouched}, at)
	return &Demo{c, demo.Explain, at.Day(c.Timezone.Location).Month() - 1}, err
}

// demoRates gives made-up rates for the first day of each month that the demo touches.
func demoRates(first ledger.Month) []byte {
	rates := []byte("date,currency,rate\n")
	for month := first; month <= first+4; month++ {
		for _, rate := range []string{"USDC,1", "BRL,0.1848", "MXN,0.0548", "COP,0.000245", "EUR,1.0858", "VES,0.00324"} {
			rates = fmt.Appendf(rates, "%s,%s\n", month.First(), rate)
		}
	}
	return rates
}
