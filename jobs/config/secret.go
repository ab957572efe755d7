package config

import (
	"os"
	"regexp"
	"strings"
)

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// checkSecret checks the pair of keys that name a secret. It does not repeat their
// values, in case the secret itself was pasted there.
func checkSecret(key, env, file string) error {
	switch {
	case env == "" && file == "":
		return faultf(key+"_env", "it is missing. Name the environment variable that holds the secret, or give %s_file", key)
	case env != "" && file != "":
		return faultf(key+"_file", "give this or %s_env, not both", key)
	case env != "" && !variableName.MatchString(env):
		return faultf(key+"_env", "this must be the name of an environment variable, not the secret itself")
	}
	return nil
}

func secretName(env, file string) string {
	switch {
	case env == "":
		return "the file " + file
	case env != strings.ToUpper(env) && len(env) > 19: // more like a key than a name
		return "the environment variable that the configuration names"
	}
	return "the environment variable " + env
}

func (c *Config) secret(what, env, file string) (string, error) {
	value := os.Getenv(env)
	if file != "" {
		content, err := os.ReadFile(c.Path(file))
		if err != nil {
			return "", Errorf("reading %s: %w", what, err)
		}
		value = string(content)
	}
	if value = strings.TrimSpace(value); value == "" {
		return "", Errorf("%s is not set or is empty. It should hold %s", secretName(env, file), what)
	}
	return value, nil
}

// plainOrSecret returns a value that may be written in the configuration, be kept as a secret, or be absent.
func (c *Config) plainOrSecret(what, plain, env, file string) (string, error) {
	if env+file == "" {
		return plain, nil
	}
	return c.secret(what, env, file)
}

// checkOneOf checks such a value's three keys.
func checkOneOf(key, plain, env, file string) error {
	switch {
	case env+file == "":
		return nil
	case plain != "":
		return faultf(key, "give only one of it, %s_env and %[1]s_file", key)
	}
	return checkSecret(key, env, file)
}
