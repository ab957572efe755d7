package statement

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"tieout/internal/table"
	"tieout/ledger"
	"tieout/ledger/money"
)

var layout = Layout{Today: ledger.DayOf(time.Date(2027, 1, 5, 0, 0, 0, 0, time.UTC)), Format: table.Format{Zone: time.FixedZone("", -3*3600), Settings: "evidence"}}

func read(t testing.TB, content string) (*File, error) {
	path := filepath.Join(t.TempDir(), "f")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path, layout)
}

func describe(f *File, err error) string {
	if err != nil {
		return err.Error()
	}
	var all []string
	for _, e := range f.Entries {
		all = append(all, fmt.Sprint(e.Day, " ", e.Amount))
		for _, d := range e.Details {
			all = append(all, "  "+strings.Join(strings.Fields(fmt.Sprintf("%s %s %v %q %s", d.Fate, d.Amount, d.Keys, d.Text, d.Reason)), " "))
		}
	}
	return strings.Join(all, "\n")
}

// cases returns made-up files, each with what is read from it under a line "=>".
func cases(t testing.TB) map[string][2]string {
	archive, err := txtar.ParseFile("testdata/files.txtar")
	if err != nil {
		t.Fatal(err)
	}
	all := map[string][2]string{}
	for _, file := range archive.Files {
		content, want, _ := strings.Cut(string(file.Data), "=>\n")
		all[file.Name] = [2]string{strings.ReplaceAll(content, `\xc3`, "\xc3"), strings.TrimSpace(want)}
	}
	return all
}

func TestFiles(t *testing.T) {
	for name, c := range cases(t) {
		if got := describe(read(t, c[0])); got != c[1] {
			t.Errorf("%s:\n%s\nwant:\n%s", name, got, c[1])
		}
	}
}

func TestNestingHasALimit(t *testing.T) {
	if got := describe(read(t, strings.Repeat("<a>", 100_000))); !strings.Contains(got, "limit of 64") {
		t.Error(got)
	}
}

func TestAnEntryIsWhatItSaysAndNotItsNumber(t *testing.T) {
	ids := func(entries ...string) map[ledger.EntryID]bool {
		text := "<OFX><STMTRS><CURDEF>BRL"
		for _, entry := range entries {
			fitid, memo, _ := strings.Cut(entry, " ")
			text += "<STMTTRN><DTPOSTED>20261201<TRNAMT>5<FITID>" + fitid + "<MEMO>" + memo + "</STMTTRN>"
		}
		f, err := read(t, text+"</STMTRS></OFX>")
		if err != nil {
			t.Fatal(err)
		}
		set := map[ledger.EntryID]bool{}
		for _, e := range f.Entries {
			set[e.ID] = true
		}
		return set
	}
	monday, tuesday := ids("1 a", "1 b", "2 b"), ids("7 b", "8 b", "9 c")
	shared := 0
	for id := range tuesday {
		if monday[id] {
			shared++
		}
	}
	if len(monday) != 3 || len(tuesday) != 3 || shared != 2 {
		t.Errorf("%v and %v", monday, tuesday)
	}
}

// Public statements cannot be kept in the project. TIEOUT_TEST_SAMPLES names a folder of
// them, with an expected.tsv of file, entries, currency, credits and debits.
func TestPublicSamples(t *testing.T) {
	dir := os.Getenv("TIEOUT_TEST_SAMPLES")
	expected, err := os.ReadFile(filepath.Join(dir, "expected.tsv"))
	if err != nil {
		t.Skip("there are no sample statements: set TIEOUT_TEST_SAMPLES")
	}
	for _, line := range strings.Split(strings.TrimSpace(string(expected)), "\n")[1:] {
		want := strings.Fields(line)
		f, err := Read(filepath.Join(dir, want[0]), layout)
		if err != nil {
			t.Fatal(err)
		}
		credits, debits := f.Totals()
		if fmt.Sprint(len(f.Entries)) != want[1] || credits.String() != money.Must(want[3]+" "+want[2]).String() || debits.String() != money.Must(want[4]+" "+want[2]).String() {
			t.Errorf("%s: got %d, %s, %s", line, len(f.Entries), credits, debits)
		}
	}
}

// fuzz checks that whatever a parser accepts has ids and amounts that can be stored.
func fuzz(f *testing.F, prefix string, parse func(*testing.T, string) (*File, error)) {
	for name, c := range cases(f) {
		if strings.HasPrefix(name, prefix) {
			f.Add(c[0])
		}
	}
	f.Fuzz(func(t *testing.T, content string) {
		file, err := parse(t, content)
		if err != nil {
			return
		}
		for _, e := range file.Entries {
			if back, err := money.ParseText(e.Amount.Text()); err != nil || !back.Equal(e.Amount) || e.ID == "" || len(e.Details) == 0 {
				t.Errorf("%+v", e)
			}
		}
	})
}

func FuzzOFX(f *testing.F) {
	fuzz(f, "OFX", func(_ *testing.T, content string) (*File, error) {
		file := &File{}
		return file, file.readOFX(content)
	})
}

func FuzzXML(f *testing.F) {
	fuzz(f, "XML", func(_ *testing.T, content string) (*File, error) {
		file := &File{}
		return file, file.readXML(content)
	})
}

func FuzzTable(f *testing.F) {
	fuzz(f, "table", func(t *testing.T, content string) (*File, error) { return read(t, content) })
}
