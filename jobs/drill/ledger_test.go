package drill

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"sync"
	"testing"

	"tieout/ledger"
)

// generalLedger is the endpoint that corrections are posted to. The books' rows do not show them.
type generalLedger struct {
	t     *testing.T
	seed  uint64
	rough bool

	mu      sync.Mutex
	entries []ledger.CorrectionJSON
	keys    map[string]string // the body that each posted
	tried   map[string]bool
}

func (l *generalLedger) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the sender was cut off
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	key := r.Header.Get("Idempotency-Key")
	d, faulty := diceFor(l.seed, key), l.rough && !l.tried[key]
	if l.tried[key] = true; faulty && d.percent(3) {
		out.WriteHeader(pick(d, http.StatusTooManyRequests, http.StatusServiceUnavailable))
		return
	}

	switch earlier, known := l.keys[key]; {
	case !known:
		var entry ledger.CorrectionJSON
		if err := json.Unmarshal(body, &entry); err != nil {
			l.t.Errorf("the ledger cannot read %s: %v", body, err)
		}
		l.entries, l.keys[key] = append(l.entries, entry), string(body)
	case earlier != string(body):
		l.t.Errorf("promise 5: %s was sent as\n%s\nand then as\n%s", key, earlier, body)
	}
	if faulty && d.percent(5) {
		panic(http.ErrAbortHandler) // it is posted, and tieout does not hear so
	}
}

// forgetKeys lets a day pass: whatever is sent again will be posted again.
func (l *generalLedger) forgetKeys() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.keys, l.tried = map[string]string{}, map[string]bool{}
}

func (l *generalLedger) posted() []ledger.CorrectionJSON {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.entries)
}
