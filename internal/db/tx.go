package db

import (
	"context"
	"database/sql"
	"fmt"
	"iter"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier/record"
)

// Tx is a transaction, for one goroutine. Queries are constant text with
// numbered parameters, in the SQL that SQLite and PostgreSQL share.
type Tx struct {
	ctx    context.Context
	db     *DB
	conn   *conn
	locked []*Scope
}

// Args are a query's parameters. Beside the driver's types, they may be record.Time.
type Args []any

// Context gives the context that the transaction began with.
func (tx *Tx) Context() context.Context { return tx.ctx }

// Latest runs f on a new snapshot, which may be ahead of tx. It may run beside tx.
func (tx *Tx) Latest(f func(*Tx) error) error { return tx.db.Read(tx.ctx, f) }

// Exec runs a statement.
func (tx *Tx) Exec(query string, args ...any) error {
	_, err := tx.conn.exec(query, bind(args)...)
	return err
}

// Get scans a query's first row, if it has one.
func (tx *Tx) Get(query string, args Args, into ...any) (found bool, err error) {
	for err := range tx.Each(query, args, into...) {
		return err == nil, err
	}
	return false, nil
}

// Each scans each row of a query and then yields. An error comes last.
// The same query must not run again inside the loop.
func (tx *Tx) Each(query string, args Args, into ...any) iter.Seq[error] {
	return func(yield func(error) bool) {
		rows, err := tx.conn.query(query, bind(args)...)
		if err != nil {
			yield(err)
			return
		}
		defer rows.Close()
		targets := scanners(into)
		for rows.Next() {
			err := rows.Scan(targets...)
			if !yield(err) || err != nil {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(err)
		}
	}
}

// Collect gathers a query's rows. fields names the columns' places in a row.
func Collect[T any](tx *Tx, query string, args Args, fields func(*T) []any) ([]T, error) {
	var row, blank T
	rows := []T{}
	for err := range tx.Each(query, args, fields(&row)...) {
		if err != nil {
			return nil, err
		}
		rows, row = append(rows, row), blank
	}
	return rows, nil
}

// Column gathers the rows of a query with one column.
func Column[T any](tx *Tx, query string, args ...any) ([]T, error) {
	return Collect(tx, query, args, func(value *T) []any { return []any{value} })
}

// Null makes NULL of a zero value.
func Null[T comparable](value T) any {
	if value == *new(T) {
		return nil
	}
	return value
}

// JSON is a scan target that decodes a column into value. NULL leaves it alone.
func JSON(value any) sql.Scanner {
	return scanner(func(column any) error {
		if column == nil {
			return nil
		}
		return json.Unmarshal([]byte(text(column)), value)
	})
}

func bind(args []any) []any {
	for i, arg := range args {
		if t, ok := arg.(record.Time); ok {
			if args[i] = nil; !t.IsZero() {
				args[i] = t.Micros()
			}
		}
	}
	return args
}

type scanner func(column any) error

func (s scanner) Scan(column any) error { return s(column) }

// scanners reads NULL as the zero value, and spares the commonest types the driver's reflection.
func scanners(into []any) []any {
	targets := make([]any, len(into))
	for i, target := range into {
		switch target := target.(type) {
		case *string:
			targets[i] = scanner(func(column any) error { *target = text(column); return nil })
		case *int64:
			targets[i] = scanner(func(column any) error { *target, _ = column.(int64); return nil })
		case *record.Time:
			targets[i] = scanner(func(column any) error {
				*target = record.Time{}
				if micros, ok := column.(int64); ok {
					*target = record.Micros(micros)
				}
				return nil
			})
		default:
			targets[i] = target
		}
	}
	return targets
}

func text(column any) string {
	switch column := column.(type) {
	case nil:
		return ""
	case string:
		return column
	case []byte:
		return string(column)
	}
	return fmt.Sprint(column)
}
