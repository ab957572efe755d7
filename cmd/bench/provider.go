package main

import (
	"bufio"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/quagmt/udecimal"

	"tieout/provider/sim"
)

// serve is the provider's process. It answers a line for each line that it is sent, and
// ends with its input.
func (s scene) serve() error {
	account := sim.NewCompany(1, s.Customers).Account()
	account.Faults = sim.Faults{Latency: s.Latency, Limit: s.Limit}
	provider, err := sim.NewServer(account)
	if err != nil {
		return err
	}
	end, reference := time.Now().Add(-2*time.Hour), ""
	began, span := end.AddDate(-1, 0, 0), 365*24*time.Hour
	if s.Month {
		began, span = lastMonth().Add(24*time.Hour), 27*24*time.Hour
	}
	var payouts []*sim.Payment
	nights := 0

	// night makes a year's payments, and the books for them. One in a hundred is still under
	// way on the first night or, where they arrive night by night, a tenth of the latest.
	night := func(book func(*sim.Row) bool) {
		company, balances := sim.NewCompany(1, s.Customers), map[string]udecimal.Decimal{}
		var exported []*sim.Payout
		nights++
		count, settled := s.Payments, s.Payments-s.Payments/100
		if s.Nights > 0 {
			count = s.Payments * nights / s.Nights
			settled = count - s.Payments/s.Nights/10
		}
		for i := range count {
			at := began.Add(span / time.Duration(s.Payments) * time.Duration(i))
			var p *sim.Payment
			if s.Export {
				exported = append(exported, company.Payout(at))
				p = exported[i].Payment
			} else {
				p = company.Ordinary(at)
			}
			changing := i >= settled
			if changing && s.Nights == 0 {
				p.Created, p.Updated = end, end.Add(time.Minute)
			}
			if changing && (nights == 1 || s.Nights > 0) {
				p.Stop("PROCESSING")
				p.Updated = p.Created
			}
			if nights == 1 || changing || s.Nights > 0 && i >= count-2*s.Payments/s.Nights {
				provider.Put(p)
			}
			if nights == 1 && s.Statement != "" && p.Type == sim.OffRamp {
				payouts = append(payouts, p)
			}
			p.Move(balances)
			row := p.Row(i + 1)
			if reference = p.Reference; i%100 < s.Wrong && !changing {
				row.Status = "pending"
			}
			book(row)
		}
		if provider.SetBalances(balances); s.Export {
			check(os.WriteFile(filepath.Join(s.Dir, "export.csv"), sim.WritePayouts(exported), 0o600))
		}
	}
	if err := s.writeBooks(night); err != nil {
		return err
	}
	if s.Statement != "" {
		if err := s.writeStatement(payouts); err != nil {
			return err
		}
	}
	server := httptest.NewServer(provider)
	defer server.Close()

	for orders := bufio.NewScanner(os.Stdin); orders.Scan(); {
		answer := server.URL
		switch orders.Text() {
		case "change":
			err = s.writeBooks(night)
		case "reference":
			answer = reference
		case "count":
			requests, refused := provider.TakeCounts()
			answer = fmt.Sprintf("%d requests, %d refused", requests, refused)
		}
		if runtime.GC(); err != nil { // not while tieout is being timed
			return err
		}
		fmt.Println(answer)
	}
	return nil
}

func lastMonth() time.Time {
	now := time.Now().UTC()
	return time.Date(now.Year(), now.Month()-1, 1, 0, 0, 0, 0, time.UTC)
}
