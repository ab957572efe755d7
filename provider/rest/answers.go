package rest

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"tieout/internal/retry"
	"tieout/ledger"
)

// Key returns an id as it is compared, and remembers how the provider wrote it.
func (c *Client) Key(written string) string {
	id := ledger.Key(written)
	if id != written {
		c.spellings.Store(strings.Clone(id), strings.Clone(written))
	}
	return id
}

// Spelling returns an id as the provider writes it, which is how it is asked for.
func (c *Client) Spelling(id string) string {
	if written, differs := c.spellings.Load(id); differs {
		return written.(string)
	}
	return id
}

// Askable reports whether an id can stand in a path. Dots alone would be a step in it.
func Askable(id string) bool { return strings.Trim(id, ".") != "" }

// NoSuch reports whether an error says that there is no such id, or that it is not even an id.
func NoSuch(err error) bool {
	code := retry.Status(err)
	return code == http.StatusNotFound || code == http.StatusBadRequest || code == http.StatusUnprocessableEntity
}

// NotJSON is the error for a 200 that carries a proxy's page, or half a body.
func NotJSON(body []byte) error {
	if len(body) == 0 {
		return errors.New("the answer is empty")
	}
	return fmt.Errorf("the answer is not whole JSON; it begins %.40q", body)
}
