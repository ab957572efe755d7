// Package ledger is the vocabulary that every other package speaks: a provider's
// payments, the books' rows, and the findings and corrections between them.
// It does no I/O.
package ledger

import (
	"crypto/sha256"
	"encoding/base32"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"tieout/internal/intern"
)

// Name is text that many records share: a provider, a customer id, a status word.
// The zero Name is empty.
type Name uint32

var names intern.Table

// NameOf returns the Name for text.
func NameOf(text string) Name { return Name(names.Number(text)) }

func (n Name) String() string { return names.Text(uint32(n)) }

// MarshalText writes the text.
func (n Name) MarshalText() ([]byte, error) { return []byte(n.String()), nil }

// UnmarshalText reads the text.
func (n *Name) UnmarshalText(text []byte) error {
	*n = NameOf(string(text))
	return nil
}

// MaxKeyLength is the most bytes that an id or a reference may have.
const MaxKeyLength = 1000

// Key returns an id or a reference in the form in which it is compared. Surrounding
// spaces go, an accent is one character however it was typed, and a UUID is in lower
// case. Everything else counts: 00123 is not 123.
func Key(text string) string {
	for i := range len(text) {
		if text[i] <= ' ' || text[i] > '~' {
			text = norm.NFC.String(Storable(strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == 0 })))
			break
		}
	}
	if lower := strings.ToLower(text); lower != text && isUUID(lower) {
		return lower
	}
	return text
}

// Storable replaces the bytes that PostgreSQL refuses in text.
func Storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

var isUUID = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`).MatchString

// Crockford's alphabet has no I, L, O or U, so an id survives being read aloud.
var idEncoding = base32.NewEncoding("0123456789ABCDEFGHJKMNPQRSTVWXYZ")

// Digest returns twelve characters (60 bits) that stand for the parts.
func Digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return idEncoding.EncodeToString(sum[:10])[:12]
}
