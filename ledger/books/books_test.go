package books

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tieout/internal/pgtest"
	"tieout/internal/table"
	"tieout/ledger"
)

func read(t *testing.T, s Source, content string) string {
	t.Helper()
	if s.Query == "" {
		s.File = filepath.Join(t.TempDir(), "books.csv")
		if err := os.WriteFile(s.File, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s.Format = table.Format{Zone: time.FixedZone("", -3*3600), Settings: "books"}
	s.ProviderWords = map[string]ledger.State{"SUCCESS": ledger.Settled, "AWAITING_FUNDS": ledger.Pending}
	snapshot, err := Read(t.Context(), s)
	if err != nil {
		return err.Error()
	}
	var rows []string
	for _, r := range snapshot.Rows {
		rows = append(rows, strings.Join(strings.Fields(fmt.Sprint(r.ID, " ", r.Reference, " ", r.Type, " ", r.State, " ", r.Source, " ", r.Created.Clock(time.UTC), " ", r.Problem)), " "))
	}
	return strings.Join(rows, "\n")
}

func TestFile(t *testing.T) {
	const header = "id,reference,status,source_amount,source_currency\n"
	for name, c := range map[string]struct {
		source        Source
		content, want string
	}{
		"headers and words however typed": {content: "ID;Reference;Type;STATUS;Source Amount;sourceCurrency\n1; 00123 ;On-Ramp;Success;1.234,50;brl", want: "1 00123 on_ramp settled BRL 1,234.50"},
		"their own names": {Source{Columns: map[Column]string{ID: "Nº", Status: "Situação", ProviderID: "id"}, Statuses: map[ledger.State][]string{ledger.Settled: {"concluído"}}},
			"Nº,id,SITUACAO\n7,abc,Concluido\n8,abd,awaiting funds", "7 settled\n8 pending"},
		"a total and a repeated header": {content: header + "1,r,settled,5,BRL\n" + header + "Total,,,5,", want: "1 r settled BRL 5.00"},
		"an empty file":                 {content: "", want: ""},
		"a bad amount":                  {content: header + "1,r,settled,five,BRL", want: `1 r settled BRL books.csv line 2, column "source_amount": "five" is not a number`},
		"another currency in the cell":  {content: header + "1,r,settled,5 MXN,BRL", want: `1 r settled books.csv line 2, column "source_amount": "5 MXN" is not a number of BRL`},
		"a rounded reference":           {content: header + "1,1.23457E+17,settled,,", want: `1 settled books.csv line 2, column "reference": "1.23457E+17" is a long number that a spreadsheet has rounded; export the column as text`},
		"no id":                         {content: header + ",r,settled,,", want: `(no id: r) r settled books.csv line 2, column "id": "" is empty; every row needs an id`},
		"no status":                     {content: header + "1,r,,,", want: `1 r books.csv line 2, column "status": "" is empty; every row needs a status`},
		"a reference marked as text":    {content: header + `1,'00123,settled,,`, want: "1 00123 settled"},
		"a reference in single quotes":  {content: header + `1,'a',settled,,`, want: "1 'a' settled"},
		"a reference guarded for Excel": {content: header + `1,="00123",settled,,`, want: "1 00123 settled"},
		"no status column":              {content: "id,reference,state\n1,r,x", want: "reading the books: books.csv has no column \"status\"; its columns are [\"id\" \"reference\" \"state\"].\nSet books.columns.status to the right one"},
		"a column twice":                {content: "id,reference,status,Status\n", want: `books.csv: columns 3 and 4 are both named "status". Rename one`},
	} {
		if got := read(t, c.source, c.content); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestAMisnamedAmountColumnIsPointedOut(t *testing.T) {
	s := Snapshot{Headers: map[Column]string{SourceCurrency: "source_currency"}, Ignored: []string{"source_amt"}}
	if got := fmt.Sprint(s.Advice()); !strings.Contains(got, `["source_amt"], set books.columns.source_amount.`) {
		t.Error(got)
	}
}

func TestQuery(t *testing.T) {
	dsn, db := pgtest.New(t)
	db.MustExec(`CREATE TABLE p (n bigint, meta jsonb, amount numeric(38,18), at timestamp, day date);
		INSERT INTO p VALUES (1, '{"ref": "00123"}', 1.234, '2026-11-21 10:00', '2026-11-21')`)
	for query, want := range map[string]string{
		`SELECT n AS id, meta->>'ref' AS reference, 'sent'::text AS status, amount::numeric(9,3) AS source_amount, at AS created_at FROM p WHERE meta ? 'ref';`: "1 00123 sent 1.234 2026-11-21 13:00",
		`SELECT n id, 'r' reference, 'sent' status, amount source_amount, day created_at FROM p`:                                                                "1 r sent 1.234 2026-11-21 03:00",
		`SELECT n id, 'r' reference, 'sent' status, NULL source_amount, at AT TIME ZONE 'UTC' created_at FROM p`:                                                "1 r sent 2026-11-21 10:00",
		`DELETE FROM p RETURNING n id, 'r' reference, 'sent' status`:                                                                                            "read-only transaction",
		`COMMIT; DELETE FROM p`: "multiple commands",
		`SELECT n id, 'r' reference, (1/(9000-n))::text status FROM generate_series(1, 9000) n`: "division by zero",
	} {
		if got := read(t, Source{DSN: dsn, Query: query}, ""); !strings.Contains(got, want) {
			t.Errorf("%s\n got %.200s\nwant %s", query, got, want)
		}
	}
}

func TestAPasswordStaysOutOfErrors(t *testing.T) {
	for _, dsn := range []string{"postgres://u:hunter2%zz@127.0.0.1:1/db", "postgres://u:hunter2@127.0.0.1:1/db", "host=127.0.0.1 port=1 hunter2"} {
		if got := read(t, Source{DSN: dsn, Query: "SELECT 1"}, ""); strings.Contains(got, "hunter2") || !strings.Contains(got, "connecting to the books") {
			t.Errorf("%s: %s", dsn, got)
		}
	}
}
