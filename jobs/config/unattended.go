package config

import (
	"cmp"
	"errors"
	"net"
	"net/mail"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"tieout/jobs/alert"
	"tieout/jobs/schedule"
	"tieout/ledger"
)

// Line is when a job runs.
type Line = Parsed[schedule.Line, *schedule.Line]

// Schedule says when tieout schedule does each job.
type Schedule struct {
	Run        Line     `yaml:"run"`
	Balances   Line     `yaml:"balances"`
	Close      Line     `yaml:"close"`
	Tries      int      `yaml:"tries"`
	RetryAfter Duration `yaml:"retry_after"`
}

// Alerts says who is told of what.
type Alerts struct {
	Severity     Parsed[ledger.Severity, *ledger.Severity] `yaml:"severity"`
	EveryMorning bool                                      `yaml:"every_morning"`
	Mail         *Mail                                     `yaml:"mail"`
	Webhook      Address                                   `yaml:"webhook"`
}

// Mail is an SMTP server, and whom to write to.
type Mail struct {
	Host         string         `yaml:"host"`
	Port         int            `yaml:"port"`
	Security     alert.Security `yaml:"security"`
	Username     string         `yaml:"username"`
	PasswordEnv  string         `yaml:"password_env"`
	PasswordFile string         `yaml:"password_file"`
	From         string         `yaml:"from"`
	To           Words          `yaml:"to"`
}

// Address is a URL that is often a secret too.
type Address struct {
	URL     string `yaml:"url"`
	URLEnv  string `yaml:"url_env"`
	URLFile string `yaml:"url_file"`
}

// Monitoring is how machines learn that tieout is at work.
type Monitoring struct {
	Log       LogFormat `yaml:"log"`
	Textfile  string    `yaml:"textfile"`
	Heartbeat Address   `yaml:"heartbeat"`
}

// LogFormat is how log lines are written.
type LogFormat string

// The formats.
const (
	TextLog LogFormat = "text"
	JSONLog LogFormat = "json"
)

func (c *Config) checkUnattended() error {
	s, n := &c.Schedule, c.Network
	for line, usual := range map[*Line]string{&s.Run: "0 2 * * *", &s.Balances: "0 0 1 * *"} {
		if line.Value.String() == "" {
			_ = line.Value.UnmarshalText([]byte(usual)) // both are valid
		}
	}
	s.Tries, s.RetryAfter = cmp.Or(s.Tries, 4), cmp.Or(s.RetryAfter, Duration(30*time.Minute))
	c.Alerts.Severity.Value = cmp.Or(c.Alerts.Severity.Value, ledger.High)
	switch log := c.Monitoring.Log; {
	case s.Tries < 1:
		return faultf("schedule.tries", "it must be at least 1")
	case log != "" && log != TextLog && log != JSONLog:
		return faultf("monitoring.log", "%q is not text or json", log)
	}
	return cmp.Or(checkOneOf("network.proxy", n.Proxy, n.ProxyEnv, n.ProxyFile), c.Alerts.Mail.check(),
		c.Alerts.Webhook.check("alerts.webhook.url"), c.Monitoring.Heartbeat.check("monitoring.heartbeat.url"))
}

func (a Address) check(key string) (err error) {
	if a.URL != "" {
		_, err = checkURL(key, a.URL)
	}
	return cmp.Or(err, checkOneOf(key, a.URL, a.URLEnv, a.URLFile))
}

func (m *Mail) check() error {
	const key = "alerts.mail"
	if m == nil {
		return nil
	}
	local := isLoopback(&url.URL{Host: net.JoinHostPort(m.Host, "0")})
	if m.Port = cmp.Or(m.Port, map[alert.Security]int{alert.TLS: 465, alert.Plain: 25}[m.Security], 587); m.Port == 465 {
		m.Security = cmp.Or(m.Security, alert.TLS)
	} else if local {
		m.Security = cmp.Or(m.Security, alert.Plain)
	}
	m.Security = cmp.Or(m.Security, alert.StartTLS)
	for _, address := range append([]string{m.From}, m.To...) {
		if _, err := mail.ParseAddress(address); err != nil {
			return faultf(key, "%q is not a mail address. Give from, and to as one address or a list", address)
		}
	}
	switch {
	case m.Host == "" || len(m.To) == 0:
		return faultf(key, "host, from and to are all needed")
	case m.Security != alert.StartTLS && m.Security != alert.TLS && m.Security != alert.Plain:
		return faultf(key+".security", "%q is not starttls, tls or none", m.Security)
	case m.Username != "" && m.Security == alert.Plain && !local:
		return faultf(key+".security", "a password is never sent in the clear. Use starttls or tls")
	case m.Username+m.PasswordEnv+m.PasswordFile != "":
		return checkSecret(key+".password", m.PasswordEnv, m.PasswordFile)
	}
	return nil
}

// Channels returns the ways to send alerts. One that lacks its secret is left out, and the error says so.
func (c *Config) Channels() (channels []alert.Channel, err error) {
	webhook, webhookErr := c.Endpoint("alerts.webhook.url", c.Alerts.Webhook)
	if webhook != nil {
		channels = append(channels, alert.Slack{Endpoint: webhook})
	}
	m := c.Alerts.Mail
	if m == nil {
		return channels, webhookErr
	}
	network, networkErr := c.network()
	password, err := c.plainOrSecret("the mail server's password", "", m.PasswordEnv, m.PasswordFile)
	if err = cmp.Or(networkErr, err); err == nil {
		channels = append(channels, alert.Mail{Host: m.Host, Port: m.Port, Security: m.Security, TLS: network.TLS, Username: m.Username, Password: password, From: m.From, To: m.To})
	}
	return channels, errors.Join(webhookErr, err)
}

// Endpoint returns how to reach an address, or nil if none is given.
func (c *Config) Endpoint(key string, a Address) (*alert.Endpoint, error) {
	address, err := c.plainOrSecret("the address for "+key, a.URL, a.URLEnv, a.URLFile)
	if err != nil || address == "" {
		return nil, err
	}
	network, networkErr := c.network()
	if _, err := checkURL(key, address); cmp.Or(err, networkErr) != nil {
		return nil, Error{cmp.Or(err, networkErr)}
	}
	return &alert.Endpoint{URL: address, Client: network.NewClient(20*time.Second, 1)}, nil
}

// Watched reports whether anyone is to hear of a run that failed.
func (c *Config) Watched() bool {
	return c.Alerts.Mail != nil || c.Alerts.Webhook != Address{} || c.Monitoring.Textfile != ""
}

// TryMonitoring checks that the heartbeat has its address, and the textfile its folder.
func (c *Config) TryMonitoring() error {
	if path := c.Path(c.Monitoring.Textfile); path != "" {
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return Errorf("monitoring.textfile: %w. Make that folder, or name another", err)
		}
	}
	_, err := c.Endpoint("monitoring.heartbeat.url", c.Monitoring.Heartbeat)
	return err
}
