// Package statement reads evidence about payouts: bank statements in OFX and camt, SPEI
// receipts, and tables of confirmations or of a bank's export. A file is read whole or
// refused whole.
package statement

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"tieout/internal/decode"
	"tieout/ledger"
	"tieout/ledger/money"
)

// The limits of an OFX or XML file.
const (
	maxBytes = 512 << 20
	maxDepth = 64
)

// File is what one file holds.
type File struct {
	Name    string
	Format  string
	Entries []*ledger.Entry

	latest ledger.Day // on which a credit can have been booked
}

// bookedAhead is how many days ahead a bank may date what it books before a weekend or a holiday.
const bookedAhead = 7

// Totals returns the sums of the credits and of the debits, both positive.
func (f *File) Totals() (credits, debits money.Totals) {
	for _, e := range f.Entries {
		if !e.Amount.Stated() {
			continue
		}
		debit, credit := e.Amount.Value().Neg(), money.Decimal{}
		if debit.IsNeg() {
			debit, credit = credit, e.Amount.Value()
		}
		credits.AddValue(credit, e.Amount.Currency)
		debits.AddValue(debit, e.Amount.Currency)
	}
	return credits, debits
}

// add adds the entries of one statement.
func (f *File) add(entries []*ledger.Entry) {
	for _, e := range entries {
		e.File = f.Name
		for i, d := range e.Details {
			if e.Day > f.latest && d.Fate == ledger.FateCredited { // scheduled, or misdated
				e.Details[i].Fate = 0
			}
		}
	}
	ledger.Identify(entries)
	f.Entries = append(f.Entries, entries...)
}

var (
	ofxStart = regexp.MustCompile(`(?i)^\s*(?:OFXHEADER|DATA:OFX)|<\?OFX|<OFX[\s>]`)
	xmlStart = regexp.MustCompile(`^\s*<[?!\pL]`)
)

// Read reads a file, whose format it tells from its content.
func Read(path string, layout Layout) (*File, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	f := &File{Name: ledger.Storable(filepath.Base(path)), latest: layout.Today + bookedAhead}
	head, err := decode.All(io.LimitReader(source, 4096))
	var parse func(string) error
	switch {
	case err != nil:
		return nil, err
	case strings.TrimSpace(head) == "":
		return nil, fmt.Errorf("%s is empty. Download it again", f.Name)
	case strings.HasPrefix(head, "%PDF"):
		return nil, fmt.Errorf("%s is a PDF. Download the statement as OFX, camt, CSV or xlsx, and a CEP as XML", f.Name)
	case ofxStart.MatchString(head):
		parse = f.readOFX
	case xmlStart.MatchString(head):
		parse = f.readXML
	default:
		return f, f.readTable(path, layout)
	}

	if size, err := source.Seek(0, io.SeekEnd); err != nil || size > maxBytes {
		return nil, errors.Join(err, fmt.Errorf("%s is larger than the limit of %d MB. Download a shorter period", f.Name, maxBytes>>20))
	}
	text, err := decode.All(io.NewSectionReader(source, 0, maxBytes))
	if err == nil {
		err = parse(text)
	}
	if at, is := errors.AsType[*fault](err); is {
		return nil, fmt.Errorf("%s line %d: %s. Download it again; nothing was taken from it", f.Name, 1+strings.Count(text[:min(at.offset, len(text))], "\n"), at.cause)
	}
	return f, err
}

// fault is damage at a place in a file.
type fault struct {
	offset int
	cause  string
}

func (f *fault) Error() string { return f.cause }

func faultf(offset int, format string, args ...any) error {
	return &fault{offset, fmt.Sprintf(format, args...)}
}
