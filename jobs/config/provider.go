package config

import (
	"cmp"
	"fmt"
	"net/netip"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"tieout/internal/retry"
	"tieout/internal/word"
	"tieout/ledger"
	"tieout/provider/rest"
)

// Kind is the kind of API that a provider has.
type Kind string

// The kinds of provider.
const (
	Lumx Kind = "lumx"
	// Mapped is a REST list or an export that the configuration describes.
	Mapped Kind = "mapped"
	// Simulated is Lumx's API served on loopback from a file, for as long as a command runs.
	Simulated Kind = "simulated"
)

// Provider is one account at a provider.
type Provider struct {
	Name              string             `yaml:"name"`
	Kind              Kind               `yaml:"kind"`
	BaseURL           string             `yaml:"base_url"`
	File              string             `yaml:"file"`
	Environment       ledger.Environment `yaml:"environment"`
	APIKeyEnv         string             `yaml:"api_key_env"`
	APIKeyFile        string             `yaml:"api_key_file"`
	ReferenceKey      string             `yaml:"reference_key"`
	RequestsPerSecond float64            `yaml:"requests_per_second"`
	Concurrency       int                `yaml:"concurrency"`
	Timeout           Duration           `yaml:"timeout"`
	Tries             int                `yaml:"tries"`
	ResumeWithin      Duration           `yaml:"resume_within"`
	OneList           bool               `yaml:"one_list"`
	WebhookSecretEnv  string             `yaml:"webhook_secret_env"`
	WebhookSecretFile string             `yaml:"webhook_secret_file"`
	Description       `yaml:",inline"`
}

var providerName = regexp.MustCompile(`^[a-z0-9][a-z0-9_.-]*$`)

func (c *Config) checkProviders() error {
	if len(c.Providers) == 0 {
		return faultf("providers", "at least one is needed. See config.example.yaml")
	}
	var first *Provider // that says which environment it is
	for i := range c.Providers {
		p, key := &c.Providers[i], fmt.Sprintf("providers[%d]", i)
		switch err := p.check(key); {
		case err != nil:
			return err
		case slices.ContainsFunc(c.Providers[:i], func(q Provider) bool { return word.Fold(q.Name) == word.Fold(p.Name) }):
			return faultf(key+".name", "another provider is named %q too", p.Name)
		case p.Environment == "":
		case first == nil:
			first = p
		case p.Environment != first.Environment:
			return faultf(key, "%s is %s and %s is %s, and those never share a store", p.Name, p.Environment, first.Name, first.Environment)
		}
	}
	if c.Environment = ledger.Live; first != nil {
		c.Environment = first.Environment
	}
	for i := range c.Providers {
		if p := &c.Providers[i]; p.Kind == Mapped {
			if err := c.checkMapped(fmt.Sprintf("providers[%d]", i), p); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Provider) check(key string) error {
	p.Name = strings.ToLower(cmp.Or(p.Name, string(p.Kind)))
	p.ReferenceKey = cmp.Or(p.ReferenceKey, "reference")
	p.RequestsPerSecond = cmp.Or(p.RequestsPerSecond, 10)
	p.Concurrency = cmp.Or(p.Concurrency, 16)
	p.Timeout = cmp.Or(p.Timeout, Duration(30*time.Second))
	p.Tries = cmp.Or(p.Tries, retry.Default.Tries)
	p.ResumeWithin = cmp.Or(p.ResumeWithin, Duration(2*time.Hour))
	switch {
	case p.Kind != Lumx && p.Kind != Simulated && p.Kind != Mapped:
		return faultf(key+".kind", "%q is not a kind of provider. Write lumx, or mapped for any other", p.Kind)
	case !providerName.MatchString(p.Name):
		return faultf(key+".name", "%q may hold only letters, digits, dots, dashes and underscores", p.Name)
	case !(p.RequestsPerSecond > 0):
		return faultf(key+".requests_per_second", "it must be above 0")
	case p.Concurrency < 1 || p.Concurrency > 256:
		return faultf(key+".concurrency", "it must be from 1 to 256")
	case p.Tries < 1 || p.Tries > 100:
		return faultf(key+".tries", "it must be from 1 to 100")
	case p.Environment != "" && p.Environment != ledger.Live && p.Environment != ledger.Sandbox:
		return faultf(key+".environment", "%q is not live or sandbox", p.Environment)
	case p.Kind == Lumx && p.File != "", p.Kind != Mapped && !reflect.ValueOf(p.Description).IsZero():
		return faultf(key+".kind", "a provider with a file or a mapping needs kind: mapped")
	case p.Kind == Mapped && p.WebhookSecretEnv+p.WebhookSecretFile != "":
		return faultf(key+".webhook_secret_env", "only Lumx's events can be received")
	case p.Kind == Mapped && p.OneList:
		return faultf(key+".one_list", "this is for Lumx. Leave customers out instead")
	case p.Kind == Mapped && (p.File == "") == (p.BaseURL == ""):
		return faultf(key, "give either file, or base_url and lists")
	case p.Kind == Simulated && p.File == "":
		return faultf(key+".file", "a simulated provider needs a file")
	case p.Kind == Simulated:
		p.Environment = ledger.Local
	case p.File != "":
		p.ResumeWithin = 0 // the file may have changed
	default:
		if err := cmp.Or(p.checkURL(key+".base_url"), checkSecret(key+".api_key", p.APIKeyEnv, p.APIKeyFile)); err != nil {
			return err
		}
	}
	return checkOneOf(key+".webhook_secret", "", p.WebhookSecretEnv, p.WebhookSecretFile)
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
		p.Environment = ledger.Sandbox
	case isLoopback(base):
		p.Environment = ledger.Local
	default:
		p.Environment = ledger.Live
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

// Options returns how to reach a provider, with its key.
func (c *Config) Options(p *Provider) (rest.Options, error) {
	options := rest.Options{BaseURL: p.BaseURL, KeyName: secretName(p.APIKeyEnv, p.APIKeyFile), RequestsPerSecond: p.RequestsPerSecond, Concurrency: p.Concurrency,
		Timeout: time.Duration(p.Timeout), Retry: retry.Default}
	options.Retry.Tries = p.Tries
	if p.File != "" {
		return options, nil
	}
	var err error
	if options.Network, err = c.network(); err != nil {
		return options, err
	}
	options.Key, err = c.secret("the API key of "+p.Name, p.APIKeyEnv, p.APIKeyFile)
	if strings.ContainsFunc(options.Key, unicode.IsControl) {
		err = Errorf("%s holds more than one line. It should hold only the API key", options.KeyName)
	}
	for prefix, environment := range map[string]ledger.Environment{"sk_test_": ledger.Sandbox, "sk_live_": ledger.Live} {
		if strings.HasPrefix(options.Key, prefix) && p.Environment != environment && p.Environment != ledger.Local {
			err = Errorf("%s holds a %s key, and %s is %s. Test and live records never share a store: use the other key, or set environment: %[2]s with a store of its own",
				options.KeyName, environment, p.Name, p.Environment)
		}
	}
	options.KeyHeader, options.KeyPrefix = p.Auth.Header, strings.TrimLeft(strings.TrimSpace(p.Auth.Prefix)+" ", " ")
	return options, err
}
