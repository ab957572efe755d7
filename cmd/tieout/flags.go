package main

import "encoding"

// textFlag is a flag whose value reads itself.
type textFlag struct{ encoding.TextUnmarshaler }

func (f textFlag) Set(text string) error { return f.UnmarshalText([]byte(text)) }
func (textFlag) String() string          { return "" }
func (textFlag) Type() string            { return "string" }
