// Package config reads tieout.yaml, fills in the defaults, and refuses what cannot be right.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/goccy/go-yaml"

	"tieout/internal/postgres"
	"tieout/internal/table"
	"tieout/ledger"
	"tieout/ledger/transit"
)

// Config is the whole file; config.example.yaml explains each key.
type Config struct {
	Timezone      Zone                             `yaml:"timezone"`
	Store         string                           `yaml:"store"`
	StoreEnv      string                           `yaml:"store_env"`
	StoreFile     string                           `yaml:"store_file"`
	Reports       string                           `yaml:"reports"`
	Since         Day                              `yaml:"since"`
	ClosedThrough Day                              `yaml:"closed_through"`
	Providers     []Provider                       `yaml:"providers"`
	Books         Books                            `yaml:"books"`
	Matching      Matching                         `yaml:"matching"`
	Evidence      Evidence                         `yaml:"evidence"`
	Holidays      map[string][]Day                 `yaml:"holidays"`
	Rails         map[string]Rail                  `yaml:"rails"`
	Close         Close                            `yaml:"close"`
	Rates         Rates                            `yaml:"rates"`
	Export        Export                           `yaml:"export"`
	Schedule      Schedule                         `yaml:"schedule"`
	Alerts        Alerts                           `yaml:"alerts"`
	Monitoring    Monitoring                       `yaml:"monitoring"`
	Network       Network                          `yaml:"network"`
	KeepReports   Duration                         `yaml:"keep_reports"`
	Wallets       Wallets                          `yaml:"wallets"`
	Corrections   Corrections                      `yaml:"corrections"`
	Replay        Replay                           `yaml:"replay"`
	Owners        Words                            `yaml:"owners"`
	Accounts      map[ledger.Role]ByCurrency[Text] `yaml:"accounts"`

	Environment ledger.Environment `yaml:"-"` // of every provider

	path  string
	rails *transit.Rails
}

// Wallets says whose money the wallets hold.
type Wallets string

// Whose money it may be.
const (
	OwnMoney       Wallets = "own"
	CustomersMoney Wallets = "customers"
)

// Matching tunes the comparison.
type Matching struct {
	Timing           Duration `yaml:"timing"`
	StuckAfter       Duration `yaml:"stuck_after"`
	SwiftStuckAfter  Duration `yaml:"swift_stuck_after"`
	SharedReferences bool     `yaml:"shared_references"`
}

// Error is a fault in the configuration, which only a person can mend.
type Error struct{ error }

func (e Error) Unwrap() error { return e.error }

// Errorf returns an Error.
func Errorf(format string, args ...any) error { return Error{fmt.Errorf(format, args...)} }

const maxFileBytes = 1 << 20

// Load reads and checks a configuration file. It reads no secret.
func Load(path string) (*Config, error) {
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, Errorf("there is no %s. Write one with tieout init, name another with --config, or try tieout demo", path)
	} else if err == nil && info.Size() > maxFileBytes {
		return nil, Errorf("%s is larger than the limit of 1 MB", path)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, Error{err}
	}
	return Parse(path, text)
}

// Parse is Load for text that is, or will be, the file at path.
func Parse(path string, text []byte) (*Config, error) {
	c := &Config{path: path, Reports: "reports", Matching: Matching{
		Timing: Duration(15 * time.Minute), StuckAfter: Duration(3 * table.Day), SwiftStuckAfter: Duration(10 * table.Day),
	}}
	file, err := parse(text)
	if err == nil {
		err = yaml.NodeToValue(file, c, yaml.Strict())
	}
	if err == nil {
		err = c.check()
	}
	if err != nil {
		return nil, Error{locate(path, file, err)}
	}
	return c, nil
}

// Path resolves a path that is written in the file, and so is relative to it.
func (c *Config) Path(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(c.path), path)
}

// StoreLocation returns the store's path or URL.
func (c *Config) StoreLocation() (string, error) {
	location := c.Store
	if c.StoreEnv+c.StoreFile != "" {
		var err error
		if location, err = c.secret("the store's URL", c.StoreEnv, c.StoreFile); err != nil {
			return "", err
		}
		if !postgres.IsURL(location) {
			return "", Errorf("%s does not hold a postgres:// URL", secretName(c.StoreEnv, c.StoreFile))
		}
	}
	if postgres.IsURL(location) {
		return location, nil
	}
	return c.Path(location), nil
}
