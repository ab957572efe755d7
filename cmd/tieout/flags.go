package main

import (
	"bytes"
	"encoding"
)

// textFlag is a flag whose value reads itself.
type textFlag struct{ encoding.TextUnmarshaler }

func (f textFlag) Set(text string) error { return f.UnmarshalText([]byte(text)) }
func (textFlag) String() string          { return "" }
func (textFlag) Type() string            { return "string" }

// textFunc reads a flag's value.
type textFunc func(text []byte) error

func (f textFunc) UnmarshalText(text []byte) error { return f(text) }

// listFlag is a flag that takes names, with commas between them or given again.
func listFlag[T any, P interface {
	*T
	encoding.TextUnmarshaler
}](list *[]T) textFlag {
	return textFlag{textFunc(func(text []byte) error {
		for name := range bytes.SplitSeq(bytes.ToLower(text), []byte(",")) {
			var item T
			if err := P(&item).UnmarshalText(bytes.TrimSpace(name)); err != nil {
				return err
			}
			*list = append(*list, item)
		}
		return nil
	})}
}
