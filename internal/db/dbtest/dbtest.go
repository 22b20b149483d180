// Package dbtest opens real records for tests.
package dbtest

import (
	"testing"

	"github.com/dossier/dossier/internal/db"
)

// Open gives an empty record that closes with the test.
func Open(t testing.TB) *db.DB {
	t.Helper()
	d, err := db.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := d.Close(); err != nil {
			t.Error(err)
		}
	})
	return d
}
