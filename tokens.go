package dossier

import (
	"context"
	"crypto/subtle"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/audit"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/policy"
	"github.com/dossier/dossier/record"
)

// TokenFile is the file in the data folder that holds a write token for local clients.
const TokenFile = "token"

// Token is a new token. Only its hash is stored, so this is the one time that it shows.
type Token struct {
	Token string `json:"token"`
	policy.Caller
}

// NewToken makes a token, bound no wider than the caller's own.
func (s *Service) NewToken(ctx context.Context, g Grant) (out Token, err error) {
	if err := record.First(s.caller.Require(Admin), g.Check(), noSecret("app", g.App), noSecrets("scopes", g.Scopes)); err != nil {
		return out, err
	}
	if g, err = s.caller.Delegate(g); err != nil {
		return out, err
	}
	err = s.db.Write(ctx, func(tx *db.Tx) (err error) { out, err = s.issue(tx, g); return err })
	return out, err
}

func (s *Service) issue(tx *db.Tx, g Grant) (t Token, err error) {
	service, err := tx.LockByID(db.ServiceScope)
	if err == nil {
		t.Token, t.Caller, err = policy.Issue(tx, g)
	}
	if err != nil {
		return t, err
	}
	return t, s.audit(tx, service, "token.issued", audit.Payload{"name": t.Name})
}

// Authenticate gives the service as a token's holder may use it.
func (s *Service) Authenticate(ctx context.Context, token string) (*Service, error) {
	if admin := s.options.AdminToken; admin != "" && subtle.ConstantTimeCompare(policy.Hash(token), policy.Hash(admin)) == 1 {
		return &Service{s.core, policy.Caller{Name: "admin", Grant: Grant{Role: Admin}}}, nil
	}
	as, found := &Service{core: s.core}, false
	err := s.db.Read(ctx, func(tx *db.Tx) (err error) {
		if as.caller, found, err = policy.Holder(tx, token); !found && err == nil {
			as.caller, found, err = s.session(tx, token)
		}
		return err
	})
	if !found {
		return nil, record.First(err, record.Refuse(record.CodeUnauthorized, "", "the token is missing or unknown; send Authorization: Bearer TOKEN, with one from `dossier token`"))
	}
	return as, nil
}

// EnsureTokens readies a folder for serving. It leaves a write token in TokenFile
// and, if there is no admin token yet, makes one and gives it.
func (s *Service) EnsureTokens(ctx context.Context) (admin string, err error) {
	if err := s.caller.RequireUnbound(); err != nil {
		return "", err
	}
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		holders, err := policy.Holders(tx)
		if err == nil {
			err = s.ensureLocalToken(tx)
		}
		if err != nil || s.options.AdminToken != "" || slices.ContainsFunc(holders, func(c policy.Caller) bool { return c.Role == Admin && c.App == "" }) {
			return err
		}
		t, err := s.issue(tx, Grant{Role: Admin})
		admin = t.Token
		return err
	})
	return admin, err
}

func (s *Service) ensureLocalToken(tx *db.Tx) error {
	path := filepath.Join(s.options.Data, TokenFile)
	saved, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, known, err := policy.Holder(tx, strings.TrimSpace(string(saved))); known || err != nil {
		return err
	}
	t, err := s.issue(tx, Grant{Role: Write})
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(t.Token+"\n"), 0o600)
}
