package export

import (
	"bytes"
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
