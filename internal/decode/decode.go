// Package decode turns the bytes of a text file into UTF-8.
package decode

import (
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Reader follows a byte-order mark, if there is one, and drops it.
func Reader(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// String reads what is not UTF-8 as Windows-1252, which is what Excel and many banks
// write, whatever their headers say.
func String(text string) string {
	if !utf8.ValidString(text) {
		text, _ = charmap.Windows1252.NewDecoder().String(text) // every byte has a meaning
	}
	return text
}

// All reads a whole file.
func All(r io.Reader) (string, error) {
	text, err := io.ReadAll(Reader(r))
	return String(string(text)), err
}
