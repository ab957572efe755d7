package statement

import (
	"cmp"
	"html"
	"regexp"
	"strings"
	"time"

	"tieout/ledger"
	"tieout/ledger/money"
)

// ofxTag finds the next tag at or after an offset. OFX 1 is SGML, which leaves values
// unclosed and, from some banks, has bare < and & in them; so no XML reader will do.
func ofxTag(text string, from int) (name string, start, end int) {
	for start = from; ; start++ {
		i := strings.IndexByte(text[start:], '<')
		if i < 0 {
			return "", len(text), len(text)
		}
		start += i
		rest := text[start:]
		for _, aside := range ofxAsides {
			if strings.HasPrefix(rest, aside.opening) {
				length := strings.Index(rest, aside.closing)
				if length < 0 {
					return "", len(text), len(text)
				}
				start += length
			}
		}
		if length := strings.IndexByte(text[start:min(len(text), start+200)], '>'); length > 1 && text[start] == '<' {
			name, _, _ = strings.Cut(strings.ToUpper(text[start+1:start+length]), " ")
			if strings.Trim(name, "/.ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == "" && name != "" {
				return name, start, start + length + 1
			}
		}
	}
}

var (
	ofxAsides = [...]struct{ opening, closing string }{{"<![CDATA[", "]]>"}, {"<!--", "-->"}}
	ofxAside  = regexp.MustCompile(`(?s)<!--.*?-->|<!\[CDATA\[(.*?)\]\]>`)
)

func ofxValue(raw string) string {
	if strings.Contains(raw, "<!") {
		raw = ofxAside.ReplaceAllStringFunc(raw, func(aside string) string { return html.EscapeString(ofxAside.FindStringSubmatch(aside)[1]) })
	}
	if strings.Contains(raw, ";") { // else the & of AT&T or B&NOT is only itself
		raw = html.UnescapeString(raw)
	}
	return strings.TrimSpace(raw)
}

// ofx is the state of reading an OFX file.
type ofx struct {
	file       *File
	statements int
	entries    []*ledger.Entry // of this statement
	account    string
	currency   string

	fields map[string]string // of the transaction being read, or nil
	opened int
}

func (f *File) readOFX(text string) error {
	f.Format = "OFX"
	o := &ofx{file: f}
	var problem string
	for name, start, end := ofxTag(text, 0); name != ""; {
		next, nextStart, nextEnd := ofxTag(text, end)
		value := ofxValue(text[end:nextStart])
		if name == "MESSAGE" {
			problem = ": " + value
		}
		if err := o.tag(name, value, start); err != nil {
			return err
		}
		if name == "/OFX" && next == "" {
			if o.endStatement(); o.statements == 0 {
				return faultf(start, "there is no bank or card statement in it%.200s", problem)
			}
			return nil
		}
		name, start, end = next, nextStart, nextEnd
	}
	return faultf(len(text), "the file ends before </OFX>, so it was cut short")
}

func (o *ofx) tag(name, value string, offset int) (err error) {
	switch name {
	case "STMTTRN", "/STMTTRN", "/BANKTRANLIST", "/STMTRS", "/CCSTMTRS", "/OFX":
		if name == "/STMTTRN" && o.fields == nil {
			return faultf(offset, "a transaction ends that never began")
		}
		if o.fields != nil {
			err = o.endTransaction()
		}
		if o.fields = nil; name == "STMTTRN" {
			o.fields, o.opened = map[string]string{}, offset
		}
	case "STMTRS", "CCSTMTRS", "INVSTMTRS":
		o.endStatement()
		o.statements, o.account, o.currency = o.statements+1, "", ""
	default:
		if _, twice := o.fields["TRNAMT"]; twice && name == "TRNAMT" {
			return faultf(offset, "a transaction has two amounts")
		}
		switch {
		case o.fields != nil && len(o.fields) < 200:
			o.fields[name] = value
		case name == "CURDEF":
			o.currency = value
		case name == "ACCTID":
			o.account = cmp.Or(o.account, value)
		}
	}
	return err
}

func (o *ofx) endStatement() {
	o.file.add(o.entries)
	o.entries = nil
}

func (o *ofx) endTransaction() error {
	t := o.fields
	code := o.currency
	if _, foreign := t["CURRENCY"]; foreign { // with ORIGCURRENCY, the amount is already converted
		code = cmp.Or(t["CURSYM"], code)
	}
	currency, err := money.ParseCurrency(code)
	if err != nil {
		return faultf(o.opened, "the currency %.20q %v", code, err)
	}
	amount, err := money.Parse(ofxNumber(t["TRNAMT"]), currency)
	if err != nil || !amount.Stated() {
		return faultf(o.opened, "this transaction's TRNAMT %.40q is not an amount", t["TRNAMT"])
	}

	text := lines(t["NAME"], t["EXTDNAME"], t["MEMO"], t["REFNUM"], t["CHECKNUM"])
	d := plainDetail(amount, text, text)
	if d.Fate == ledger.FateCredited && (strings.EqualFold(t["TRNTYPE"], "DEBIT") || strings.EqualFold(t["CORRECTACTION"], "DELETE")) {
		d.Fate = 0
	}
	// The date is the one that the bank wrote, in the bank's own zone.
	posted := strings.ReplaceAll(t["DTPOSTED"], "-", "")
	date, err := time.Parse("20060102", posted[:min(8, len(posted))])
	entry := &ledger.Entry{Account: "ofx " + ledger.Key(o.account), Amount: amount, Details: []ledger.Detail{d}}
	switch {
	case err == nil && date.Year() > 1970:
		entry.Day = ledger.DayOf(date)
	case amount.IsZero() || strings.HasPrefix(strings.ToLower(d.Text), "saldo"): // a balance, which Brazilian banks list undated
		entry.Details[0].Fate = 0
	default:
		return faultf(o.opened, "this transaction's DTPOSTED %.40q is not a date", t["DTPOSTED"])
	}
	o.entries = append(o.entries, entry)
	return nil
}

// ofxNumber rewrites an amount whose last point or comma is its decimal mark.
func ofxNumber(text string) string {
	text = strings.ReplaceAll(text, " ", "")
	mark := strings.LastIndexAny(text, ".,")
	if mark < 0 {
		return text
	}
	grouping := strings.Trim(".,", text[mark:mark+1]) // the other one
	whole := strings.ReplaceAll(text[:mark], grouping, "")
	if strings.Trim(whole, "+-") == "" {
		whole += "0"
	}
	return strings.TrimSuffix(whole+"."+text[mark+1:], ".")
}
