package drill

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
)

// weather is how the provider's API behaves during one job. Without an outage, no request
// fails more than once, so the job has no excuse.
type weather struct {
	provider http.Handler
	name     string // seeds its dice
	rough    bool
	outage   outage

	mu       sync.Mutex
	asked    map[string]int
	withheld bool // the outage met a request
}

// outage is a fault that trying again does not mend.
type outage struct {
	part     part
	customer string
	stalls   bool // past the timeout, in place of an error
}

type part int

const (
	wholeList part = iota + 1 // of the customer's payments
	laterPages
	customerList
	singlePayments
	slippedRows // rows slip between pages, and the API says nothing
)

func (o outage) meets(r *http.Request) bool {
	query := r.URL.Query()
	switch o.part {
	case wholeList:
		return query.Get("customerId") == o.customer
	case laterPages:
		return query.Get("customerId") == o.customer && query.Has("cursor")
	case customerList:
		return r.URL.Path == "/customers"
	case singlePayments:
		return strings.HasPrefix(r.URL.Path, "/transactions/")
	}
	return false
}

func (w *weather) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	if !w.rough {
		w.provider.ServeHTTP(out, r)
		return
	}
	down, target := w.outage.meets(r), r.URL.String()
	w.mu.Lock()
	w.asked[target]++
	try := w.asked[target]
	w.withheld = w.withheld || down
	w.mu.Unlock()

	d := diceFor(w.name, target, try)
	switch {
	case down && w.outage.stalls:
		<-r.Context().Done()
		panic(http.ErrAbortHandler)
	case down:
		out.WriteHeader(http.StatusServiceUnavailable)
	case try == 1 && d.percent(5):
		fail(d, out)
	default:
		if d.percent(5) {
			time.Sleep(30 * time.Millisecond)
		}
		w.provider.ServeHTTP(out, w.shifted(d, r))
	}
}

// fail answers in one of the ways that call for another try.
func fail(d dice, out http.ResponseWriter) {
	switch d.IntN(5) {
	case 0, 1:
		out.WriteHeader(http.StatusTooManyRequests)
	case 2:
		out.WriteHeader(pick(d, http.StatusInternalServerError, http.StatusBadGateway))
	case 3:
		_, _ = fmt.Fprint(out, `{"data":[{"id":"`) // the client may have gone
	default:
		panic(http.ErrAbortHandler)
	}
}

// shifted asks for a short page. It may begin a row early, as when a payment arrives at the
// head of the list, or a row late, as when one leaves it.
func (w *weather) shifted(d dice, r *http.Request) *http.Request {
	query := r.URL.Query()
	if r.URL.Path != "/transactions" || query.Get("size") == "1" {
		return r
	}
	query.Set("size", strconv.Itoa(3+d.IntN(6)))
	if start, err := strconv.Atoi(strings.TrimPrefix(query.Get("cursor"), "c")); err == nil {
		shift := pick(d, 0, 0, -1)
		if w.outage.part == slippedRows {
			shift = pick(d, 0, -1, 1)
		}
		query.Set("cursor", fmt.Sprint("c", start+shift))
	}
	r = r.Clone(r.Context())
	r.URL.RawQuery = query.Encode()
	return r
}

func (w *weather) hasWithheld() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.withheld
}
