package main

import (
	"bufio"
	"errors"
	"fmt"
	"iter"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/quagmt/udecimal"
	"github.com/xuri/excelize/v2"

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

	// night makes a year's payments, and the books for them. On the first night, one in a
	// hundred is still under way.
	night := func(first bool) iter.Seq[*sim.Row] {
		return func(book func(*sim.Row) bool) {
			company, balances := sim.NewCompany(1, s.Customers), map[string]udecimal.Decimal{}
			defer func() { provider.SetBalances(balances) }()
			for i := range s.Payments {
				p := company.Ordinary(began.Add(span / time.Duration(s.Payments) * time.Duration(i)))
				changing := i >= s.Payments-s.Payments/100
				if changing {
					p.Created, p.Updated = end, end.Add(time.Minute)
				}
				if changing && first {
					p.Stop("PROCESSING")
					p.Updated = end
				}
				if first || changing {
					provider.Put(p)
				}
				if first && s.Statement != "" && p.Type == sim.OffRamp {
					payouts = append(payouts, p)
				}
				p.Move(balances)
				row := p.Row(i + 1)
				if reference = p.Reference; i%100 < s.Wrong && !changing {
					row.Status = "pending"
				}
				book(row)
			}
		}
	}
	if err := s.writeBooks(night(true)); err != nil {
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
			err = s.writeBooks(night(false))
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

func (s scene) writeBooks(rows iter.Seq[*sim.Row]) error {
	path := filepath.Join(s.Dir, s.Books)
	if filepath.Ext(path) == ".xlsx" {
		return writeWorkbook(path, rows)
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(sim.WriteBooks(file, rows), file.Close())
}

func writeWorkbook(path string, rows iter.Seq[*sim.Row]) error {
	book := excelize.NewFile()
	defer book.Close()
	stream, err := book.NewStreamWriter("Sheet1")
	if err != nil {
		return err
	}
	line := 0
	write := func(cells []string) {
		values := make([]any, len(cells))
		for i, cell := range cells {
			values[i] = cell
		}
		line++
		err = errors.Join(err, stream.SetRow(fmt.Sprint("A", line), values))
	}
	write(sim.Header)
	for row := range rows {
		write(row.Cells())
	}
	return errors.Join(err, stream.Flush(), book.SaveAs(path))
}
