package config

import (
	"bytes"
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"text/template"
)

// Starter is the answers from which a first configuration is written.
type Starter struct {
	Timezone      string
	BaseURL       string
	ReferenceKey  string
	BooksFile     string // empty for PostgreSQL
	PayoutsBooked string
	Since         string
	ClosedThrough string
}

//go:embed starter.yaml.tmpl
var starterText string

var starter = template.Must(template.New("").Funcs(template.FuncMap{"quote": strconv.Quote}).Parse(starterText))

func (s *Starter) render(path string) ([]byte, error) {
	var text bytes.Buffer
	if err := starter.Execute(&text, s); err != nil {
		return nil, err
	}
	_, err := Parse(path, text.Bytes())
	return text.Bytes(), err
}

// Check returns what is wrong with the answers, if anything.
func (s *Starter) Check() error {
	_, err := s.render("")
	if located := errors.Unwrap(errors.Unwrap(err)); located != nil { // there is no file or line yet
		return Error{located}
	}
	return err
}

// CheckVacant refuses a path that has a file.
func CheckVacant(path string) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return Errorf("%s exists already. Edit it, or name another file with --config", path)
	}
	return nil
}

// Write writes the configuration, and never over another.
func (s *Starter) Write(path string) error {
	if err := s.Check(); err != nil {
		return err
	}
	text, err := s.render(path)
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}
