package jobs

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/quagmt/udecimal"
	"github.com/xuri/excelize/v2"

	"tieout/ledger"
	"tieout/provider/sim"
	"tieout/reports"
)

// A stand is a kind of provider that shows the payments that it is given. show is told
// all of them each time, and returns the provider's entry in the configuration.
type stand func(w *world) (show func(payouts []*sim.Payout, down bool) string)

// worked returns the provider's entry in one of the worked configurations.
func worked(w *world, name string, changes ...string) string {
	text, err := os.ReadFile(filepath.Join("..", "docs", "providers", name+".yaml"))
	w.must(err)
	_, entry, _ := strings.Cut(string(text), "providers:\n")
	entry, _, _ = strings.Cut(entry, "\nbooks:")
	return strings.NewReplacer(changes...).Replace(entry)
}

// served is an API whose answers a function gives, by path and query.
func served(entry func(w *world, url string) string, answer func(payouts []*sim.Payout, r *http.Request) string) stand {
	return func(w *world) func([]*sim.Payout, bool) string {
		var shown atomic.Pointer[[]*sim.Payout]
		server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			if payouts := shown.Load(); payouts == nil {
				out.WriteHeader(http.StatusBadGateway)
			} else if !strings.HasSuffix(r.Header.Get("Authorization")+r.Header.Get("Api-Key"), "sk_test_key") {
				out.WriteHeader(http.StatusUnauthorized)
			} else if body := answer(*payouts, r); body == "" {
				out.WriteHeader(http.StatusNotFound)
			} else {
				_, _ = io.WriteString(out, body)
			}
		}))
		w.Cleanup(server.Close)
		return func(payouts []*sim.Payout, down bool) string {
			if shown.Store(&payouts); down {
				shown.Store(nil)
			}
			return entry(w, server.URL)
		}
	}
}

func listOf(payouts []*sim.Payout, row func(*sim.Payout) string) string {
	rows := make([]string, len(payouts))
	for i, p := range payouts {
		rows[i] = row(p)
	}
	return "[" + strings.Join(rows, ",\n") + "]"
}

// pageOf gives fewer rows than anyone asks for.
func pageOf(payouts []*sim.Payout, from int) []*sim.Payout {
	return payouts[min(from, len(payouts)):min(from+4, len(payouts))]
}

func withID(id string) func(*sim.Payout) bool { return func(p *sim.Payout) bool { return p.ID == id } }

func bridgeEntry(w *world, url string) string {
	return worked(w, "bridge", "https://api.bridge.xyz", url, "api_key_env: BRIDGE_API_KEY", "api_key_file: key\n    tries: 1\n    requests_per_second: 10000")
}

func bridgeRow(p *sim.Payout) string {
	state := cmp.Or(map[string]string{"SUCCESS": "payment_processed", "TRADING": "in_review", "FAILED": "canceled", "UNKNOWN": "error"}[p.Status], p.Status)
	return fmt.Sprintf(`{"id":%q,"client_reference_id":%q,"state":%q,"on_behalf_of":%q,"amount":"%s","currency":"usd",
		"source":{"payment_rail":"polygon","currency":"usdc"},"destination":{"payment_rail":"spei","currency":"ves"},
		"receipt":{"initial_amount":"%[5]s","developer_fee":"%s","exchange_fee":"%s","gas_fee":"0.0","final_amount":"%s"},"created_at":%q,"updated_at":%q}`,
		p.ID, p.Reference, state, p.Customer, p.Source, p.PartnerFee, p.LumxFee, p.Target, p.Created.Format(time.RFC3339Nano), p.Updated.Format(time.RFC3339Nano))
}

// centsRow has amounts in minor units, and times in Unix milliseconds.
func centsRow(p *sim.Payout) string {
	return fmt.Sprintf(`{"id":%q,"meta":{"ref":%q},"state":%q,"usdc":%s,"ves":%s,"fee":%s,"at":%d,"changed":%d}`, p.ID, p.Reference, p.Status,
		p.Source.Mul64(1e6), p.Target.Mul64(100), p.LumxFee.Add(p.PartnerFee).Mul64(1e6), p.Created.UnixMilli(), p.Updated.UnixMilli())
}

func centsEntry(keys string) func(*world, string) string {
	return func(_ *world, url string) string {
		return fmt.Sprintf(`  - {name: cents, kind: mapped, base_url: %q, api_key_file: key, requests_per_second: 10000, tries: 1, %s,
     minor_units: {USDC: 6, default: 2}, statuses: {settled: success, pending: trading},
     defaults: {type: off_ramp, source_currency: USDC, fee_currency: USDC, target_currency: VES},
     fields: {id: id, reference: meta.ref, status: state, source_amount: usdc, target_amount: ves, provider_fee: fee, created_at: at, updated_at: changed}}
`, url, keys)
	}
}

// exported is the worked export, in a format.
func exported(extension string, write func(w *world, payouts []*sim.Payout) string) stand {
	return func(w *world) func([]*sim.Payout, bool) string {
		return func(payouts []*sim.Payout, down bool) string {
			if path := w.write("exports/payouts_2026-11-01_2026-12-16"+extension, write(w, payouts)); down {
				w.must(os.Remove(path))
			}
			return worked(w, "pago_movil", ".csv ", extension+" ", "    environment: live\n", "    rows: payouts\n")
		}
	}
}

func exportRow(p *sim.Payout) string {
	object := map[string]string{}
	for i, cell := range p.Cells() {
		object[sim.PayoutHeader[i]] = cell
	}
	text, _ := json.Marshal(object)
	return string(text)
}

var csvExport = exported(".csv", func(_ *world, payouts []*sim.Payout) string { return string(sim.WritePayouts(payouts)) })

var stands = map[string]stand{
	"Lumx": served(func(w *world, url string) string { return strings.Replace(w.lumx(""), w.url, url, 1) }, func(payouts []*sim.Payout, r *http.Request) string {
		server, _ := sim.NewServer(sim.Account{Customers: []json.RawMessage{[]byte(`{"id":"ana"}`), []byte(`{"id":"bia"}`)}})
		for _, p := range payouts {
			server.Put(p.Payment)
		}
		answer := httptest.NewRecorder()
		if server.ServeHTTP(answer, r); answer.Code != http.StatusOK {
			return ""
		}
		return answer.Body.String()
	}),
	"Bridge": served(bridgeEntry, func(payouts []*sim.Payout, r *http.Request) string {
		if id, one := strings.CutPrefix(r.URL.Path, "/v0/transfers/"); !one {
			after := len(payouts) - 1
			for after >= 0 && payouts[after].ID != r.FormValue("starting_after") {
				after--
			}
			return `{"count":4,"data":` + listOf(pageOf(payouts, after+1), bridgeRow) + "}"
		} else if i := slices.IndexFunc(payouts, withID(id)); i >= 0 {
			return bridgeRow(payouts[i])
		}
		return ""
	}),
	"a cursor for each customer": served(centsEntry(`rows: result.items, customers: {path: /people}, lists: [{path: "/people/{customer}/payouts"}],
     paging: {by: cursor, param: from, next: result.next}`), func(payouts []*sim.Payout, r *http.Request) string {
		if r.URL.Path == "/people" {
			return `{"result":{"items":[{"id":"ana"},{"id":"bia"}],"next":null}}`
		}
		own := slices.DeleteFunc(slices.Clone(payouts), func(p *sim.Payout) bool { return r.URL.Path != "/people/"+p.Customer+"/payouts" })
		from, _ := strconv.Atoi(r.FormValue("from"))
		next := "null"
		if from+4 < len(own) {
			next = fmt.Sprintf(`"%d"`, from+4)
		}
		return fmt.Sprintf(`{"result":{"items":%s,"next":%s}}`, listOf(pageOf(own, from), centsRow), next)
	}),
	"two lists by offset": served(centsEntry(`lists: [{path: "/payouts?of=ana", read: "/{id}"}, {path: "/payouts?of=bia", read: "/{id}"}], paging: {by: offset, param: skip}`),
		func(payouts []*sim.Payout, r *http.Request) string {
			from, _ := strconv.Atoi(r.FormValue("skip"))
			return listOf(pageOf(slices.DeleteFunc(slices.Clone(payouts), func(p *sim.Payout) bool { return p.Customer != r.FormValue("of") }), from), centsRow)
		}),
	"CSV":  csvExport,
	"JSON": exported(".json", func(_ *world, payouts []*sim.Payout) string { return `{"payouts":` + listOf(payouts, exportRow) + "}" }),
	"JSON Lines": exported(".jsonl", func(_ *world, payouts []*sim.Payout) string {
		return strings.ReplaceAll(strings.Trim(listOf(payouts, exportRow), "[]"), ",\n", "\n")
	}),
	"xlsx": exported(".xlsx", func(w *world, payouts []*sim.Payout) string {
		book := excelize.NewFile()
		w.must(book.SetSheetRow("Sheet1", "A3", &sim.PayoutHeader))
		for i, p := range payouts {
			w.must(book.SetSheetRow("Sheet1", fmt.Sprint("A", i+4), new(p.Cells())))
		}
		content, err := book.WriteToBuffer()
		w.must(err)
		return content.String()
	}),
}

// paying is a company that pays out through one stand, with books that agree.
type paying struct {
	*world
	payouts []*sim.Payout
	show    func([]*sim.Payout, bool) string
}

func newPaying(t *testing.T, kind stand) *paying {
	w := &paying{world: newWorld(t, 1, 0)}
	w.show = kind(w.world)
	for i := range 11 {
		p := w.company.Payout(w.now.Add(-time.Duration(20+i) * day))
		p.Customer = []string{"ana", "bia"}[i%2]
		w.payouts, w.rows = append(w.payouts, p), append(w.rows, p.Row(i+1))
	}
	return w
}

// finds runs, and checks the kinds of the open findings.
func (w *paying) finds(want ...ledger.Kind) *reports.Nightly {
	w.Helper()
	w.providers = w.show(w.payouts, false)
	report := w.run(verdict(nil, len(want)))
	if got := kinds(report.Changes.Open); got != fmt.Sprint(want) {
		w.Fatalf("the findings are %s, want %s", got, want)
	}
	return report
}

func TestEveryKindOfProviderConforms(t *testing.T) {
	for name, scene := range map[string]func(*paying){
		"order and repeats add nothing": func(w *paying) {
			if run := w.finds().Run; run.ProviderRecords != 11 || run.NewVersions != 11 {
				w.Errorf("the first run: %+v", run)
			}
			slices.Reverse(w.payouts)
			w.payouts = slices.Insert(w.payouts, 4, w.payouts[3])
			if run := w.finds().Run; run.ProviderRecords != 11 || run.NewVersions != 0 {
				w.Errorf("the second run: %+v", run)
			}
		},
		"differences are found and corrected": func(w *paying) {
			w.rows[0].Target, w.rows[1].Fee, w.rows[2].ProviderID = "1.00", "0.01", ""
			w.payouts[3].Stop("FAILED")
			w.payouts, w.rows = w.payouts[:10], slices.Delete(w.rows, 9, 10)
			report := w.finds(ledger.MissingAtProvider, ledger.StatusDiffers, ledger.AmountDiffers, ledger.MissingInBooks, ledger.FeeDiffers)
			if corrected := slices.CompactFunc(slices.Clone(report.Changes.Outstanding), func(a, b *ledger.Correction) bool { return a.Subject == b.Subject }); len(corrected) < 5 {
				w.Errorf("only %d have corrections", len(corrected))
			}
			ledgerOf := newEndpoint(w.world)
			w.approveAll()
			_, err := w.post()
			if w.must(err); len(ledgerOf.entries) != len(report.Changes.Outstanding) {
				w.Errorf("%d of %d were posted", len(ledgerOf.entries), len(report.Changes.Outstanding))
			}
			w.finds()
		},
		"an unknown word is unreadable, and its row is not missing": func(w *paying) {
			w.payouts[4].Status = "TELEPORTED"
			if f := w.finds(ledger.Unreadable).Changes.Open[0]; !strings.Contains(strings.ToUpper(f.Message), "TELEPORTED") {
				w.Error(f.Message)
			}
		},
		"unknown is never corrected": func(w *paying) {
			w.payouts[4].Status = "UNKNOWN"
			if corrections := w.finds(ledger.OutcomeUnknown).Run.Corrections; corrections > 0 {
				w.Errorf("%d corrections", corrections)
			}
		},
		"a newer version replaces, and an older does not": func(w *paying) {
			w.finds()
			p := w.payouts[0]
			p.Target, p.Updated = p.Target.Add(udecimal.One), p.Updated.Add(-time.Second)
			w.finds()
			p.Rate, p.Updated = udecimal.Zero, p.Updated.Add(time.Hour)
			w.finds(ledger.AmountDiffers)
		},
		"a payment that vanishes is missing": func(w *paying) {
			w.finds()
			w.payouts = w.payouts[1:]
			w.finds(ledger.MissingAtProvider)
		},
		"down is incomplete, and changes no finding": func(w *paying) {
			w.rows = w.rows[1:]
			w.finds(ledger.MissingInBooks)
			w.providers = w.show(w.payouts, true)
			if report := w.run(ledger.Incomplete); kinds(report.Changes.Open) != "[missing_in_books]" || report.Run.NewCorrections > 0 {
				w.Errorf("%s, and %d new corrections", kinds(report.Changes.Open), report.Run.NewCorrections)
			}
		},
		"check shows a sample": func(w *paying) {
			w.providers = w.show(w.payouts, false)
			checkup := Check(w.Context(), w.config(), w.options())
			if w.must(checkup.Err()); checkup.Providers[0].Agreed < 4 || checkup.Providers[0].Agreed != len(checkup.Providers[0].Sample) {
				w.Errorf("%+v", checkup.Providers[0])
			}
		},
	} {
		for kind, stand := range stands {
			t.Run(name+"/"+kind, func(t *testing.T) {
				t.Parallel()
				scene(newPaying(t, stand))
			})
		}
	}
}
