package transit

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// words splits text into whole words, in lower case since banks change it. A dash or an
// underscore holds a word together, so order-1 is not in order-1-b; so do a point, a
// comma and a slash between digits, so 1234 is not in 1234.56.
func words(text string) []string {
	text = strings.ToLower(text)
	var all []string
	start, previous := -1, ' '
	for i, r := range text {
		inWord := isWordly(r)
		if !inWord && start >= 0 {
			next, _ := utf8.DecodeRuneInString(text[min(len(text), i+1):])
			inWord = (r == '-' || r == '_') && isWordly(next) || strings.ContainsRune(".,/", r) && unicode.IsDigit(previous) && unicode.IsDigit(next)
		}
		if inWord && start < 0 {
			start = i
		} else if !inWord && start >= 0 {
			all, start = append(all, text[start:i]), -1
		}
		previous = r
	}
	if start >= 0 {
		all = append(all, text[start:])
	}
	return all
}

func isWordly(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// uuidIn returns the UUID that a word holds, in its usual form. An end-to-end id has room
// for only 35 characters, so a UUID often travels without its dashes.
func uuidIn(word string) string {
	if len(word) < 32 {
		return ""
	}
	if isHex := strings.Trim(word, "0123456789abcdef") == ""; len(word) == 32 && isHex {
		return word[:8] + "-" + word[8:12] + "-" + word[12:16] + "-" + word[16:20] + "-" + word[20:]
	}
	for i := 0; i+36 <= len(word); i++ { // glued to a prefix such as PIX-
		if id := word[i : i+36]; id[8] == '-' && id[13] == '-' && id[18] == '-' && id[23] == '-' && (i == 0 || word[i-1] == '-' || word[i-1] == '_') &&
			(i+36 == len(word) || word[i+36] == '-' || word[i+36] == '_') {
			return id
		}
	}
	return ""
}

// commonplace reports whether a name could well turn up in a bank's text by chance, as a
// year, a branch or a cheque number does.
func commonplace(name string) bool {
	return len(name) < 4 || len(name) < 7 && strings.Trim(name, "0123456789") == ""
}
