package importer

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/dossier/dossier/internal/redact"
	"github.com/dossier/dossier/internal/textfile"
	"github.com/dossier/dossier/record"
)

// headBytes is how much of a file is looked at to tell what it is.
const headBytes = 64 << 10

// A foreign file is of no kind that an import takes. In a folder it is skipped, and named on its own it is an error.
type foreign struct{ reason, detail string }

func (f foreign) Error() string { return f.detail }

// A lineError is a bad record, or a place past which a file cannot be read.
type lineError struct {
	line int
	error
}

func (e lineError) Unwrap() error { return e.error }

// reading is one pass over a file.
type reading struct {
	*Import
	*file
	ctx   context.Context
	yield func(line int, u record.Unit) error
	// notes takes what is passed over, and bad takes a record that the pass can go on without.
	notes *Report
	bad   func(lineError) error

	separator rune // of a table
	rows      int
	lines     map[string]int // of the ids that the file gives
	repeats   map[string]int
}

func (r *reading) read() error {
	source, err := os.Open(r.path)
	if err != nil {
		return err
	}
	defer source.Close()
	r.lines, r.repeats = map[string]int{}, map[string]int{}
	text := bufio.NewReaderSize(textfile.Reader(source), headBytes)
	head, _ := text.Peek(headBytes) // the next read meets any error again
	if bytes.IndexByte(head, 0) >= 0 {
		return foreign{"files that are binary, or UTF-16 with no byte order mark", "it holds NUL bytes, as binary files and UTF-16 with no byte order mark do; save it as UTF-8 text"}
	}
	switch isDocument := r.format == "markdown" || r.format == "text"; {
	case isDocument && r.User != "":
		return foreign{"documents, which have no user_id for --user", "it has no user_id for --user to choose by; import it without --user"}
	case isDocument:
		return r.readDocument(text)
	case len(bytes.TrimSpace(head)) == 0 && len(head) < headBytes:
		return foreign{"empty files", "it is empty, as a failed export may be; export it again"}
	case r.format == "json":
		return r.readJSON(text)
	}
	return r.readTable(text, head)
}

func (r *reading) skip(reason string, line int) {
	r.notes.skip(reason, r.path+", line "+strconv.Itoa(line))
}

// take imports a record. An error that it gives ends the pass.
func (r *reading) take(row *row) error {
	err := r.ctx.Err()
	if r.rows++; err == nil {
		err = r.convert(row)
	}
	if bad, ok := errors.AsType[lineError](err); ok {
		return r.bad(bad)
	}
	return err
}

// emit names a unit within its file. With no id it is known by what it says, so that its place does not matter.
func (r *reading) emit(line int, d draft) error {
	u := d.Unit
	if u.ID == "" {
		u.ID = r.nth(digest(u.Group, u.Author, redact.Text(u.Title), u.Time.String(), redact.Text(u.Text))) // a weak password could be guessed from its digest
	} else if first := r.lines[u.ID]; first > 0 {
		return lineError{line, fmt.Errorf("its id is that of line %d too; give each record its own, or use none with --field id=", first)}
	} else {
		r.lines[u.ID] = line
	}
	u.ID, u.Supersedes = r.name(u.ID), slices.Clone(u.Supersedes)
	for i, id := range u.Supersedes {
		u.Supersedes[i] = r.name(id)
	}
	if u.Group != "" {
		u.Group = r.name(u.Group)
	}
	var err error
	if u.Tags, err = d.encodeTags(r.origin); err != nil {
		return lineError{line, err}
	}
	return r.yield(line, u)
}

// nth tells apart the repeats of a key.
func (r *reading) nth(key string) string {
	if r.repeats[key]++; r.repeats[key] > 1 {
		return key + "~" + strconv.Itoa(r.repeats[key])
	}
	return key
}

var escapeHash = strings.NewReplacer("%", "%25", "#", "%23")

// name makes a key of this file's into one of the scope's.
func (r *reading) name(key string) string {
	name := escapeHash.Replace(r.origin) + "#" + key
	if len(name) > record.MaxName || redact.Text(name) != name {
		return digest(r.origin) + "#" + digest(key)
	}
	return name
}

func digest(parts ...string) string {
	sum := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(sum, "%d:%s", len(part), part) // a hash takes every write
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}
