package money

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"10.50": "10.50", "-3": "-3", "-0.00": "0", "+7": "7", "1e-6": "0.000001", "5.05E+4": "50500", "-1.25e1": "-12.5", "125e-2": "1.25",
		"123456789012.123456":            "123456789012.123456",
		"10.500000000000000000000000":    "10.5",
		"12345678901234567890.12345678":  "12345678901234567890.12345678",
		"12345678901234567890.123456789": "error",
		"123456789012345678901":          "error",
		"0.00000000000000000001":         "error",
		"1e999":                          "error", "e5": "error", "1,5": "error", "NaN": "error", "1.2.3": "error", "--1": "error",
	} {
		amount, err := Parse(text, 0)
		got := amount.Number()
		if err != nil {
			got = "error"
		}
		if got != want {
			t.Errorf("Parse(%q) = %s, want %s", text, got, want)
		}
	}
}

func TestEqual(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{{"10.50 BRL", "10.5 brl", true}, {"10 USDC", "10 USD", false}, {"0 BRL", " BRL", false}, {"10.000001 USDC", "10 USDC", false}, {"-0 BRL", "0 BRL", true}} {
		if got := Must(c.a).Equal(Must(c.b)); got != c.want {
			t.Errorf("%q equals %q: %t", c.a, c.b, got)
		}
	}
}

func TestString(t *testing.T) {
	for text, want := range map[string]string{"50500 BRL": "BRL 50,500.00", "-1234.5": "-1,234.50", "4.412956 USDC": "USDC 4.412956", "999": "999.00", "": ""} {
		if got := Must(text).String(); got != want {
			t.Errorf("%q is written %q, want %q", text, got, want)
		}
	}
}

func TestTextKeepsEveryDigit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := fmt.Sprintf("%d.%d1", rapid.Int64().Draw(t, "whole"), rapid.IntRange(0, 99_999_999).Draw(t, "fraction"))
		amount := Must(text + " COP")
		if back := Must(amount.Text()); back != amount || amount.Number() != text {
			t.Fatalf("%s came back as %s", text, back.Text())
		}
	})
}
