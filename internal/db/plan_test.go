package db

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestHitsAreReadByKeyFromAPrivateFile(t *testing.T) {
	dir := t.TempDir()
	d, err := Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	var plan string
	err = d.Read(t.Context(), func(tx *Tx) error {
		_, err := tx.Get("EXPLAIN QUERY PLAN "+selectBatch, make(Args, 1+batchWidth), new(int), new(int), new(int), &plan)
		return err
	})
	if !strings.Contains(plan, "(scope=? AND num=?)") {
		t.Errorf("the plan is %q (%v)", plan, err)
	}
	for _, name := range []string{"dossier.db", "dossier.db-wal"} {
		if file, err := os.Stat(filepath.Join(dir, name)); err != nil || runtime.GOOS != "windows" && file.Mode().Perm() != 0o600 {
			t.Errorf("%s is not private: %v %v", name, file.Mode(), err)
		}
	}
}
