package table

import (
	"errors"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// DecimalMark is "." or ","; where it is empty, each column shows which it uses.
type DecimalMark string

// The decimal marks.
const (
	Point DecimalMark = "."
	Comma DecimalMark = ","
)

// UnmarshalText accepts the two marks.
func (m *DecimalMark) UnmarshalText(text []byte) error {
	if *m = DecimalMark(text); *m != Point && *m != Comma {
		return errors.New(`is not "." or ","`)
	}
	return nil
}

var (
	marks = map[DecimalMark]way{Point: firstWay, Comma: secondWay}

	// A number with what people put around it: a sign or brackets, and a symbol or code.
	dressed = regexp.MustCompile(`^(\()?([-+])? ?(?:[A-Za-z]{0,3}\p{Sc}|([A-Za-z]{3,10}))? ?([-+(])? ?` +
		`([0-9.,](?:[0-9.,' ]*[0-9.,])?)([eE][-+]?[0-9]+)? ?(?:\p{Sc}|([A-Za-z]{3,10}))? ?([-)])?$`)
	creditMark = regexp.MustCompile(`(?i)([0-9]) ?CR?$`)
	debitMark  = regexp.MustCompile(`(?i)^-?(.*[0-9]) ?D[BR]?$`)
	grouped    = map[way]*regexp.Regexp{
		firstWay:  regexp.MustCompile(`^([0-9]*|[1-9][0-9]{0,2}(?:[,' ][0-9]{3})+)(?:\.([0-9]*))?$`),
		secondWay: regexp.MustCompile(`^([0-9]*|[1-9][0-9]{0,2}(?:[.' ][0-9]{3})+)(?:,([0-9]*))?$`),
	}
	typography = strings.NewReplacer("−", "-", "–", "-", "’", "'")
	ungroup    = strings.NewReplacer(",", "", ".", "", "'", "", " ", "")
)

// PlainNumbers says that a column's numbers have a decimal point and no grouping.
func (t *Table) PlainNumbers(col int) { t.columns[col].fixed = firstWay }

// Number reads a cell such as "R$ 1.234,50" or "(12.5 USDC)". It returns the number as
// a program writes it, "" for an empty cell, and the currency code beside it, if any.
func (r *Row) Number(col int) (number, code string, err error) {
	text := r.Text(col)
	if text == "" {
		return "", "", nil
	}
	c := &r.table.columns[col]
	set := c.fixed
	if set == eitherWay {
		set = marks[r.table.format.Decimal]
	}
	if whole, decimals, plain := plainDigits(text); plain && (set != secondWay || r.table.sheet != nil || decimals == 0) {
		if thousands := decimals == 3 && whole <= 3 && text[0] != '0'; !thousands || set == firstWay {
			if decimals > 0 {
				c.shown |= firstWay
			}
			return text, "", nil
		}
	}

	text = typography.Replace(norm.NFKC.String(text))
	if strings.TrimLeft(text, "R$€£ ") == "-" { // how accounting formats show nought
		return "0", "", nil
	}
	if r.table.format.Sides {
		text = creditMark.ReplaceAllString(debitMark.ReplaceAllString(text, "-$1"), "$1")
	}
	parts := dressed.FindStringSubmatch(text)
	if parts == nil || !strings.ContainsAny(parts[5], "0123456789") || (parts[1] == "(" || parts[4] == "(") != (parts[8] == ")") {
		return "", "", r.Errorf(col, "is not a number")
	}
	if number, err = r.digits(col, parts[5], set); err != nil {
		return "", "", err
	}
	if strings.ContainsAny(parts[1]+parts[2]+parts[4]+parts[8], "(-") {
		number = "-" + number
	}
	return number + parts[6], parts[3] + parts[7], nil
}

// plainDigits recognises digits with at most a point among them, as most cells are.
func plainDigits(text string) (whole, decimals int, plain bool) {
	whole = len(text)
	for i := range len(text) {
		if c := text[i]; c == '.' && whole == len(text) && i > 0 && i < len(text)-1 {
			whole, decimals = i, len(text)-i-1
		} else if c < '0' || c > '9' {
			return 0, 0, false
		}
	}
	return whole, decimals, true
}

// digits reads digits with their grouping and decimal marks.
func (r *Row) digits(col int, text string, set way) (string, error) {
	asPoint, asComma := ungrouped(text, firstWay), ungrouped(text, secondWay)
	c, sheet := &r.table.columns[col], r.table.sheet
	chosen := set
	switch {
	case asPoint == asComma:
		chosen = firstWay
	case sheet != nil && asPoint != "" && (set == secondWay || c.shown != firstWay && (r.table.settled || c.shown != eitherWay)) &&
		sheet.holdsNumber(col, r.Line):
		chosen = firstWay
	case set != eitherWay:
	case asComma == "":
		chosen, c.shown = firstWay, c.shown|firstWay
	case asPoint == "":
		chosen, c.shown = secondWay, c.shown|secondWay
	default:
		chosen = r.decide(col, func() error {
			return r.Errorf(col, "could be %s or %s.\nSet %s.decimal to \",\" or \".\" in the configuration", asComma, asPoint, r.table.format.Settings)
		})
	}
	number := asPoint
	if chosen == secondWay {
		number = asComma
	}
	switch {
	case number != "":
		return number, nil
	case asPoint != asComma:
		return "", r.Errorf(col, "is not a number with the decimal mark set in %s.decimal", r.table.format.Settings)
	default:
		return "", r.Errorf(col, "is not a number")
	}
}

// ungrouped returns the number that text is when read one way, or "" if it is none.
func ungrouped(text string, w way) string {
	parts := grouped[w].FindStringSubmatch(text)
	if parts == nil {
		return ""
	}
	whole := ungroup.Replace(parts[1])
	if whole == "" {
		whole = "0"
	}
	return strings.TrimSuffix(whole+"."+parts[2], ".")
}
