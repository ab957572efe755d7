package jobs

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/quagmt/udecimal"

	"tieout/ledger"
	"tieout/ledger/match"
	"tieout/ledger/money"
	"tieout/provider/sim"
)

// noon is of a day in 2026, as MM-DD.
func noon(date string) time.Time {
	at, _ := time.Parse(time.DateOnly, "2026-"+date)
	return at.Add(15 * time.Hour)
}

// november is a world with an on-ramp in October and one in November, both its first customer's.
type november struct {
	*world
	customer     string
	old, current *sim.Payment
}

func newNovember(t *testing.T, customers int) *november {
	n := &november{world: newWorld(t, customers, 0)}
	n.customer = n.company.Customers[0]
	n.old, n.current = n.payment(sim.OnRamp, "10-20"), n.payment(sim.OnRamp, "11-10")
	n.hold(nil)
	return n
}

func (n *november) payment(kind, date string) *sim.Payment {
	p := n.company.Payment(kind, "PIX", noon(date))
	p.Customer = n.customer
	n.book(p)
	return p
}

func (n *november) holdMore(amount string) {
	n.hold(map[string]udecimal.Decimal{n.customer: udecimal.MustParse(amount)})
}

func (n *november) opens(amount udecimal.Decimal) {
	n.settings += fmt.Sprintf("\nclose: {opening: {month: 2026-11, balances: {%s: {USDC: %s}}}}", n.customer, amount)
}

func (n *november) both() udecimal.Decimal { return n.old.Target.Add(n.current.Target) }

func (n *november) states(customer string, amount udecimal.Decimal) {
	n.books = "file: books.csv, balances: balances.csv"
	n.write("balances.csv", fmt.Sprintf("customer_id,currency,amount\n%s,USDC,%s\n", customer, amount))
}

// posts gives the books lines: the current on-ramp's, and more.
func (n *november) posts(more ...string) {
	n.books = "file: books.csv, lines: lines.csv"
	n.write("lines.csv", "books_id,correction_id,date,customer_id,account,currency,amount\n"+onRampLines("2,,2026-11-10", n.current)+strings.Join(more, "\n")+"\n")
}

func onRampLines(idsAndDate string, p *sim.Payment) string {
	fees := p.LumxFee.Add(p.PartnerFee)
	return fmt.Sprintf("%s,,wallet,USDC,%s\n%[1]s,,fees,USDC,%[3]s\n%[1]s,,conversion,USDC,-%[4]s\n%[1]s,,conversion,BRL,%[5]s\n%[1]s,,collections,BRL,-%[5]s\n",
		idsAndDate, p.Target, fees, p.Target.Add(fees), p.Source)
}

func (n *november) imports(customer, amount, booked string) *Imported {
	n.Helper()
	file := n.write("outside.csv", fmt.Sprintf("customer_id,date,currency,amount,hash,booked_on\n%s,2026-11-20,USDC,%s,0xabc,%s\n", customer, amount, booked))
	imported, err := n.results().ImportOutside(n.Context(), file, "Treasury", n.options())
	n.must(err)
	return imported
}

func (n *november) postAll() {
	n.run(ledger.Differences)
	n.approveAll()
	_, err := n.post()
	n.must(err)
}

// ties checks that November ties, at a balance in the books and with so many open findings.
func (n *november) ties(books udecimal.Decimal, findings int) *Closed {
	n.Helper()
	closed := n.close("2026-11", false)
	if !closed.Ties || closed.OpenFindings != findings || !closed.Currencies[0].Books.Equal(books) {
		n.Errorf("want a tie at %s with %d findings: %+v %v", books, findings, closed.Figures, n.stored())
	}
	return closed
}

func (n *november) says(closed *Closed, text string) {
	if n.Helper(); !strings.Contains(fmt.Sprint(closed.Inferences, closed.Obstacles), text) {
		n.Errorf("nothing says %q: %v %v", text, closed.Inferences, closed.Obstacles)
	}
}

func TestACloseCountsEveryLineOnTheWallet(t *testing.T) {
	deposit := udecimal.MustParse("250")
	for name, test := range map[string]func(n *november, old string){
		"with no id": func(n *november, old string) {
			for _, line := range []string{",,2026-11-12,", ",,2026-11-12," + n.customer, ",C-NOTOURS,2026-11-12,"} {
				n.posts(old, line+",wallet,USDC,250", line+",sales,USDC,-250")
				closed := n.close("2026-11", false)
				if total := closed.Currencies[0]; closed.Ties || !total.Shortfalls.Equal(deposit.Neg()) || !total.Books.Equal(n.both().Add(deposit)) {
					n.Errorf("%s: %+v", line, closed.Figures)
				}
				n.says(closed, "1 line")
			}
		},
		"that cannot be read": func(n *november, old string) {
			for _, id := range []string{"", "J-7"} {
				if n.posts(old, id+",,2026-11-12,,wallet,USDC,much"); n.close("2026-11", false).Ties {
					n.Errorf("it ties under the id %q", id)
				}
			}
		},
		"but those of other months and accounts": func(n *november, old string) {
			n.opens(n.old.Target)
			n.posts(old, ",,2026-10-12,,wallet,USDC,250", ",,2026-12-01,,wallet,USDC,70", ",,2026-11-12,,rent,USDC,much")
			n.ties(n.both(), 0)
		},
		"but an accrual's": func(n *november, old string) {
			n.posts(old, ",,2026-11-30,,wallet,USDC,-250", ",,2026-12-01,,wallet,USDC,250", ",A-123,2026-11-30,,wallet,USDC,-70")
			n.ties(n.both(), 0)
		},
		"and an outside movement once": func(n *november, old string) {
			n.holdMore("250")
			n.imports(n.customer, "250", "2026-11-22")
			for _, id := range []string{"", "J-7"} {
				n.posts(old, id+",,2026-11-22,,wallet,USDC,250", id+",,2026-11-22,,transfers,USDC,-250")
				n.ties(n.both().Add(deposit), 0)
				n.run(ledger.Reconciled)
			}
			n.posts(old)
			n.ties(n.both(), 0)
		},
		"and a correction on its lines' date": func(n *november, old string) {
			e, missed := newEndpoint(n.world), n.payment(sim.OnRamp, "11-15")
			n.rows = n.rows[:2]
			n.hold(nil)
			n.posts(old)
			n.postAll()
			n.posts(old, onRampLines(",,2026-11-15", missed)) // once, though it has lost its id
			n.ties(n.both().Add(missed.Target), 0)
			n.posts(old, onRampLines(fmt.Sprint(",", e.entries[0].ID, ",2026-12-02"), missed))
			n.ties(n.both(), 0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			n := newNovember(t, 2)
			test(n, onRampLines("1,,2026-10-20", n.old))
		})
	}
}

func TestGivenBalancesHoldWhatIsBeforeTheScope(t *testing.T) {
	for name, spoil := range map[string]func(*november){
		"a pending row": func(n *november) { n.rows[0].Status = "pending" },
		"no amount":     func(n *november) { n.rows[0].Source, n.rows[0].Target = "", "" },
		"no lines": func(n *november) {
			books := n.books
			if n.posts(); books != "" {
				n.books += ", balances: balances.csv"
			}
		},
		"a phantom": func(n *november) {
			p := n.company.Payment(sim.OnRamp, "PIX", noon("10-21"))
			n.rows = append(n.rows, p.Row(9))
		},
	} {
		for _, given := range []string{"opening", "balances"} {
			t.Run(name+" in the "+given, func(t *testing.T) {
				n := newNovember(t, 2)
				if n.settings = "since: 2026-11-01"; given == "opening" {
					n.opens(n.old.Target)
				} else {
					n.states(n.customer, n.both())
				}
				spoil(n)
				n.ties(n.both(), 0)
			})
		}
	}
}

func TestTheOpeningHoldsOnlyWhatWasBookedBeforeIt(t *testing.T) {
	for name, test := range map[string]func(*november){
		"a correction": func(n *november) {
			e := newEndpoint(n.world)
			n.opens(udecimal.Zero)
			n.rows = n.rows[1:]
			n.ties(n.current.Target, 1)
			n.postAll()
			if n.ties(n.both(), 0); e.entries[0].Date != month("2026-11").First() {
				n.Errorf("it is dated %s", e.entries[0].Date)
			}
		},
		"a late row": func(n *november) {
			n.opens(udecimal.Zero)
			n.rows[0].Created = "2026-11-03T12:00:00Z"
			n.ties(n.both(), 0)
		},
		"late lines from before the scope": func(n *november) {
			n.settings = "since: 2026-11-01"
			n.opens(udecimal.Zero)
			n.posts(onRampLines("1,,2026-11-02", n.old))
			n.ties(n.both(), 0)
		},
		"an undated row": func(n *november) {
			n.opens(n.old.Target)
			p := n.company.Payment(sim.OnRamp, "PIX", noon("11-21"))
			row := p.Row(9)
			row.Created, row.Updated, n.rows = "", "", append(n.rows, row)
			n.ties(n.both().Add(p.Target), 1)
		},
	} {
		t.Run(name, func(t *testing.T) { test(newNovember(t, 2)) })
	}
}

func TestACloseOfBalancesWithNoOpening(t *testing.T) {
	earlier := udecimal.MustParse("1000")
	for name, c := range map[string]struct {
		customers   int
		named, ties bool
	}{"by customer": {2, true, true}, "of the only customer": {1, false, true}, "of all together": {2, false, false}} {
		t.Run(name, func(t *testing.T) {
			n := newNovember(t, c.customers)
			n.holdMore("1000")
			n.states(map[bool]string{true: n.customer}[c.named], n.both().Add(earlier))
			closed := n.close("2026-11", false)
			if total := closed.Currencies[0]; closed.Ties != c.ties || closed.OpenFindings != 0 || !total.Opening.Equal(n.old.Target.Add(earlier)) || !total.Closing.Equal(total.Books) {
				t.Errorf("%+v", closed.Figures)
			}
		})
	}
}

func TestACloseOfEmptyWallets(t *testing.T) {
	w := newWorld(t, 1, 0)
	w.instant(sim.OnRamp, noon("12-10"))
	w.hold(nil)
	w.provider.SetBalances(nil)
	w.rows[0].Status, w.payments[0].Status = "failed", "FAILED"
	w.provider.Put(w.payments[0])
	if closed := w.close("2026-11", false); len(closed.Currencies) != 0 {
		t.Errorf("%+v", closed.Figures)
	}
}

func TestACloseDatesARefundAsItWasAttested(t *testing.T) {
	for _, c := range []struct {
		marked, attested string
		inNovember       bool
	}{{"11-25", "12-03", false}, {"12-03", "11-25", true}, {"11-25", "", true}} {
		t.Run(c.marked+" "+c.attested, func(t *testing.T) {
			n := newNovember(t, 1)
			p := n.payment(sim.OffRamp, "11-15")
			p.Status, p.Updated = "REFUNDED", noon(c.marked)
			n.provider.Put(p)
			n.rows[2] = p.Row(3)
			n.rows[2].Returned, n.rows[2].ReturnedCurrency = "40", "USDC"
			n.holdMore("40")
			n.run(ledger.Reconciled)
			claim := ledger.Claim{Fate: ledger.FateReturned, By: "Treasury", Amount: money.Must("40")}
			if c.attested != "" {
				claim.Day = ledger.DayOf(noon(c.attested))
			}
			_, err := n.results().Attest(t.Context(), p.ID, claim, n.options())
			n.must(err)
			want := n.both().Sub(p.Source)
			if c.inNovember {
				want = want.Add(claim.Amount.Value())
			}
			if total := n.ties(want, 0).Currencies[0]; !total.Provider.Equal(want) {
				t.Errorf("%+v, want %s", total, want)
			}
		})
	}
}

func TestACloseForgetsAnOutsideMovementThatWasTakenBack(t *testing.T) {
	for _, lock := range []bool{false, true} {
		n := newNovember(t, 2)
		n.now = n.now.Add(20 * day)
		n.run(ledger.Reconciled)
		if known, mistyped := n.imports(n.customer, "0", ""), n.imports("nobody", "250", ""); len(known.Strangers) != 0 || fmt.Sprint(mistyped.Strangers) != "[nobody]" {
			t.Errorf("the warnings are of %v and %v", known.Strangers, mistyped.Strangers)
		}
		if closed := n.close("2026-11", lock); closed.Ties || lock != (closed.LockedBy != "") {
			t.Errorf("%+v", closed.Figures)
		}
		n.imports("nobody", "0", "")
		if closed := n.close(map[bool]string{false: "2026-11", true: "2026-12"}[lock], false); !closed.Ties {
			t.Errorf("locked %v: %+v", lock, closed.Figures)
		}
	}
}

func TestACloseAccruesAPendingPayoutAsTheBooksTakeIt(t *testing.T) {
	for _, c := range []struct {
		booked  string
		debited bool
		wallet  int // the sign of the accrual's line
	}{{"when_sent", true, -1}, {"when_sent", false, 0}, {"at_request", true, 0}, {"at_request", false, 1}, {"", true, 0}, {"", false, 0}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			n := newNovember(t, 1)
			p := n.payment(sim.OffRamp, "11-30")
			if p.Status = "TRADING"; !c.debited {
				p.Status, p.Hash = "TRANSFERRING_STABLECOIN", ""
			}
			n.provider.Put(p)
			n.rows[2], n.now = p.Row(3), noon("12-01")
			n.hold(nil)
			settings := n.config()
			settings.Books.PayoutsBooked = match.PayoutsBooked(c.booked)
			closed, err := Close(t.Context(), settings, Closing{Month: month("2026-11")}, n.options())
			n.must(err)
			wallet := 0
			for _, l := range closed.Accruals.UnderWay {
				if l.Role == ledger.Wallet {
					wallet = l.Amount.Sign()
				}
			}
			if !closed.Ties || wallet != c.wallet || strings.Contains(fmt.Sprint(closed.Inferences), "payouts_booked") != (c.booked == "") {
				t.Errorf("%+v %v", closed.Figures, closed.Inferences)
			}
		})
	}
}

func TestWhatKeepsACloseFromLocking(t *testing.T) {
	noteAll := func(n *november) {
		n.close("2026-11", false)
		for _, f := range n.open(Filter{}) {
			n.must(decide(n.world, ledger.Decision{Act: ledger.Note, Reason: "asked the provider"}, f.ID))
		}
	}
	for obstacle, set := range map[string]func(*november){
		"with a note": func(n *november) {
			n.opens(n.old.Target.Add(udecimal.One))
			noteAll(n)
			n.settings = ""
			n.opens(udecimal.Zero)
		},
		"no amounts": func(n *november) {
			for _, row := range n.rows {
				row.Source, row.Target, row.Fee = "", "", ""
			}
			noteAll(n)
		},
		"since": func(n *november) { n.settings = "since: 2026-11-15" },
	} {
		t.Run(obstacle, func(t *testing.T) {
			n := newNovember(t, 2)
			set(n)
			if closed := n.close("2026-11", true); closed.LockedBy != "" || !strings.Contains(fmt.Sprint(closed.Obstacles), obstacle) {
				t.Errorf("%+v %v", closed.Figures, closed.Obstacles)
			}
		})
	}
}

func TestACloseCarriesADifferenceWithItsNoteAndAge(t *testing.T) {
	n := newNovember(t, 2)
	n.holdMore("250")
	n.close("2026-11", false)
	first := n.open(Filter{})[0]
	n.must(decide(n.world, ledger.Decision{Act: ledger.Note, Reason: "asked the provider"}, first.ID))
	if locked, again := n.close("2026-11", true), n.close("2026-11", false); locked.LockedBy == "" || fmt.Sprint(again.Inferences) != fmt.Sprint(locked.Inferences) {
		t.Errorf("locked by %q with %v, and closed again with %v", locked.LockedBy, locked.Inferences, again.Inferences)
	}
	n.now = n.now.Add(20 * day)
	if listed := sheetText(t, n.close("2026-12", false).Workbook, "Reconciling items"); !strings.Contains(listed, "carried critical 20") || !strings.Contains(listed, "asked the provider") {
		t.Error(listed)
	}
	n.holdMore("-250")
	n.now = n.now.Add(-4 * day) // nearer to the cut-off, so that the wallets are read again
	if n.close("2026-12", false); len(n.open(Filter{})) != 1 || n.open(Filter{})[0].ID == first.ID {
		t.Errorf("another difference gives %v", n.stored())
	}
}
