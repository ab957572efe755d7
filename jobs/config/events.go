package config

import (
	"cmp"
	"time"

	"tieout/internal/retry"
	"tieout/provider/webhook"
)

// Replay is the company's own webhook handler.
type Replay struct {
	URL        string `yaml:"url"`
	SecretEnv  string `yaml:"secret_env"`
	SecretFile string `yaml:"secret_file"`
}

func (c *Config) checkReplay() error {
	if c.Replay == (Replay{}) {
		return nil
	}
	address, err := checkURL("replay.url", c.Replay.URL)
	if err == nil && address.User != nil {
		return faultf("replay.url", "it may not hold a password")
	}
	return cmp.Or(err, checkSecret("replay.secret", c.Replay.SecretEnv, c.Replay.SecretFile))
}

func (c *Config) signingSecrets(what, env, file string) (webhook.Secrets, error) {
	text, err := c.secret(what, env, file)
	if err != nil {
		return nil, err
	}
	secrets, err := webhook.ParseSecrets(text)
	if err != nil {
		return nil, Errorf("%s %w", secretName(env, file), err)
	}
	return secrets, nil
}

// WebhookSecrets returns the secrets of the providers whose events can be received, by name.
func (c *Config) WebhookSecrets() (secrets map[string]webhook.Secrets, err error) {
	secrets = map[string]webhook.Secrets{}
	for _, p := range c.Providers {
		if p.WebhookSecretEnv+p.WebhookSecretFile == "" {
			continue
		}
		if secrets[p.Name], err = c.signingSecrets("the webhook secret of "+p.Name, p.WebhookSecretEnv, p.WebhookSecretFile); err != nil {
			return nil, err
		}
	}
	if len(secrets) == 0 {
		return nil, Errorf("no provider has a webhook secret, and no event is taken unsigned. Set webhook_secret_env")
	}
	return secrets, nil
}

// ReplayHandler returns where events are replayed to.
func (c *Config) ReplayHandler() (*webhook.Handler, error) {
	if c.Replay.URL == "" {
		return nil, Errorf("there is nowhere to send events. Set replay.url and replay.secret_env, or use --out")
	}
	secrets, secretErr := c.signingSecrets("the secret that replayed events are signed with", c.Replay.SecretEnv, c.Replay.SecretFile)
	network, err := c.network()
	theirs, _ := c.WebhookSecrets() // a host that only replays need not have them
	for name, other := range theirs {
		if secrets.Shares(other) {
			err = Errorf("%s holds the webhook secret of %s. Give replay a secret of its own, so that your handler can tell who is calling", secretName(c.Replay.SecretEnv, c.Replay.SecretFile), name)
		}
	}
	return &webhook.Handler{URL: c.Replay.URL, Secrets: secrets, Client: network.NewClient(30*time.Second, 1), Retry: retry.Default}, cmp.Or(secretErr, err)
}
