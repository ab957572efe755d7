// Package sim is a stand-in for Lumx: a server that pages and throttles as the
// documentation says that Lumx does, and a company whose payments fill it. It serves the
// demo, the benchmark and tests, and shares no code with the reader that it exercises.
package sim

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quagmt/udecimal"
	"golang.org/x/time/rate"
)

// Faults are the ways in which the server is hard to read.
type Faults struct {
	Latency     time.Duration `json:"latency,omitempty"`
	Limit       int           `json:"limit,omitempty"`        // requests a second; more get a 429
	RefuseEvery int           `json:"refuse_every,omitempty"` // a 429 for every so many requests
}

// Account is all that the server holds, as it is kept in a file.
type Account struct {
	Faults       Faults                      `json:"faults"`
	Customers    []json.RawMessage           `json:"customers"`
	Accounts     []json.RawMessage           `json:"accounts"`
	Transactions []json.RawMessage           `json:"transactions"`
	Balances     map[string]udecimal.Decimal `json:"balances"` // USDC, by customer; one that has none is not approved
}

// Server serves an account. It takes any key.
type Server struct {
	requests atomic.Int64
	refused  atomic.Int64
	limiter  *rate.Limiter

	mu         sync.RWMutex
	account    Account
	places     map[string]int   // by id
	byCustomer map[string][]int // "" holds them all
}

// NewServer returns a server for an account.
func NewServer(account Account) (*Server, error) {
	transactions := account.Transactions
	account.Transactions = nil
	s := &Server{account: account, places: map[string]int{}, byCustomer: map[string][]int{}, limiter: rate.NewLimiter(rate.Inf, 0)}
	if limit := account.Faults.Limit; limit > 0 {
		s.limiter = rate.NewLimiter(rate.Limit(limit), limit)
	}
	for i, raw := range transactions {
		var tx struct {
			ID, CustomerID string
			Request        struct{ To string }
		}
		if err := json.Unmarshal(raw, &tx); err != nil {
			return nil, fmt.Errorf("transaction %d: %w", i+1, err)
		}
		s.put(tx.ID, raw, tx.CustomerID, tx.Request.To)
	}
	return s, nil
}

// Put adds a payment, or replaces the one that has its id.
func (s *Server) Put(p *Payment) { s.put(p.ID, p.JSON(), p.Customer, p.To) }

func (s *Server) put(id string, raw []byte, customer, recipient string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if place, known := s.places[id]; known {
		s.account.Transactions[place] = raw
		return
	}
	place := len(s.account.Transactions)
	s.account.Transactions = append(s.account.Transactions, raw)
	s.places[id] = place
	s.byCustomer[""] = append(s.byCustomer[""], place)
	for _, owner := range [...]string{customer, recipient} {
		if owner != "" {
			s.byCustomer[owner] = append(s.byCustomer[owner], place)
		}
	}
}

// SetBalances replaces what the customers' wallets hold.
func (s *Server) SetBalances(balances map[string]udecimal.Decimal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.account.Balances = maps.Clone(balances)
}

// TakeCounts returns how many requests came, and how many were refused, since it was last called.
func (s *Server) TakeCounts() (requests, refused int64) { return s.requests.Swap(0), s.refused.Swap(0) }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	faults := s.account.Faults
	time.Sleep(faults.Latency)
	w.Header().Set("Content-Type", "application/json")
	if n := s.requests.Add(1); !s.limiter.Allow() || faults.RefuseEvery > 0 && n%int64(faults.RefuseEvery) == 0 {
		s.refused.Add(1)
		http.Error(w, `{"code":"TOO_MANY_REQUESTS"}`, http.StatusTooManyRequests)
		return
	}

	s.mu.RLock()
	defer s.mu.RUnlock()
	place, found := s.places[strings.TrimPrefix(r.URL.Path, "/transactions/")]
	customer, one := strings.CutPrefix(r.URL.Path, "/customers/")
	switch balance, approved := s.account.Balances[customer]; {
	case one && approved && r.URL.Query().Get("includeBalances") == "true":
		_, _ = fmt.Fprintf(w, `{"id":%q,"wallets":[{"blockchain":"POLYGON","isDefault":true,"balances":[{"currency":"USDC","amount":%q}]}]}`, customer, amount(balance, "USDC"))
	case one:
		_, _ = fmt.Fprintf(w, `{"id":%q}`, customer) // the client may have gone
	case r.URL.Path == "/customers":
		page(w, r, len(s.account.Customers), func(i int) []byte { return s.account.Customers[i] })
	case r.URL.Path == "/accounts":
		page(w, r, len(s.account.Accounts), func(i int) []byte { return s.account.Accounts[i] })
	case r.URL.Path == "/transactions":
		places := s.byCustomer[r.URL.Query().Get("customerId")]
		page(w, r, len(places), func(i int) []byte { return s.account.Transactions[places[i]] })
	case found:
		_, _ = w.Write(s.account.Transactions[place]) // the client may have gone
	default:
		http.Error(w, `{"code":"NOT_FOUND"}`, http.StatusNotFound)
	}
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func page(w http.ResponseWriter, r *http.Request, total int, row func(int) []byte) {
	size, err := strconv.Atoi(r.URL.Query().Get("size"))
	if err != nil {
		size = 25
	}
	start, _ := strconv.Atoi(strings.TrimPrefix(r.URL.Query().Get("cursor"), "c")) // none is the start
	if size < 1 || size > 100 || start < 0 {
		http.Error(w, `{"code":"VALIDATION_ERROR"}`, http.StatusBadRequest)
		return
	}
	end, next := min(start+size, total), "null"
	if end < total {
		next = fmt.Sprintf(`"c%d"`, end)
	}

	body := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(body)
	body.Reset()
	body.WriteString(`{"data":[`)
	for i := start; i < end; i++ {
		if i > start {
			body.WriteByte(',')
		}
		body.Write(row(i))
	}
	fmt.Fprintf(body, `],"pagination":{"size":%d,"total":%d,"hasNextPage":%t,"nextCursor":%s}}`, size, total, end < total, next)
	w.Header().Set("Content-Length", strconv.Itoa(body.Len()))
	_, _ = w.Write(body.Bytes()) // the client may have gone
}
