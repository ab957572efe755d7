package export

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"tieout/ledger"
	"tieout/ledger/money"
)

func entry(memo, customer string, lines ...string) *ledger.Correction {
	c := &ledger.Correction{ID: "C-0123456789AB", Date: 20800, Memo: memo, About: ledger.About{Reference: memo}}
	for pair := range slices.Chunk(lines, 2) {
		amount := money.Must(pair[1])
		c.Lines = append(c.Lines, ledger.Line{Account: pair[0], Customer: ledger.NameOf(customer), Currency: amount.Currency, Amount: amount.Value()})
	}
	return c
}

func TestHledgerReadsBackTheSameBalances(t *testing.T) {
	if _, err := exec.LookPath("hledger"); err != nil {
		t.Skip("needs hledger")
	}
	files, err := Write("hledger", Settings{}, []*ledger.Correction{
		entry("order 1", "", "1120  Wallet", "1.234 USDC", "fees", "-1.234 USDC"),
		entry("x\n    stolen  5 USDC\n; date:soon", "a, date:b [1/2]", "1120 Wallet", "123456789012.000001 USDC.E", "fees", "-123456789012.000001 USDC.E"),
	})
	if err != nil {
		t.Fatal(err)
	}
	hledger := func(args ...string) string {
		command := exec.Command("hledger", append([]string{"-f", "-"}, args...)...)
		command.Stdin, command.Env = bytes.NewReader(files[0]), append(os.Environ(), "LC_ALL=C.UTF-8")
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s\n%s", err, output, files[0])
		}
		return strings.Join(strings.Fields(string(output)), " ")
	}
	hledger("check")
	const want = `1.234 USDC 123456789012.000001 "USDC.E" 1120 Wallet -1.234 USDC -123456789012.000001 "USDC.E" fees`
	if got := hledger("balance", "--no-total"); got != want {
		t.Errorf("the balances are %s", got)
	}
}

func TestCSVGuardsTextAndLeavesNumbers(t *testing.T) {
	files, err := Write("csv", Settings{}, []*ledger.Correction{entry("=cmd()", "", "fees", "0.000001 USDC", "wallet", "-0.000001 USDC")})
	if want := "C-0123456789AB,2026-12-13,wallet,USDC,0,0.000001,-0.000001,,,,,,'=cmd(),'=cmd(),\n"; err != nil || !strings.HasSuffix(string(files[0]), want) {
		t.Errorf("%s, %v", files, err)
	}
}

func TestGeneralLedgersGetBalancedJournalsOfTwoDecimals(t *testing.T) {
	usdc, brl, usd := money.MustCurrency("USDC"), money.MustCurrency("BRL"), money.MustCurrency("USD")
	onRamp := entry("order 1", "", "wallet", "9.994 USDC", "fees", "0.014 USDC", "fx", "-10.008 USDC", "fx", "50 BRL", "bank", "-50 BRL")
	atPar := Settings{Carry: map[money.Currency]money.Currency{usdc: usd}, TaxRate: "Tax Exempt"}
	byRates := Settings{Carry: map[money.Currency]money.Currency{usdc: usd, brl: ByRates}, TaxRate: "Tax Exempt",
		Rates: &ledger.Rates{Into: usd, ByCurrency: map[money.Currency][]ledger.Rate{brl: {{From: 20790, Value: money.Must("0.2").Value()}, {From: 20801}}}}}
	for _, c := range []struct {
		format   Format
		settings Settings
		want     string
	}{
		{"netsuite", Settings{}, "export.carry: {USDC: USD}"},
		{"xero", atPar, "only its base currency"},
		{"xero", byRates, "C-0123456789AB order 1,13 Dec 2026,BRL 50.00,bank,Tax Exempt,-10.00\nC-0123456789AB order 1,13 Dec 2026,Rounding,rounding,Tax Exempt,0.01\n"},
		{"quickbooks", atPar, "C-0123456789AB-BRL,2026-12-13,bank,,50.00,order 1; BRL 50.00,,BRL,,\nC-0123456789AB-USD,2026-12-13,wallet,9.99,,"},
		{"netsuite", atPar, "C-0123456789AB-USD,2026-12-13,USD,,order 1,rounding,0.01,,Rounding\n"},
	} {
		files, err := Write(c.format, c.settings, []*ledger.Correction{onRamp})
		if got := fmt.Sprintf("%s %v", files, err); !strings.Contains(got, c.want) {
			t.Errorf("%s: %s", c.format, got)
		}
	}

	files, err := Write("xero", byRates, slices.Repeat([]*ledger.Correction{onRamp}, 100))
	if err != nil || len(files) != 3 || bytes.Count(files[0], []byte("\n")) != 1+49*6 {
		t.Errorf("600 lines give %d files: %v", len(files), err)
	}
}

func TestOnlyAStablecoinIsOfferedAtPar(t *testing.T) {
	for code, want := range map[string]string{"VES": "<nil>", "EURC": "carry: {EURC: EUR} for par", "DAI": "carry: {DAI: rates}"} {
		if _, err := (Settings{}).value(ledger.Line{Currency: money.MustCurrency(code)}, 0); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v", code, err)
		}
	}
}
