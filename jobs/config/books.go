package config

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"

	"tieout/internal/word"
	"tieout/ledger"
	"tieout/ledger/books"
	"tieout/ledger/match"
	"tieout/ledger/money"
	"tieout/provider/lumx"
)

// Books says where the company's records are and how they are written.
type Books struct {
	File     string  `yaml:"file"`
	DSNEnv   string  `yaml:"dsn_env"`
	DSNFile  string  `yaml:"dsn_file"`
	Query    string  `yaml:"query"`
	Lines    *Source `yaml:"lines"`
	Balances *Source `yaml:"balances"`

	Columns  map[string]Text  `yaml:"columns"`
	Statuses map[string]Words `yaml:"statuses"`
	Types    map[string]Words `yaml:"types"`
	Writing  `yaml:",inline"`

	Decimals      ByCurrency[uint8]   `yaml:"decimals"`
	Currencies    map[string]Currency `yaml:"currencies"`
	PayoutsBooked match.PayoutsBooked `yaml:"payouts_booked"`

	source  books.Source
	terms   match.Terms
	queried bool // something is read from their database
}

func (c *Config) checkBooks() (err error) {
	b := &c.Books
	switch {
	case (b.File == "") == (b.Query == ""):
		return faultf("books", "give either file, or dsn_env and query")
	case b.PayoutsBooked != "" && b.PayoutsBooked != match.AtRequest && b.PayoutsBooked != match.WhenSent:
		return faultf("books.payouts_booked", "%q is not at_request or when_sent", b.PayoutsBooked)
	}
	b.source = books.Source{File: c.Path(b.File), Query: b.Query, ProviderWords: c.providerWords(), Format: c.format(b.Writing, "books")}
	b.queried = b.Query != ""
	if b.source.Lines, err = c.listing("books.lines", (*Listing)(b.Lines), books.LineHeadings); err != nil {
		return err
	}
	if b.source.Balances, err = c.listing("books.balances", (*Listing)(b.Balances), books.BalanceHeadings); err != nil {
		return err
	}
	if b.queried {
		err = checkSecret("books.dsn", b.DSNEnv, b.DSNFile)
	} else if b.DSNEnv+b.DSNFile != "" {
		err = faultf("books", "give either file, or dsn_env and query")
	}
	if err != nil {
		return err
	}
	if b.source.Columns, err = keyed[books.Column]("books.columns", b.Columns, func(t Text) string { return string(t) }); err != nil {
		return err
	}
	if b.source.Statuses, err = meanings[ledger.State]("books.statuses", b.Statuses); err != nil {
		return err
	}
	if b.source.Types, err = meanings[ledger.Type]("books.types", b.Types); err != nil {
		return err
	}
	b.terms.Decimals = b.Decimals
	b.terms.Currencies, err = keyed[money.Currency]("books.currencies", b.Currencies, func(c Currency) money.Currency { return c.Value })
	return err
}

// meanings reads a mapping from our names to the user's words, each of which must mean one thing.
func meanings[K comparable, P textual[K]](path string, in map[string]Words) (map[K][]string, error) {
	meaning := map[string]string{}
	for ours, words := range in {
		for _, theirs := range words {
			if other, taken := meaning[word.Fold(theirs)]; taken && other != ours {
				return nil, faultf(path, "%q stands under both %s and %s", theirs, min(ours, other), max(ours, other))
			}
			meaning[word.Fold(theirs)] = ours
		}
	}
	return keyed[K, P](path, in, func(w Words) []string { return w })
}

// BooksSource returns how to read the books, with the connection string if they need one.
func (c *Config) BooksSource() (source books.Source, err error) {
	if source = c.Books.source; c.Books.queried {
		source.DSN, err = c.secret("the books' connection string", c.Books.DSNEnv, c.Books.DSNFile)
	}
	return source, err
}

// Listing is a table beside the books' rows: a query on their database, or a file.
type Listing struct {
	File    string          `yaml:"file"`
	Query   string          `yaml:"query"`
	Columns map[string]Text `yaml:"columns"`
	Writing `yaml:",inline"`
}

var looksLikeSQL = regexp.MustCompile(`(?is)^\s*(--|/\*|\(|(select|with|table)\s)`)

// Source is a Listing that may be given as just its query, or its file's name.
type Source Listing

// UnmarshalYAML reads any of them.
func (l *Source) UnmarshalYAML(node ast.Node) error {
	if _, is := node.(ast.ScalarNode); !is {
		return yaml.NodeToValue(node, (*Listing)(l), yaml.Strict())
	}
	err := yaml.NodeToValue(node, &l.File)
	if looksLikeSQL.MatchString(l.File) {
		l.File, l.Query = "", l.File
	}
	return err
}

// listing checks a listing that may be absent. Unless it says otherwise, it is written as the books are.
func (c *Config) listing(key string, l *Listing, headings []books.Heading) (*books.Listing, error) {
	if l == nil {
		return nil, nil
	}
	if (l.File == "") == (l.Query == "") {
		return nil, faultf(key, "give either file or query")
	}
	b, w := &c.Books, l.Writing
	b.queried = b.queried || l.Query != ""
	w.Decimal, w.DateOrder, w.Timezone = cmp.Or(w.Decimal, b.Decimal), cmp.Or(w.DateOrder, b.DateOrder), cmp.Or(w.Timezone, b.Timezone)
	listing := &books.Listing{Setting: key, File: c.Path(l.File), Query: l.Query, Columns: map[string]string{}, Format: c.format(w, key)}
	for ours, theirs := range l.Columns {
		if !slices.ContainsFunc(headings, func(h books.Heading) bool { return h.Name == ours }) {
			return nil, faultf(key+".columns."+ours, "%q is not one of its columns. tieout's name goes on the left", ours)
		}
		listing.Columns[ours] = string(theirs)
	}
	return listing, nil
}

// providerWords returns the providers' status words, less any on which two disagree.
func (c *Config) providerWords() map[string]ledger.State {
	words := map[string]ledger.State{}
	learn := func(text string, state ledger.State) {
		if other, met := words[word.Fold(text)]; met && other != state {
			state = 0
		}
		words[word.Fold(text)] = state
	}
	for _, p := range c.Providers {
		for text, status := range p.mapping.Statuses {
			learn(text, status.State())
		}
		for text, state := range lumx.Statuses {
			if p.Kind != Mapped {
				learn(text, state)
			}
		}
	}
	return words
}
