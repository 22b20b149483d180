package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier/internal/textfile"
	"github.com/dossier/dossier/internal/wire"
	"github.com/dossier/dossier/record"
)

// read gives the text of a file, or of standard input for "-".
func (c *console) read(path string) ([]byte, error) {
	source := c.in
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source = file
	}
	content, err := io.ReadAll(io.LimitReader(textfile.Reader(source), record.MaxRequest+1))
	if len(content) > record.MaxRequest {
		return nil, fmt.Errorf("%s is over %d MiB; split it", path, record.MaxRequest>>20)
	}
	return content, err
}

// text joins a command's words. A lone "-" reads standard input.
func (c *console) text(words []string) (string, error) {
	if len(words) == 1 && words[0] == "-" {
		content, err := c.read("-")
		return string(content), err
	}
	return strings.Join(words, " "), nil
}

// readRecords reads a JSON list of records, or one record after another as in JSON Lines. It names a bad one by its line.
func readRecords[T interface{ Check() error }](c *console, path string) (records []T, err error) {
	content, err := c.read(path)
	if err != nil {
		return nil, err
	}
	d := jsontext.NewDecoder(bytes.NewBuffer(content), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	at := func(offset int64, err error) error {
		return fmt.Errorf("%s, line %d: %w", path, 1+bytes.Count(content[:offset], []byte("\n")), err)
	}
	for {
		var value jsontext.Value
		if kind := d.PeekKind(); kind == '[' && d.StackDepth() == 0 || kind == ']' {
			_, err = d.ReadToken()
		} else {
			value, err = d.ReadValue()
		}
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return nil, at(syntax.ByteOffset, textfile.NotJSON(syntax))
		} else if err != nil {
			return records, nil // memory has no other error than its end
		}
		if value == nil {
			continue
		}
		var r T
		if err := wire.Decode(value, &r); err != nil || r.Check() != nil {
			return nil, at(d.InputOffset()-int64(len(value)), record.First(err, r.Check()))
		}
		if records = append(records, r); len(records) > record.MaxBatch {
			return nil, fmt.Errorf("%s has more than %d records; split it", path, record.MaxBatch)
		}
	}
}

// fromFlagsOrFile gives the record that the command line describes, or those of a file.
func fromFlagsOrFile[T interface {
	record.Fact | record.Unit
	Check() error
}](c *console, described T, path string) ([]T, error) {
	if path == "" {
		return []T{described}, described.Check()
	}
	if !record.SameContent(described, *new(T)) {
		return nil, errors.New("--file gives whole records; leave out the text and the flags that describe one")
	}
	return readRecords[T](c, path)
}

func jsonFlag(value string) record.JSON {
	if value == "" {
		return nil
	}
	return record.JSON(value)
}
