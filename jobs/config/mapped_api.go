package config

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"

	"tieout/provider/mapped"
	"tieout/provider/rest"
)

// List is one of an API's lists of payments.
type List struct {
	Path    string `yaml:"path"`
	Read    string `yaml:"read"`
	Mapping `yaml:",inline"`
}

// Customers is an API's list of customers.
type Customers struct {
	Path string `yaml:"path"`
	Rows string `yaml:"rows"`
	ID   string `yaml:"id"`
	Name string `yaml:"name"`
}

// Paging says how an API's lists go on.
type Paging struct {
	By        string `yaml:"by"`
	Param     string `yaml:"param"`
	SizeParam string `yaml:"size_param"`
	Size      int    `yaml:"size"`
	Next      string `yaml:"next"`
	More      string `yaml:"more"`
	Total     string `yaml:"total"`
}

func (p *Provider) checkAPI(key string) error {
	paging := &p.Paging
	paging.Size = cmp.Or(paging.Size, 100)
	var way mapped.Way
	switch err := way.UnmarshalText([]byte(paging.By)); {
	case len(p.Lists) == 0:
		return faultf(key+".lists", "at least one is needed, such as lists: [{path: /v1/payouts}]")
	case p.Covers != Description{}.Covers:
		return faultf(key+".covers", "only a file covers a period")
	case err != nil:
		return faultf(key+".paging.by", "%v", err)
	case way != mapped.OnePage && paging.Param == "":
		return faultf(key+".paging.param", "name the query parameter that asks for the next page")
	case way == mapped.ByCursor && paging.Next == "":
		return faultf(key+".paging.next", "say where an answer has the next cursor")
	case paging.Size < 1:
		return faultf(key+".paging.size", "it must be above 0")
	case p.Auth.Header != "" && !httpguts.ValidHeaderFieldName(p.Auth.Header):
		return faultf(key+".auth.header", "give just the header's name, such as Api-Key")
	case p.Customers != nil && !isPath(p.Customers.Path):
		return faultf(key+".customers.path", "give a path that begins with /")
	}
	for i, list := range p.Lists {
		key, m := fmt.Sprintf("%s.lists[%d]", key, i), p.mapping
		switch {
		case !isPath(list.Path):
			return faultf(key+".path", "give a path that begins with /")
		case list.Read != "" && (!isPath(list.Read) || !strings.Contains(list.Read, "{id}") || strings.Contains(list.Read, "{customer}")):
			return faultf(key+".read", "give a path that begins with / and has {id} in it, and no other blank")
		case strings.Contains(list.Path, "{customer}") != (p.Customers != nil):
			return faultf(key+".path", "every path needs {customer} if the provider has customers set, and none may have it if not")
		}
		if err := list.addTo(key, &m); err != nil {
			return err
		}
		if err := complete(key, &m); err != nil {
			return err
		}
		p.lists = append(p.lists, mapped.List{Listing: mapped.Listing{Path: list.Path, Rows: cmp.Or(list.Rows, p.Rows)}, Read: list.Read, Mapping: m})
	}
	return nil
}

func isPath(path string) bool {
	address, err := url.Parse(path)
	if err == nil {
		_, err = url.ParseQuery(address.RawQuery)
	}
	return err == nil && strings.HasPrefix(path, "/") && address.Fragment == ""
}

// API returns the reader of a mapped provider that has lists.
func (p *Provider) API(options rest.Options) *mapped.API {
	var customers *mapped.Customers
	if c := p.Customers; c != nil {
		customers = &mapped.Customers{Listing: mapped.Listing{Path: c.Path, Rows: cmp.Or(c.Rows, p.Rows)}, ID: cmp.Or(c.ID, "id"), Name: cmp.Or(c.Name, "name")}
	}
	g := p.Paging
	return mapped.NewAPI(options, mapped.Paging{By: mapped.Way(g.By), Param: g.Param, SizeParam: g.SizeParam, Size: g.Size, Next: g.Next, More: g.More, Total: g.Total}, customers, p.lists)
}
