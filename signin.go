package dossier

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/dossier/dossier/internal/audit"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/policy"
	"github.com/dossier/dossier/record"
)

// How long the code of a sign-in link lasts, and the session that it is traded for.
const (
	CodeLife    = 10 * time.Minute
	SessionLife = 7 * 24 * time.Hour
)

// A token's name starts with its role, so none starts with this.
const sessionPrefix = "console-"

// SignInCode makes a code that opens one session of the console.
func (s *Service) SignInCode(ctx context.Context) (code string, err error) {
	if err := s.caller.RequireUnbound(); err != nil {
		return "", err
	}
	code = newSecret()
	return code, s.db.Write(ctx, func(tx *db.Tx) error { return s.admit(tx, code, "", CodeLife) })
}

// newSecret has a token's form, so that redaction finds it.
func newSecret() string { return "dsr_" + rand.Text() }

func (s *Service) admit(tx *db.Tx, secret, name string, life time.Duration) error {
	now := s.now()
	if err := tx.Exec("DELETE FROM sign_ins WHERE expires <= $1", now); err != nil {
		return err
	}
	return tx.Exec("INSERT INTO sign_ins (hash, name, expires) VALUES ($1, $2, $3)", policy.Hash(secret), db.Null(name), record.TimeOf(now.Std().Add(life)))
}

// SignInRequest holds the code of a sign-in link.
type SignInRequest struct {
	Code string `json:"code"`
}

// SignIn trades a code for a session, which may read, review and erase. The code is the only authority that it asks for.
func (s *Service) SignIn(ctx context.Context, req SignInRequest) (Token, error) {
	token := newSecret()
	as := s.inSession(fmt.Sprintf("%s%x", sessionPrefix, policy.Hash(token)[:4]))
	err := s.db.Write(ctx, func(tx *db.Tx) error {
		spent, err := db.Column[int64](tx, "DELETE FROM sign_ins WHERE hash = $1 AND name IS NULL AND expires > $2 RETURNING expires", policy.Hash(req.Code), s.now())
		if len(spent) == 0 {
			return record.First(err, record.Refuse(record.CodeUnauthorized, "", "this link was used already, or has lapsed; get a new one with `dossier serve --link`"))
		}
		service, err := tx.LockByID(db.ServiceScope)
		if err != nil {
			return err
		}
		return record.First(as.admit(tx, token, as.caller.Name, SessionLife), as.audit(tx, service, "session.opened", audit.Payload{"name": as.caller.Name}))
	})
	if err != nil {
		return Token{}, err
	}
	return Token{token, as.caller}, nil
}

func (c *core) inSession(name string) *Service {
	return &Service{c, policy.Caller{Name: name, Grant: Grant{Role: Review}, Session: true}}
}

// session finds the console's session that a token opened.
func (c *core) session(tx *db.Tx, token string) (caller policy.Caller, found bool, err error) {
	found, err = tx.Get("SELECT name FROM sign_ins WHERE hash = $1 AND name IS NOT NULL AND expires > $2", db.Args{policy.Hash(token), c.now()}, &caller.Name)
	return c.inSession(caller.Name).caller, found, err
}

// SignOut ends the caller's session. A token has none, and stays valid.
func (s *Service) SignOut(ctx context.Context, _ struct{}) (struct{}, error) {
	return struct{}{}, s.db.Write(ctx, func(tx *db.Tx) error { return tx.Exec("DELETE FROM sign_ins WHERE name = $1", s.caller.Name) })
}

// Identity says who a caller is, and what it may do beyond reading.
type Identity struct {
	policy.Caller
	Reviews bool `json:"may_review"`
	Erases  bool `json:"may_erase"`
}

// Caller says who is calling.
func (s *Service) Caller(context.Context, struct{}) (Identity, error) {
	return Identity{s.caller, s.caller.Require(Review) == nil, s.caller.Session || s.caller.Require(Write) == nil}, nil
}
