package config

import (
	"encoding"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"

	"tieout/internal/table"
	"tieout/ledger"
	"tieout/ledger/money"
)

// scalar gives read a value as it was typed, and puts the line on its error.
func scalar(node ast.Node, read func(text string) error) error {
	err := errors.New("one value is expected here")
	if _, is := node.(ast.ScalarNode); is {
		text := node.GetToken().Value
		if block, is := node.(*ast.LiteralNode); is {
			text = block.Value.Value
		}
		err = read(text)
	}
	if err != nil {
		return valueError{err, node}
	}
	return nil
}

// Text is a value as it was typed: the account code 0100 keeps its zero, and 1.10 its last digit.
type Text string

// UnmarshalYAML reads the value.
func (t *Text) UnmarshalYAML(node ast.Node) error {
	return scalar(node, func(text string) error {
		*t = Text(text)
		return nil
	})
}

// Words is one word or a list of them.
type Words []string

// UnmarshalYAML reads either.
func (w *Words) UnmarshalYAML(node ast.Node) error {
	items := []ast.Node{node}
	if list, is := node.(*ast.SequenceNode); is {
		items = list.Values
	}
	for _, item := range items {
		var word Text
		if err := word.UnmarshalYAML(item); err != nil {
			return err
		}
		*w = append(*w, string(word))
	}
	return nil
}

// ByCurrency is one value for every currency, or a value for each with an optional "default".
// The zero Currency holds the one for any other.
type ByCurrency[T any] map[money.Currency]T

// UnmarshalYAML reads either.
func (b *ByCurrency[T]) UnmarshalYAML(node ast.Node) error {
	values := map[string]T{}
	var err error
	if _, is := node.(ast.ScalarNode); is {
		var value T
		err = yaml.NodeToValue(node, &value)
		values["default"] = value
	} else {
		err = yaml.NodeToValue(node, &values)
	}
	if err != nil {
		return err
	}
	*b = ByCurrency[T]{}
	for code, value := range values {
		var currency money.Currency
		if code != "default" {
			if currency, err = money.ParseCurrency(code); err != nil {
				return valueError{fmt.Errorf("%q %w", code, err), node}
			}
		}
		(*b)[currency] = value
	}
	return nil
}

// Zone is a time zone by its name.
type Zone struct{ *time.Location }

// UnmarshalYAML reads the name.
func (z *Zone) UnmarshalYAML(node ast.Node) error {
	return scalar(node, func(name string) (err error) {
		if z.Location, err = time.LoadLocation(name); err != nil || name == "Local" {
			return fmt.Errorf("%q is not a time zone. Use a name such as America/Sao_Paulo", name)
		}
		return nil
	})
}

// Day is a date written as YYYY-MM-DD.
type Day ledger.Day

// UnmarshalYAML reads the date.
func (d *Day) UnmarshalYAML(node ast.Node) error {
	return scalar(node, func(text string) error {
		if (*ledger.Day)(d).UnmarshalText([]byte(text)) != nil {
			return fmt.Errorf("%q is not a date. Write it like 2026-11-30", text)
		}
		return nil
	})
}

// Duration is a length of time such as 90s, 15m, 4h or 3d.
type Duration time.Duration

// UnmarshalYAML reads it.
func (d *Duration) UnmarshalYAML(node ast.Node) error {
	return scalar(node, func(text string) error { return d.UnmarshalText([]byte(text)) })
}

// UnmarshalText reads it.
func (d *Duration) UnmarshalText(text []byte) error {
	length, err := time.ParseDuration(string(text))
	if days, is := strings.CutSuffix(string(text), "d"); is {
		var count uint64
		count, err = strconv.ParseUint(days, 10, 16)
		length = time.Duration(count) * table.Day
	}
	if *d = Duration(length); err != nil || length < 0 {
		return fmt.Errorf("%q is not a length of time. Write it like 90s, 15m, 4h or 3d", text)
	}
	return nil
}

// textual is a pointer to a name that can read itself.
type textual[K any] interface {
	*K
	encoding.TextUnmarshaler
}

// Parsed is a value that reads itself from text, with the line put on its error.
type Parsed[T any, P textual[T]] struct{ Value T }

// UnmarshalYAML reads it.
func (p *Parsed[T, P]) UnmarshalYAML(node ast.Node) error {
	return scalar(node, func(text string) error {
		if err := P(&p.Value).UnmarshalText([]byte(text)); err != nil {
			return fmt.Errorf("%q %w", text, err)
		}
		return nil
	})
}

// Currency is a currency's code.
type Currency = Parsed[money.Currency, *money.Currency]

// keyed reads the keys of a mapping as names of ours, such as states or columns.
func keyed[K comparable, P textual[K], V, W any](path string, in map[string]V, convert func(V) W) (map[K]W, error) {
	out := map[K]W{}
	for name, value := range in {
		var key K
		if err := P(&key).UnmarshalText([]byte(name)); err != nil {
			return nil, faultf(path+"."+name, "%v. tieout's name goes on the left", err)
		}
		out[key] = convert(value)
	}
	return out, nil
}
