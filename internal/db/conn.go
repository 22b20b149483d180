package db

import (
	"context"
	"database/sql"
	"errors"
)

// conn is a connection with its prepared statements. Statements run with no
// context: watching one costs a goroutine each, more than most of them take.
type conn struct {
	sql         *sql.Conn
	statements  map[string]*sql.Stmt
	synchronous string
}

func (d *DB) connect(ctx context.Context) (*conn, error) {
	c, err := d.sql.Conn(ctx)
	if err != nil {
		return nil, err
	}
	return &conn{sql: c, statements: map[string]*sql.Stmt{}}, nil
}

func (c *conn) close() error {
	var errs []error
	for _, statement := range c.statements {
		errs = append(errs, statement.Close())
	}
	return errors.Join(append(errs, c.sql.Close())...)
}

func (c *conn) prepare(query string) (*sql.Stmt, error) {
	if statement := c.statements[query]; statement != nil {
		return statement, nil
	}
	statement, err := c.sql.PrepareContext(context.Background(), query)
	if err == nil {
		c.statements[query] = statement
	}
	return statement, err
}

func (c *conn) exec(query string, args ...any) (sql.Result, error) {
	statement, err := c.prepare(query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(context.Background(), args...)
}

func (c *conn) query(query string, args ...any) (*sql.Rows, error) {
	statement, err := c.prepare(query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(context.Background(), args...)
}

func (c *conn) setSynchronous(level string) error {
	if c.synchronous == level {
		return nil
	}
	// This pragma acts when it is prepared, so it cannot be a kept statement.
	_, err := c.sql.ExecContext(context.Background(), "PRAGMA synchronous = "+level)
	if err == nil {
		c.synchronous = level
	}
	return err
}
