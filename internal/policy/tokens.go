package policy

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier/internal/db"
)

// Hash is all that is kept of a token. Tokens are random, so it needs no salt.
func Hash(token string) []byte {
	hash := sha256.Sum256([]byte(token))
	return hash[:]
}

// Issue makes a token for a grant. Its prefix lets redaction find it.
func Issue(tx *db.Tx, g Grant) (token string, c Caller, err error) {
	token = "dsr_" + rand.Text()
	hash := Hash(token)
	c = Caller{Name: fmt.Sprintf("%s-%x", g.Role, hash[:4]), Grant: g}
	body, err := json.Marshal(c)
	if err != nil {
		return "", c, err
	}
	return token, c, tx.Exec("INSERT INTO tokens (hash, body) VALUES ($1, $2)", hash, string(body))
}

// Holder finds the caller that a token stands for.
func Holder(tx *db.Tx, token string) (c Caller, found bool, err error) {
	found, err = tx.Get("SELECT body FROM tokens WHERE hash = $1", db.Args{Hash(token)}, db.JSON(&c))
	return c, found, err
}

// Holders lists the callers of all tokens.
func Holders(tx *db.Tx) ([]Caller, error) {
	return db.Collect(tx, "SELECT body FROM tokens", nil, func(c *Caller) []any { return []any{db.JSON(c)} })
}
