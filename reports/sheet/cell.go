package sheet

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"tieout/ledger"
	"tieout/ledger/money"
)

// What a cell can hold.
const (
	maxDigits = 15
	maxText   = 32767
	cutMark   = " … [cut: too long for a cell]"
)

// Cell is one value and how it looks. The zero Cell is empty.
type Cell struct {
	kind    kind
	text    string
	number  money.Decimal
	count   int
	time    time.Time
	look    look
	span    int    // how many further columns it covers
	link    string // a sheet
	formula string
}

type kind uint8

const (
	textCell kind = iota
	numberCell
	countCell
	timeCell
)

// Text is always text, whatever it looks like: never a formula, and never a number.
func Text(text string) Cell {
	if len(text) > maxText/2 && utf8.RuneCountInString(text) > maxText/2 { // a character may take two places
		text = string([]rune(text)[:maxText/2-len(cutMark)]) + cutMark
	}
	return Cell{text: text}
}

// Count is a whole number.
func Count(n int) Cell {
	return Cell{kind: countCell, count: n, look: look{format: "#,##0", right: true}}
}

// Number is an exact number. One with more digits than a cell keeps is written as text,
// so that none is lost.
func Number(value money.Decimal) Cell { return number(value, "") }

// Amount is a number that shows its currency. One that is not stated is empty.
func Amount(a money.Amount) Cell {
	if !a.Stated() {
		return Cell{}
	}
	return number(a.Value(), a.Currency.String())
}

func number(value money.Decimal, currency string) Cell {
	var room [48]byte
	digits, _ := value.Abs().AppendText(room[:0]) // it only formats
	whole, fraction, _ := bytes.Cut(digits, []byte("."))
	if whole = bytes.TrimLeft(whole, "0"); len(whole)+len(fraction) > maxDigits && (len(whole) > 0 || len(bytes.TrimLeft(fraction, "0")) > maxDigits) {
		return Cell{text: strings.TrimSpace(value.String() + " " + currency), look: look{right: true}}
	}
	return Cell{kind: numberCell, number: value, look: look{format: "#,##0.00#################"[:6+max(2, len(fraction))], currency: currency, right: true}}
}

// Date is a calendar day. One that is not set is empty.
func Date(day ledger.Day) Cell {
	if day == 0 {
		return Cell{}
	}
	return Cell{kind: timeCell, time: day.Date(), text: time.DateOnly, look: look{format: "yyyy-mm-dd"}}
}

// Time is a moment on the clocks of a zone. One that is not known is empty.
func Time(at ledger.Instant, zone *time.Location) Cell {
	if at == 0 {
		return Cell{}
	}
	local := at.In(zone)
	_, offset := local.Zone()
	wall := local.UTC().Add(time.Duration(offset) * time.Second).Truncate(time.Second)
	return Cell{kind: timeCell, time: wall, text: "2006-01-02 15:04", look: look{format: "yyyy-mm-dd hh:mm"}}
}

// Sum is a number that a formula gives. The number is stored too, for previews that do not
// calculate. It is rounded, so that a spreadsheet's floats leave no dust where the exact sum is 0.
func Sum(value money.Decimal, formula string, args ...any) Cell {
	c := Number(value.RoundHAZ(sumDecimals))
	if c.kind == textCell { // the formula will give a float whatever is stored
		c = Cell{kind: numberCell, number: value, look: look{format: "#,##0.00", right: true}}
	}
	c.formula = fmt.Sprintf("ROUND(%s,%d)", fmt.Sprintf(formula, args...), sumDecimals)
	return c
}

const sumDecimals = 6

// By gives a count or a text the formula that it comes from.
func (c Cell) By(formula string, args ...any) Cell {
	c.formula = fmt.Sprintf(formula, args...)
	return c
}

// In gives the cell a tone.
func (c Cell) In(tone Tone) Cell {
	c.look.tone = tone
	return c
}

// Across makes the cell cover several columns of a page.
func (c Cell) Across(columns int) Cell {
	c.span = columns - 1
	return c
}

// Right aligns the cell as numbers are.
func (c Cell) Right() Cell {
	c.look.right = true
	return c
}

// LinkTo makes the cell lead to a sheet.
func (c Cell) LinkTo(sheet string) Cell {
	c.link, c.look.tone = sheet, link
	return c
}

// margin is the width that a cell's indents take.
const margin = 2.5

// width is about how wide the cell is when it is not wrapped. The unit is a column's:
// a digit at 11 points.
func (c Cell) width() float64 {
	switch c.kind {
	case countCell:
		return 9
	case numberCell:
		c.text = strings.TrimSpace(money.Format(c.number) + " " + c.look.currency)
	}
	width := 0.0
	for _, r := range c.text {
		switch {
		case r > unicode.MaxLatin1:
			width += 1.9
		case unicode.IsUpper(r):
			width += 1.3
		case r == ' ' || r == '.' || r == ',':
			width += 0.55
		default:
			width++
		}
	}
	return width * tones[c.look.tone].size / 11
}

// height is how tall the cell must be, in points, when it covers columns of these widths.
func (c *Cell) height(widths []float64) float64 {
	room := -margin
	for _, width := range widths {
		room += width
	}
	lines := 1.0
	if c.kind == textCell && float64(len(c.text))*1.3*tones[c.look.tone].size/11 > room { // else it need not be measured
		if width := c.width(); width > room+0.01 {
			lines = math.Ceil(width * 1.05 / room) // lines break short of the edge
		}
	}
	return tones[c.look.tone].size * (lines*1.25 + 0.45)
}

func (c *Cell) value() any {
	switch {
	case c.kind == numberCell:
		return c.number.InexactFloat64() //nolint:forbidigo // a cell holds a float, and any 15 digits survive one
	case c.kind == countCell:
		return c.count
	case c.kind == timeCell:
		return c.time
	case c.text == "":
		return nil
	}
	return c.text
}
