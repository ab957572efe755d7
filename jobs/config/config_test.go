package config

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"tieout/ledger"
	"tieout/ledger/money"
)

const minimal = "providers:\n  - kind: lumx\n    api_key_env: KEY\nbooks:\n  file: books.csv\n"

func TestTheExampleLoads(t *testing.T) {
	text, err := os.ReadFile("../../config.example.yaml")
	if err != nil {
		t.Fatal(err)
	}
	// A setting that is switched off is a # straight before its key.
	everything := regexp.MustCompile(`(?m)^( *)#([a-zA-Z_]+:|  )`).ReplaceAll(text, []byte("$1$2"))
	for _, text := range [][]byte{text, everything} {
		if _, err := Parse("config.example.yaml", text); err != nil {
			t.Error(err)
		}
	}
}

func TestErrorsNameTheLineAndNoSecret(t *testing.T) {
	for text, want := range map[string]string{
		minimal + "  colums: {}\n":                                                    `f line 6: unknown key "colums"`,
		"store: postgres://u:hunter2@h/db\nrepots: x\n" + minimal:                     `f line 2: unknown key "repots"`,
		"timezone: Sao Paulo\n" + minimal:                                             `f line 1: timezone: "Sao Paulo" is not a time zone`,
		minimal + "since: 01/02/2026\n":                                               `f line 6: since: "01/02/2026" is not a date`,
		minimal + "since: 2199-01-01\n":                                               `f line 6: since: 2199-01-01 is in the future`,
		minimal + "  columns:\n    Valor: source_amount\n":                            `f line 7: books.columns.Valor: "Valor" is not a books column`,
		minimal + "  statuses: {settled: ok, failed: [OK]}\n":                         `stands under both failed and settled`,
		minimal + "  decimal: x\n":                                                    `f line 6: books.decimal: "x" is not`,
		minimal + "  date_order: dmy\n":                                               `f line 6: books.date_order: "dmy" is not`,
		minimal + "  decimals: two\n":                                                 `f line 6:`,
		minimal + "  currencies: {USDC: $}\n":                                         `f line 6: books.currencies.USDC: "$" is not a currency`,
		minimal + "accounts: {walet: 1}\n":                                            `f line 6: accounts.walet: "walet" is not a role`,
		minimal + "  query: SELECT 1\n":                                               `give either file, or dsn_env and query`,
		strings.Replace(minimal, "KEY", "sk-hunter2", 1):                              `f line 3: providers[0].api_key_env: this must be the name`,
		strings.Replace(minimal, "api_key_env: KEY", "api_key: hunter2", 1):           `f line 3: unknown key "api_key"`,
		strings.Replace(minimal, "lumx", "lumx\n    base_url: http://api.lumx.io", 1): `f line 3: providers[0].base_url: plain http`,
		"books: [\n": "f line 1:",
		"":           "the file is empty",
	} {
		_, err := Parse("f", []byte(text))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestValuesAreTakenAsTyped(t *testing.T) {
	c, err := Parse("f", []byte("\ufeff"+strings.ReplaceAll(minimal+"  statuses: {settled: [1, true]}\naccounts:\n  fees: 0100\n  wallet: {usdc: 1.10, default: 9}\n", "\n", "\r\n")))
	if err != nil {
		t.Fatal(err)
	}
	chart, usdc := c.Rules().Chart, money.MustCurrency("USDC")
	got := []string{chart.Account(ledger.Fees, usdc), chart.Account(ledger.Wallet, usdc), chart.Account(ledger.Wallet, money.MustCurrency("USDT")), chart.Account(ledger.Payouts, usdc)}
	if text := strings.Join(append(got, c.Books.source.Statuses[ledger.Settled]...), " "); text != "0100 1.10 9 payouts 1 true" {
		t.Error(text)
	}
}
