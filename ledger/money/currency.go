package money

import (
	"errors"
	"math"
	"strings"

	"tieout/internal/intern"
)

// Currency is a code such as BRL or USDC. The zero Currency is "not stated".
type Currency uint16

var currencies intern.Table

var errCurrency = errors.New("is not a currency code such as BRL or USDC")

// ParseCurrency reads a code in any letter case. Empty text is the zero Currency.
func ParseCurrency(code string) (Currency, error) {
	if code == "" {
		return 0, nil
	}
	code = strings.ToUpper(code)
	if len(code) < 3 || len(code) > 10 {
		return 0, errCurrency
	}
	for i, c := range code {
		letter, digit := 'A' <= c && c <= 'Z', '0' <= c && c <= '9'
		inner := i > 0 && i < len(code)-1
		if !letter && (!digit || i == 0) && (c != '.' || !inner) { // USDC.E, USD1
			return 0, errCurrency
		}
	}
	number := currencies.Number(code)
	if number > math.MaxUint16 {
		return 0, errCurrency
	}
	return Currency(number), nil
}

// MustCurrency is ParseCurrency for a code written in the program.
func MustCurrency(code string) Currency {
	currency, err := ParseCurrency(code)
	if err != nil {
		panic(code + " " + err.Error())
	}
	return currency
}

func (c Currency) String() string { return currencies.Text(uint32(c)) }

// Compare orders currencies by code.
func (c Currency) Compare(d Currency) int { return strings.Compare(c.String(), d.String()) }

// MarshalText writes the code.
func (c Currency) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads the code.
func (c *Currency) UnmarshalText(text []byte) (err error) {
	*c, err = ParseCurrency(string(text))
	return err
}
