package ledger

import (
	"strings"

	"tieout/internal/word"
)

// Rail is a payment network, named in capitals: PIX, SPEI, SWIFT.
type Rail struct{ Name }

// RailOf reads a rail's name however it is spelt: "Bre-B" and "bre_b" are BREB.
func RailOf(text string) Rail {
	name := strings.ToUpper(word.Fold(text))
	switch name {
	case "FASTERPAYMENTS":
		name = "FPS"
	case "WIRE":
		name = "FEDWIRE"
	}
	return Rail{NameOf(name)}
}

// UnmarshalText is RailOf.
func (r *Rail) UnmarshalText(text []byte) error {
	*r = RailOf(string(text))
	return nil
}

// Swift is the one rail that the matching rules treat apart: its payouts are slow.
var Swift = RailOf("SWIFT")
