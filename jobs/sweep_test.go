package jobs

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"tieout/ledger"
	"tieout/provider/sim"
)

// answer is a page of the simulator's, open to editing.
type answer struct {
	Data       []map[string]json.RawMessage `json:"data"`
	Pagination map[string]any               `json:"pagination,omitempty"`
	NextCursor any                          `json:"nextCursor,omitempty"`
}

// editPages changes each page of a customer's transactions on its way out.
func (w *world) editPages(edit func(r *http.Request, page *answer)) {
	w.intercept(func(out http.ResponseWriter, r *http.Request) bool {
		if !r.URL.Query().Has("customerId") {
			return false
		}
		recorder := httptest.NewRecorder()
		w.provider.ServeHTTP(recorder, r)
		var page answer
		_ = json.Unmarshal(recorder.Body.Bytes(), &page)
		edit(r, &page)
		return json.NewEncoder(out).Encode(page) == nil
	})
}

func TestPaging(t *testing.T) {
	first := func(r *http.Request) bool { return !r.URL.Query().Has("cursor") }
	for name, c := range map[string]struct {
		edit    func(*http.Request, *answer)
		problem string
	}{
		"the cursor at the top level": {edit: func(_ *http.Request, p *answer) { p.NextCursor, p.Pagination = p.Pagination["nextCursor"], nil }},
		"an empty page with a cursor": {edit: func(r *http.Request, p *answer) {
			if first(r) {
				p.Data, p.Pagination["nextCursor"] = p.Data[:0], "c0"
			}
		}},
		"small pages that overlap": {edit: func(r *http.Request, p *answer) {
			var start int
			if _, _ = fmt.Sscanf(r.URL.Query().Get("cursor"), "c%d", &start); len(p.Data) > 30 {
				p.Data, p.Pagination = p.Data[:30], map[string]any{"nextCursor": fmt.Sprint("c", start+23)}
			}
		}},
		"a cursor that comes round":      {func(_ *http.Request, p *answer) { p.Pagination = map[string]any{"nextCursor": "c0"} }, "came round"},
		"a full page with no paging":     {func(_ *http.Request, p *answer) { p.Pagination = nil }, "a full page has no nextCursor"},
		"more to come and no cursor":     {func(_ *http.Request, p *answer) { delete(p.Pagination, "nextCursor") }, "no nextCursor"},
		"fewer rows than its own count":  {func(_ *http.Request, p *answer) { p.Data = p.Data[1:] }, "the provider counts 250"},
		"the list under some other name": {func(_ *http.Request, p *answer) { p.Data = nil }, `list under "data"`},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 1, 250)
			w.editPages(c.edit)
			want := ledger.Reconciled
			if c.problem != "" {
				want = ledger.Incomplete
			}
			if run := w.run(want).Run; run.OpenFindings > 0 || !strings.Contains(run.Problem, c.problem) {
				t.Errorf("%+v", run)
			}
		})
	}
}

func TestARepeatedRowDoesNotStandInForOneThatSlipped(t *testing.T) {
	for name, c := range map[string]struct {
		repeated func(pass int) int // which row comes in place of the first
		want     ledger.Verdict
	}{
		"once":       {func(pass int) int { return max(0, 2-pass) }, ledger.Reconciled},
		"every time": {func(pass int) int { return pass }, ledger.Incomplete},
	} {
		t.Run(name, func(t *testing.T) {
			w, pass := newWorld(t, 1, 20), 0
			for _, row := range w.rows {
				row.ProviderID = ""
			}
			w.editPages(func(_ *http.Request, p *answer) {
				pass++
				p.Data[0] = p.Data[c.repeated(pass)]
			})
			if run := w.run(c.want).Run; run.OpenFindings > 0 || pass < 2 {
				t.Errorf("after %d passes: %+v", pass, run)
			}
		})
	}
}

func TestABadAnswerIsAskedForAgain(t *testing.T) {
	for name, bad := range map[string]func(http.ResponseWriter, *http.Request){
		"a proxy's page": func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>Sign in</html>")) },
		"half the JSON":  func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(`{"data": [{"id": "a"`)) },
		"half the body": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "999")
			_, _ = w.Write([]byte(`{"data": []}`))
		},
		"no answer": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, 1, 5)
			var requests atomic.Int64
			w.intercept(func(out http.ResponseWriter, r *http.Request) bool {
				spoilt := requests.Add(1) == 2
				if spoilt {
					bad(out, r)
				}
				return spoilt
			})
			if run := w.run(ledger.Reconciled).Run; run.Requests != 4 {
				t.Errorf("%d requests", run.Requests)
			}
		})
	}
}

func TestAnUnreadCustomerLeavesTheOthersReconciled(t *testing.T) {
	w := newWorld(t, 3, 60)
	broken := w.payments[0].Customer
	w.rows[0].Fee = "0.01"
	w.run(ledger.Differences)
	for i, p := range w.payments {
		if p.Customer != broken {
			w.rows[i].Status = "pending"
			break
		}
	}
	w.intercept(func(out http.ResponseWriter, r *http.Request) bool {
		down := r.URL.Query().Get("customerId") == broken
		if down {
			out.WriteHeader(http.StatusInternalServerError)
		}
		return down
	})
	report := w.run(ledger.Incomplete)
	if got := kinds(report.Changes.Open); got != "[status_differs fee_differs]" || !strings.Contains(report.Run.Problem, broken) {
		t.Errorf("%s: %s", got, report.Run.Problem)
	}
}

func TestPaymentsOfNoListedCustomerAreFound(t *testing.T) {
	w := newWorld(t, 2, 10)
	stray := w.company.Ordinary(w.now.Add(-9 * day))
	stray.Customer = "closed"
	w.provider.Put(stray)
	if got := kinds(w.run(ledger.Differences).Changes.Open); got != "[missing_in_books]" {
		t.Error(got)
	}
}

func TestMetadataIsReadOncePerVersion(t *testing.T) {
	w := newWorld(t, 1, 20)
	for _, row := range w.rows[:5] {
		row.ProviderID = ""
	}
	w.editPages(func(_ *http.Request, page *answer) {
		for _, row := range page.Data {
			delete(row, "metadata")
			delete(row, "customerId")
		}
	})
	first, second := w.run(ledger.Reconciled).Run, w.run(ledger.Reconciled).Run
	if first.Requests != 3+5 || second.Requests != 3 || len(w.story(w.payments[0].Reference).Versions) != 1 {
		t.Errorf("%d requests, then %d", first.Requests, second.Requests)
	}
}

func TestAVanishedPaymentIsMissing(t *testing.T) {
	w := newWorld(t, 1, 10)
	w.run(ledger.Reconciled)
	w.serve(w.company.Account())
	for _, p := range w.payments[1:] {
		w.provider.Put(p)
	}
	if open := w.run(ledger.Differences).Changes.Open; kinds(open) != "[missing_at_provider]" || !strings.Contains(open[0].Message, "once listed") {
		t.Error(kinds(open))
	}
}

func TestUnreadableRecordsAreFindings(t *testing.T) {
	onBothStores(t, func(t *testing.T, store string) {
		w := newWorld(t, 1, 10)
		w.store = store
		w.editPages(func(_ *http.Request, page *answer) {
			page.Data[0]["state"] = json.RawMessage(`{"status": "NEW\u0000WORD"}`)
			page.Data = append(page.Data, nil)
		})
		if got := kinds(w.run(ledger.Differences).Changes.Open); got != "[unreadable unreadable]" {
			t.Error(got)
		}
	})
}

func TestARefusedKeyFailsAtOnce(t *testing.T) {
	w := newWorld(t, 1, 1)
	var requests atomic.Int64
	w.intercept(func(out http.ResponseWriter, r *http.Request) bool {
		requests.Add(1)
		http.Error(out, r.Header.Get("Authorization"), http.StatusUnauthorized)
		return true
	})
	_, err := w.try(t.Context())
	if err == nil || !strings.Contains(err.Error(), "Check the file key") || strings.Contains(err.Error(), "sk_test_key") || requests.Load() != 1 {
		t.Errorf("after %d requests: %v", requests.Load(), err)
	}
}

func TestOneListSparesARequestForEachCustomer(t *testing.T) {
	w := newWorld(t, 150, 250)
	w.providers = w.lumx("one_list: true")
	if run := w.run(ledger.Reconciled).Run; run.Requests != 2+3 || run.ProviderRecords != 250 {
		t.Errorf("%+v", run)
	}
	w.intercept(func(out http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != "/transactions" || r.FormValue("cursor") == "" {
			return false
		}
		out.WriteHeader(http.StatusBadGateway)
		return true
	})
	w.rows = append(w.rows, w.company.Ordinary(w.now.Add(-day)).Row(999))
	if report := w.run(ledger.Incomplete); report.Run.OpenFindings > 0 || report.Run.Requests != 2+3 {
		t.Errorf("%+v", report.Run)
	}
}

func TestAFamiliarRowIsReadAgainWhenItsMeaningMayHaveChanged(t *testing.T) {
	onBothStores(t, func(t *testing.T, store string) {
		w := newWorld(t, 2, 30)
		w.store = store
		w.run(ledger.Reconciled)
		w.run(ledger.Reconciled)
		w.providers = w.lumx("reference_key: elsewhere")
		if run := w.run(ledger.Reconciled).Run; run.NewVersions != 30 {
			t.Errorf("%d new versions under another reference_key", run.NewVersions)
		}

		// A row changes and changes back, and its time never does.
		p := w.payments[slices.IndexFunc(w.payments, func(p *sim.Payment) bool { return p.Type == sim.OnRamp })]
		for _, step := range []struct {
			status  string
			verdict ledger.Verdict
		}{{"FAILED", ledger.Differences}, {"SUCCESS", ledger.Reconciled}} {
			p.Status = step.status
			w.provider.Put(p)
			w.run(step.verdict)
		}
	})
}

func TestAnUpdateTimeInTheFutureHidesNoLaterChange(t *testing.T) {
	w := newWorld(t, 1, 10)
	p := w.company.Payment(sim.OnRamp, "PIX", w.now.Add(-9*day))
	p.Updated = p.Updated.AddDate(10, 0, 0)
	w.book(p)
	w.run(ledger.Reconciled)
	p.Stop("FAILED")
	p.Updated = w.now.Add(-day)
	w.provider.Put(p)
	if got := kinds(w.run(ledger.Differences).Changes.Open); got != "[status_differs]" {
		t.Error(got)
	}
}
