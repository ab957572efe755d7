package config

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"tieout/internal/retry"
	"tieout/ledger/posting"
)

// Corrections says how corrections reach the ledger.
type Corrections struct {
	Post Post `yaml:"post"`
}

// Post is the company's PostgreSQL, or an HTTP endpoint.
type Post struct {
	DSNEnv    string `yaml:"dsn_env"`
	DSNFile   string `yaml:"dsn_file"`
	Statement Words  `yaml:"statement"`

	URL         string   `yaml:"url"`
	TokenEnv    string   `yaml:"token_env"`
	TokenFile   string   `yaml:"token_file"`
	TokenHeader string   `yaml:"token_header"`
	Timeout     Duration `yaml:"timeout"`
	Tries       int      `yaml:"tries"`
}

func (c *Config) checkPost() error {
	const key = "corrections.post"
	p := &c.Corrections.Post
	database := p.DSNEnv+p.DSNFile != "" || len(p.Statement) > 0
	for _, statement := range p.Statement {
		if !strings.Contains(statement, "$1") {
			return faultf(key+".statement", "it must use $1, the correction's id. See docs/posting.md")
		}
	}
	switch {
	case database && p.URL+p.TokenEnv+p.TokenFile != "":
		return faultf(key, "give either dsn_env or url, not both")
	case database:
		return checkSecret(key+".dsn", p.DSNEnv, p.DSNFile)
	case p.URL+p.TokenEnv+p.TokenFile == "":
		return nil
	}
	address, err := checkURL(key+".url", p.URL)
	switch {
	case err != nil:
		return err
	case address.User != nil:
		return faultf(key+".url", "it may not hold a password. The token goes in token_env")
	case p.TokenEnv+p.TokenFile != "":
		return checkSecret(key+".token", p.TokenEnv, p.TokenFile)
	}
	return nil
}

// Posts reports whether there is anywhere to post to.
func (c *Config) Posts() bool {
	p := c.Corrections.Post
	return p.URL+p.DSNEnv+p.DSNFile != ""
}

// PostsIntoBooks reports whether the settings suggest that posting moves the books' rows.
func (c *Config) PostsIntoBooks() bool {
	return c.Books.Query != "" && (len(c.Corrections.Post.Statement) > 0 || strings.Contains(c.Books.Query, "tieout_journal"))
}

// OpenLedger connects to where corrections are posted.
func (c *Config) OpenLedger(ctx context.Context) (posting.Ledger, error) {
	p := c.Corrections.Post
	if !c.Posts() {
		return nil, Errorf("there is nowhere to post to. Set corrections.post.dsn_env or corrections.post.url, or use: tieout corrections export")
	}
	if p.URL == "" {
		dsn, err := c.secret("the ledger's connection string", p.DSNEnv, p.DSNFile)
		if err != nil {
			return nil, err
		}
		return posting.OpenDatabase(ctx, dsn, p.Statement)
	}
	network, err := c.network()
	if err != nil {
		return nil, err
	}
	e := &posting.Endpoint{URL: p.URL, Header: http.Header{"User-Agent": {"tieout"}}, Retry: retry.Default,
		Client: network.NewClient(cmp.Or(time.Duration(p.Timeout), 30*time.Second), 1)}
	e.Retry.Tries, e.Retry.Patience = cmp.Or(p.Tries, e.Retry.Tries), 2*time.Minute // an interrupted request holds its key for a minute
	if p.TokenEnv+p.TokenFile == "" {
		return e, nil
	}
	token, err := c.secret("the endpoint's token", p.TokenEnv, p.TokenFile)
	if p.TokenHeader == "" {
		token = "Bearer " + token
	}
	e.Header.Set(cmp.Or(p.TokenHeader, "Authorization"), token)
	return e, err
}
