package config

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"tieout/internal/decode"
)

func parse(content []byte) (ast.Node, error) {
	text, err := decode.All(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	file, err := parser.ParseBytes([]byte(strings.ReplaceAll(text, "\r\n", "\n")), 0)
	if err != nil {
		return nil, err
	}
	if len(file.Docs) == 0 || file.Docs[0].Body == nil {
		return nil, errors.New("the file is empty. Write one with tieout init")
	}
	return file.Docs[0].Body, nil
}

// fault is something wrong with the value of a key such as "providers[0].base_url".
type fault struct {
	key, problem string
}

func (f fault) Error() string { return f.key + ": " + f.problem }

func faultf(key, format string, args ...any) error { return fault{key, fmt.Sprintf(format, args...)} }

// valueError is a value that cannot be read, at its line.
type valueError struct {
	error
	node ast.Node
}

// locate begins an error with its file and line. It never shows the text around that
// line, which may hold a password.
func locate(path string, file ast.Node, err error) error {
	line := 0
	if bad, is := errors.AsType[valueError](err); is {
		line, err = bad.node.GetToken().Position.Line, fmt.Errorf("%s: %w", strings.TrimPrefix(bad.node.GetPath(), "$."), bad.error)
	} else if f, is := errors.AsType[fault](err); is {
		line = lineOf(file, f.key)
	} else if unknown, is := errors.AsType[*yaml.UnknownFieldError](err); is {
		line, err = unknown.Token.Position.Line, fmt.Errorf("unknown key %q. The keys are listed in config.example.yaml", unknown.Token.Value)
	} else if wrong, is := errors.AsType[*yaml.TypeError](err); is {
		line, err = wrong.Token.Position.Line, mistyped(wrong)
	} else if syntax, is := errors.AsType[yaml.Error](err); is {
		line, err = syntax.GetToken().Position.Line, errors.New(syntax.GetMessage())
	}
	if line == 0 {
		return fmt.Errorf("%s: %w", path, err)
	}
	return fmt.Errorf("%s line %d: %w", path, line, err)
}

// mistyped says what kind of value a key takes.
func mistyped(wrong *yaml.TypeError) error {
	key, takes := "this key", "keys of its own"
	if colon := wrong.Token.Prev; colon != nil && colon.Value == ":" && colon.Prev != nil {
		key = colon.Prev.Value
	}
	switch kind := wrong.DstType.Kind(); {
	case kind == reflect.Bool:
		takes = "true or false"
	case kind >= reflect.Int && kind <= reflect.Uint64:
		takes = "a whole number"
	case kind == reflect.Float64: //nolint:forbidigo // a rate of requests
		takes = "a number"
	case kind == reflect.String:
		takes = "one piece of text"
	case kind == reflect.Slice:
		takes = "a list"
	}
	return fmt.Errorf("%s takes %s. See config.example.yaml", key, takes)
}

// lineOf returns the line of a key or, if it is absent, of the nearest one above it.
func lineOf(file ast.Node, key string) int {
	for {
		if path, err := yaml.PathString("$." + key); err == nil {
			if node, err := path.FilterNode(file); err == nil && node != nil {
				return node.GetToken().Position.Line
			}
		}
		last := strings.LastIndex(key, ".")
		if last < 0 {
			return 0
		}
		key = key[:last]
	}
}
