package dossier

import (
	"context"
	"crypto/ed25519"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// Package is the signed evidence of one action. It is signed when it is read, so only the ledger's facts are stored.
type Package struct {
	Action    record.JSON `json:"action" doc:"The ledger's entry: input, output, the world before and after, the probes' verdicts, and hashes."`
	Signer    string      `json:"signer" doc:"The Ed25519 public key, in hex."`
	Signature string      `json:"signature" doc:"Over the action in canonical form, in hex."`
}

// signed is RFC 8785, except that numbers keep their digits: rounded, two long ids could sign alike.
func signed(action record.JSON) ([]byte, error) {
	value := jsontext.Value(slices.Clone(action))
	err := value.Canonicalize(jsontext.CanonicalizeRawInts(false), jsontext.CanonicalizeRawFloats(false))
	return append([]byte("dossier action\n"), value...), err
}

func sign(key ed25519.PrivateKey, action record.JSON) (Package, error) {
	message, err := signed(action)
	return Package{action, signerOf(key), hex.EncodeToString(ed25519.Sign(key, message))}, err
}

func signerOf(key ed25519.PrivateKey) string { return hex.EncodeToString(key[ed25519.SeedSize:]) }

// VerifyPackage checks a package against the signer that the reader trusts. It needs no service.
func VerifyPackage(encoded []byte, signer string) (p Package, err error) {
	key, err := hex.DecodeString(signer)
	if err != nil || len(key) != ed25519.PublicKeySize {
		return p, errors.New("the signer is not a public key; give its 64 hex digits")
	}
	if err := json.Unmarshal(encoded, &p, json.RejectUnknownMembers(true)); err != nil || len(p.Action) == 0 {
		return p, errors.New("this is not an evidence package, which is JSON with action, signer and signature and nothing else")
	}
	if p.Signer != hex.EncodeToString(key) {
		return p, fmt.Errorf("the package's signer is not %x, the one that is trusted; check where it came from", key)
	}
	message, err := signed(p.Action)
	signature, _ := hex.DecodeString(p.Signature)
	if err != nil || hex.EncodeToString(signature) != p.Signature || !ed25519.Verify(key, message, signature) {
		return p, errors.New("the signature does not match: the package was changed after it was signed")
	}
	return p, nil
}

func (c *core) signingKey(ctx context.Context) (key []byte, err error) {
	read := func(tx *db.Tx) error {
		_, err := tx.Get("SELECT key FROM signing_keys WHERE id = 1", nil, &key)
		return err
	}
	if err := c.db.Read(ctx, read); err != nil || key != nil {
		return key, err
	}
	_, made, err := ed25519.GenerateKey(nil)
	err = record.First(err, c.db.Write(ctx, func(tx *db.Tx) error {
		return record.First(tx.Exec("INSERT INTO signing_keys (id, key) VALUES (1, $1) ON CONFLICT DO NOTHING", []byte(made)), read(tx))
	}))
	return key, err
}

// Signer is the public key that signs a service's packages.
type Signer struct {
	Signer string `json:"signer" doc:"The Ed25519 public key, in hex."`
}

// Signer gives the public key.
func (s *Service) Signer(ctx context.Context, _ struct{}) (Signer, error) {
	key, err := s.signingKey(ctx)
	if err != nil {
		return Signer{}, err
	}
	return Signer{signerOf(key)}, nil
}

// Package signs the latest state of an action's slot, as it is stored.
func (l *Lease) Package(ctx context.Context, slot Slot) (Package, error) {
	var action record.JSON
	_, err := l.Entry(ctx, slot, &action)
	key, unmade := l.service.signingKey(context.WithoutCancel(ctx))
	if err := record.First(err, unmade); err != nil {
		return Package{}, err
	}
	return sign(key, action)
}

// Packages lists a run's actions.
type Packages struct {
	Packages []Package `json:"packages" doc:"Each action as it stands, in the order in which they began."`
}

// Actions gives the package of each action of a trace.
func (s *Service) Actions(ctx context.Context, req TraceRequest) (out Packages, err error) {
	e, err := s.Evidence(ctx, EvidenceRequest{TraceRequest: req})
	if err != nil {
		return out, err
	}
	var ids []string
	latest := map[string]*record.StoredFact{}
	for _, f := range e.Run.Facts {
		id := gjson.GetBytes(f.Data, "action_id").Str
		if !f.Validated || f.Kind != record.Checkpoint || id == "" {
			continue
		}
		if latest[id] == nil {
			ids = append(ids, id)
		}
		if latest[id] == nil || latest[id].Ref.Num < f.Ref.Num {
			latest[id] = &f.StoredFact
		}
	}
	key, err := s.signingKey(ctx)
	out.Packages = make([]Package, len(ids))
	for i := 0; err == nil && i < len(ids); i++ {
		out.Packages[i], err = sign(key, latest[ids[i]].Data)
	}
	return out, err
}
