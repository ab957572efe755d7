package config

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"tieout/ledger"
	"tieout/ledger/money"
)

const minimal = "providers:\n  - kind: lumx\n    api_key_env: KEY\nbooks:\n  file: books.csv\n"

func exportOf(key, fields string) string {
	file := "p_{from}_{through}.csv"
	if strings.HasPrefix(key, "covers") {
		file = "p.csv"
	}
	return fmt.Sprintf("providers:\n  - kind: mapped\n    file: %s\n    fields: {%s}\n    %s\nbooks: {file: books.csv}\n", file, fields, key)
}

func TestATestKeyIsRefusedForLiveRecords(t *testing.T) {
	t.Setenv("KEY", "sk_test_hunter2")
	c, err := Parse("f", []byte(minimal))
	if err == nil {
		_, err = c.Options(&c.Providers[0])
	}
	if err == nil || !strings.Contains(err.Error(), "holds a sandbox key") || strings.Contains(err.Error(), "hunter2") {
		t.Error(err)
	}
}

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
		minimal + "rails: {PIXX: {require_evidence: true}}\n":                         `f line 6: rails.PIXX: is not a rail that tieout knows`,
		minimal + "rails: {PIX: {require_evidence: yes}}\n":                           `f line 6: require_evidence takes true or false`,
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
		strings.Replace(minimal, "lumx", "lumx\n    rows: data", 1):                   `f line 2: providers[0].kind: a provider with a file or a mapping needs kind: mapped`,
		exportOf("covers: {from: 2026-01-01}", "id: a"):                               `providers[0].covers: say on which days`,
		exportOf("", "value: a"):                                                      `providers[0].fields.value: "value" is none of`,
		exportOf("", "id: a, status: b, created_at: c, target_amount: d"):             `it needs type, or source_rail`,
		exportOf("reference_pattern: retry", ""):                                      `reference in brackets`,
		exportOf("minor_units: 100", ""):                                              `it is 2 for hundredths`,
		exportOf("defaults: {status: settled}", ""):                                   `can have a default`,
		strings.Replace(exportOf("environment: sandbox", ""), "providers:\n", "providers:\n  - {kind: lumx, api_key_env: KEY}\n", 1): `never share a store`,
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
