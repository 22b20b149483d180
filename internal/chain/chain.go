// Package chain links records by hash, so that a change to one shows. Each link
// is a salted digest: with body and salt erased, it tells nothing and still holds.
package chain

import (
	"crypto/rand"
	"crypto/sha256"
)

// Seal gives a new salt, and the digest of a body with it.
func Seal(body []byte) (salt, digest []byte) {
	salt = make([]byte, 16)
	_, _ = rand.Read(salt) // never fails
	return salt, Digest(salt, body)
}

// Digest hashes a body with its salt.
func Digest(salt, body []byte) []byte {
	hash := sha256.New()
	hash.Write(salt)
	hash.Write(body)
	return hash.Sum(nil)
}

// Extend gives a chain's head after one more digest. An empty chain's head is nil.
func Extend(head, digest []byte) []byte { return Digest(head, digest) }
