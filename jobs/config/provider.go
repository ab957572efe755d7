package config

import (
	"cmp"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"time"
	"unicode"

	"tieout/internal/retry"
	"tieout/provider/rest"
)

// Kind is the kind of API that a provider has.
type Kind string

// The kinds of provider.
const (
	Lumx Kind = "lumx"
	// Simulated is Lumx's API served on loopback from a file, for as long as a command runs.
	Simulated Kind = "simulated"
)

// Environment is which of a provider's worlds the records are from.
type Environment string

// The environments.
const (
	Live    Environment = "live"
	Sandbox Environment = "sandbox"
	Local   Environment = "local" // a server on this machine
)

// Provider is one account at a provider.
type Provider struct {
	Name              string      `yaml:"name"`
	Kind              Kind        `yaml:"kind"`
	BaseURL           string      `yaml:"base_url"`
	File              string      `yaml:"file"`
	Environment       Environment `yaml:"environment"`
	APIKeyEnv         string      `yaml:"api_key_env"`
	APIKeyFile        string      `yaml:"api_key_file"`
	ReferenceKey      string      `yaml:"reference_key"`
	RequestsPerSecond float64     `yaml:"requests_per_second"`
	Concurrency       int         `yaml:"concurrency"`
	Timeout           Duration    `yaml:"timeout"`
	Tries             int         `yaml:"tries"`
	ResumeWithin      Duration    `yaml:"resume_within"`
}

var providerName = regexp.MustCompile(`^[a-z0-9][a-z0-9_.-]*$`)

func (p *Provider) check(key string) error {
	p.Name = strings.ToLower(cmp.Or(p.Name, string(p.Kind)))
	p.ReferenceKey = cmp.Or(p.ReferenceKey, "reference")
	p.RequestsPerSecond = cmp.Or(p.RequestsPerSecond, 10)
	p.Concurrency = cmp.Or(p.Concurrency, 16)
	p.Timeout = cmp.Or(p.Timeout, Duration(30*time.Second))
	p.Tries = cmp.Or(p.Tries, retry.Default.Tries)
	p.ResumeWithin = cmp.Or(p.ResumeWithin, Duration(2*time.Hour))
	switch {
	case p.Kind != Lumx && p.Kind != Simulated:
		return faultf(key+".kind", "%q is not a kind of provider. Write lumx", p.Kind)
	case !providerName.MatchString(p.Name):
		return faultf(key+".name", "%q may hold only letters, digits, dots, dashes and underscores", p.Name)
	case !(p.RequestsPerSecond > 0):
		return faultf(key+".requests_per_second", "it must be above 0")
	case p.Concurrency < 1 || p.Concurrency > 256:
		return faultf(key+".concurrency", "it must be from 1 to 256")
	case p.Tries < 1 || p.Tries > 100:
		return faultf(key+".tries", "it must be from 1 to 100")
	case p.Environment != "" && p.Environment != Live && p.Environment != Sandbox:
		return faultf(key+".environment", "%q is not live or sandbox", p.Environment)
	case (p.Kind == Simulated) != (p.File != ""):
		return faultf(key+".file", "a simulated provider needs a file, and no other takes one")
	case p.Kind == Simulated:
		p.Environment = Local
		return nil
	}
	if err := p.checkURL(key + ".base_url"); err != nil {
		return err
	}
	return checkSecret(key+".api_key", p.APIKeyEnv, p.APIKeyFile)
}

func (p *Provider) checkURL(key string) error {
	p.BaseURL = cmp.Or(p.BaseURL, "https://api.lumx.io")
	base, err := checkURL(key, p.BaseURL)
	switch {
	case err != nil:
		return err
	case base.User != nil || base.RawQuery != "" || base.Fragment != "":
		return faultf(key, "it may not hold a password or a query. The key goes in api_key_env")
	case p.Environment != "":
	case strings.Contains(strings.ToLower(p.BaseURL), "sandbox"):
		p.Environment = Sandbox
	case isLoopback(base):
		p.Environment = Local
	default:
		p.Environment = Live
	}
	return nil
}

func checkURL(key, text string) (*url.URL, error) {
	address, err := url.Parse(text)
	switch {
	case err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http":
		return nil, faultf(key, "it is not an address that begins with https://")
	case address.Scheme == "http" && !isLoopback(address):
		return nil, faultf(key, "plain http is allowed only to this machine (loopback). Use https://%s", address.Host)
	}
	return address, nil
}

func isLoopback(address *url.URL) bool {
	ip, err := netip.ParseAddr(address.Hostname())
	return strings.EqualFold(address.Hostname(), "localhost") || err == nil && ip.IsLoopback()
}

// KeyName says where the provider's key is kept, for an error.
func (p *Provider) KeyName() string { return secretName(p.APIKeyEnv, p.APIKeyFile) }

// Options returns how to reach a provider, with its key.
func (c *Config) Options(p *Provider) (rest.Options, error) {
	options := rest.Options{BaseURL: p.BaseURL, RequestsPerSecond: p.RequestsPerSecond, Concurrency: p.Concurrency,
		Timeout: time.Duration(p.Timeout), Retry: retry.Default}
	options.Retry.Tries = p.Tries
	if p.Kind == Simulated {
		return options, nil
	}
	var err error
	if options.Network, err = c.network(); err != nil {
		return options, err
	}
	options.Key, err = c.secret("the API key of "+p.Name, p.APIKeyEnv, p.APIKeyFile)
	if strings.ContainsFunc(options.Key, unicode.IsControl) {
		err = Errorf("%s holds more than one line. It should hold only the API key", p.KeyName())
	}
	return options, err
}
