// Package money holds exact amounts in a currency. Nothing here is a float, and
// amounts in different currencies are never added together.
package money

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/quagmt/udecimal"
)

// Decimal is an exact number. All arithmetic is done in it.
type Decimal = udecimal.Decimal

const (
	maxWholeDigits = 20
	maxDecimals    = 19
	maxDigits      = 28 // what 96 bits hold
)

var (
	errNumber = errors.New("is not a number")
	errDigits = errors.New("has more than 28 digits (at most 20 before the decimal mark and 19 after it)")
)

// Amount is a number in a currency, packed into 16 bytes because a run holds tens of
// millions. The zero Amount is "not stated", which is not the same as an amount of 0.
// It remembers how many decimals it was written with, so compare with Equal.
type Amount struct {
	lo       uint64
	hi       uint32
	Currency Currency
	decimals uint8
	sign     int8 // 0 where no number is stated
}

// New returns value in currency, rounded to 28 digits if it has more.
func New(value Decimal, currency Currency) Amount {
	negative, hi, lo, decimals, ok := value.ToHiLo()
	if (!ok || hi > math.MaxUint32) && value.Prec() > 0 {
		return New(value.RoundHAZ(value.PrecUint()-1), currency)
	}
	amount := Amount{lo: lo, hi: uint32(hi), Currency: currency, decimals: decimals, sign: 1}
	if negative && !value.IsZero() {
		amount.sign = -1
	}
	return amount
}

// Parse reads a number as JSON and SQL write it: "10.50", "-3" or "1e-6".
// Empty text gives an Amount that has only its currency.
func Parse(text string, currency Currency) (Amount, error) {
	if text == "" {
		return Amount{Currency: currency}, nil
	}
	if e := strings.IndexAny(text, "eE"); e >= 0 {
		shift, err := strconv.Atoi(text[e+1:])
		if err != nil || shift < -99 || shift > 99 {
			return Amount{}, errNumber
		}
		text = movePoint(text[:e], shift)
	}
	if len(text) > maxDecimals {
		whole, fraction, _ := strings.Cut(text, ".")
		fraction = strings.TrimRight(fraction, "0") // NUMERIC(38,18) pads with zeros
		if strings.Trim(whole+fraction, "+-0123456789") != "" {
			return Amount{}, errNumber
		}
		digits := len(strings.TrimLeft(whole, "+-0"))
		if digits > maxWholeDigits || len(fraction) > maxDecimals || digits+len(fraction) > maxDigits {
			return Amount{}, errDigits
		}
		text = strings.TrimSuffix(whole+"."+fraction, ".")
	}
	value, err := udecimal.Parse(text)
	if err != nil {
		return Amount{}, errNumber
	}
	return New(value, currency), nil
}

// movePoint writes out a number that was given with an exponent.
func movePoint(mantissa string, shift int) string {
	unsigned := strings.TrimLeft(mantissa, "+-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	if whole+fraction == "" {
		return "."
	}
	digits := strings.Repeat("0", max(0, 1-shift)) + whole + fraction + strings.Repeat("0", max(0, shift-len(fraction)))
	point := max(0, 1-shift) + len(whole) + shift
	return mantissa[:len(mantissa)-len(unsigned)] + strings.TrimSuffix(digits[:point]+"."+digits[point:], ".")
}

// Must reads an amount written in the program, such as "10.50 BRL".
func Must(text string) Amount {
	var a Amount
	if err := a.UnmarshalText([]byte(text)); err != nil {
		panic(text + " " + err.Error())
	}
	return a
}

// Stated reports whether there is a number.
func (a Amount) Stated() bool { return a.sign != 0 }

// IsZero reports whether the number is 0 or not stated.
func (a Amount) IsZero() bool { return a.lo == 0 && a.hi == 0 }

// Value returns the number, or 0 where none is stated.
func (a Amount) Value() Decimal {
	value, _ := udecimal.NewFromHiLo(a.sign < 0, uint64(a.hi), a.lo, a.decimals) // New keeps decimals in range
	return value
}

// Decimals returns how many decimals the number was written with.
func (a Amount) Decimals() uint8 { return a.decimals }

// Equal reports whether currency and value are the same: 10.50 equals 10.5.
func (a Amount) Equal(b Amount) bool {
	return a == b || a.Currency == b.Currency && a.sign == b.sign && a.Value().Equal(b.Value())
}

// Round rounds halves away from zero.
func (a Amount) Round(decimals uint8) Amount {
	if a.decimals <= decimals {
		return a
	}
	return New(a.Value().RoundHAZ(decimals), a.Currency)
}

// Or returns a if it is stated, and otherwise b.
func (a Amount) Or(b Amount) Amount {
	if a.Stated() {
		return a
	}
	return b
}

// Number returns the number as it was written, or "" where none is stated.
func (a Amount) Number() string {
	if !a.Stated() {
		return ""
	}
	return a.Value().StringFixed(a.decimals)
}

// String writes the amount for people: "BRL 50,500.00".
func (a Amount) String() string {
	if !a.Stated() {
		return a.Currency.String()
	}
	return strings.TrimSpace(a.Currency.String() + " " + Format(a.Value()))
}

// Text writes the amount so that ParseText reads back the same: "10.50 BRL".
func (a Amount) Text() string {
	if a.Currency == 0 {
		return a.Number()
	}
	return a.Number() + " " + a.Currency.String()
}

// ParseText reads what Text wrote.
func ParseText(text string) (Amount, error) {
	number, code, _ := strings.Cut(text, " ")
	currency, err := ParseCurrency(code)
	if err != nil {
		return Amount{}, err
	}
	return Parse(number, currency)
}

// MarshalText is Text.
func (a Amount) MarshalText() ([]byte, error) { return []byte(a.Text()), nil }

// UnmarshalText is ParseText.
func (a *Amount) UnmarshalText(text []byte) (err error) {
	*a, err = ParseText(string(text))
	return err
}

// Format writes a number for people, with thousands commas and at least two decimals.
func Format(value Decimal) string {
	whole, fraction, _ := strings.Cut(value.Abs().String(), ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	if value.IsNeg() {
		whole = "-" + whole
	}
	return whole + "." + fraction + "00"[min(2, len(fraction)):]
}

// Unit returns one in the given decimal place: Unit(2) is 0.01.
func Unit(decimals uint8) Decimal { return udecimal.MustFromInt64(1, decimals) }
