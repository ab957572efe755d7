package lumx

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"tieout/ledger"
	"tieout/provider/rest"
)

func describe(r ledger.Record) string {
	var parts []string
	add := func(name string, value any) {
		if text := fmt.Sprint(value); text != "" && text != "false" {
			parts = append(parts, name+"="+text)
		}
	}
	add("id", r.ID)
	add("reference", r.Reference)
	add("customer", r.Customer)
	add("from", r.From)
	add("to", r.To)
	add("type", r.Type)
	add("state", r.State)
	add("rail", r.Rail)
	if !r.Unreadable() {
		add("source", r.Source.Text())
		add("target", r.Target.Text())
		add("lumx", r.ProviderFee.Text())
		add("partner", r.PartnerFee.Text())
		add("rate", r.Rate.Text())
	}
	add("hash", r.Hash)
	add("debited", r.Debited)
	add("bare", r.Bare)
	add("note", r.Note)
	return strings.Join(parts, " ")
}

// Each file in the archive is a transaction, typed out from Lumx's documented shapes, and
// under it what it means.
func TestDocumentedShapes(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/transactions.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		raw, want, _ := strings.Cut(string(file.Data), "=> ")
		if got := describe(New(rest.Options{}, "reference").Read([]byte(raw))); got != strings.TrimSpace(want) {
			t.Errorf("%s:\n got %s\nwant %s", file.Name, got, want)
		}
	}
}

func TestReferenceKey(t *testing.T) {
	for metadata, want := range map[string]string{
		`{"order": {"id": " A-1 "}}`: "A-1", `{"order.id": "A-2"}`: "A-2", `{"order": {"id": 12345678901234567890123}}`: "12345678901234567890123",
		`{"order": "A-3"}`: "", `["A-4"]`: "", `"A-5"`: "", `{"order": {"id": null}}`: "", `{"order": {"id": "caf\u00e9 \"x\""}}`: `café "x"`,
	} {
		if got := New(rest.Options{}, "order.id").Read([]byte(`{"id": "a", "metadata": ` + metadata + `}`)); got.Reference != want || got.Bare {
			t.Errorf("%s gives %q", metadata, got.Reference)
		}
	}
}

func FuzzRead(f *testing.F) {
	archive, _ := txtar.ParseFile("testdata/transactions.txtar")
	for _, file := range archive.Files {
		raw, _, _ := strings.Cut(string(file.Data), "=> ")
		f.Add(raw)
	}
	client := New(rest.Options{}, "reference")
	f.Fuzz(func(t *testing.T, raw string) {
		if r := client.Read([]byte(raw)); r.ID == "" || r.Unreadable() && r.Note == 0 {
			t.Errorf("no id, or no reason: %s", describe(r))
		}
	})
}
