package config

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"

	"tieout/internal/retry"
)

// Network is the way out of a firewalled network.
type Network struct {
	Proxy     string `yaml:"proxy"`
	ProxyEnv  string `yaml:"proxy_env"`
	ProxyFile string `yaml:"proxy_file"`
	NoProxy   Words  `yaml:"no_proxy"`
	CAFile    string `yaml:"ca_file"`
}

func (c *Config) network() (network retry.Network, err error) {
	n := c.Network
	if n.CAFile != "" {
		pem, err := os.ReadFile(c.Path(n.CAFile))
		if err != nil {
			return network, Errorf("network.ca_file: %w", err)
		}
		roots, _ := x509.SystemCertPool() // a bare container has none
		if roots = cmp.Or(roots, x509.NewCertPool()); !roots.AppendCertsFromPEM(pem) {
			return network, Errorf("network.ca_file: %s holds no certificate in PEM form", n.CAFile)
		}
		network.TLS = &tls.Config{RootCAs: roots}
	}
	text, err := c.plainOrSecret("the proxy's address", n.Proxy, n.ProxyEnv, n.ProxyFile)
	if err != nil || text == "" {
		return network, err
	}
	proxy, err := url.Parse(text)
	if err != nil || proxy.Host == "" || !slices.Contains([]string{"http", "https", "socks5"}, proxy.Scheme) { // its error may quote a password
		return network, Errorf("network.proxy is not an address such as http://proxy.internal:3128")
	}
	network.Proxy = func(to *url.URL) (*url.URL, error) {
		if slices.ContainsFunc(n.NoProxy, func(direct string) bool { return takesIn(direct, to) }) {
			return nil, nil
		}
		return proxy, nil
	}
	return network, nil
}

// takesIn reports whether an address is under a domain, a host and port, or a range such as 10.0.0.0/8.
func takesIn(direct string, to *url.URL) bool {
	if block, err := netip.ParsePrefix(direct); err == nil {
		address, _ := netip.ParseAddr(to.Hostname()) // a name is in no range
		return block.Contains(address)
	}
	return slices.ContainsFunc([]string{to.Hostname(), to.Host, to.Host + map[string]string{"http": ":80", "https": ":443"}[to.Scheme]}, func(host string) bool {
		return strings.HasSuffix(strings.ToLower("."+host), "."+strings.ToLower(strings.TrimLeft(direct, "*.")))
	})
}
