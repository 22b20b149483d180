package contentstore

import (
	"fmt"
	"path/filepath"
)

// Inspect reports the damage that Open would mend, in an index that no process has open. It changes nothing.
func Inspect(dir string) error {
	if err := checkRoot(dir); err != nil {
		return err
	}
	segments, err := damagedSegments(dir)
	if len(segments) > 0 {
		return fmt.Errorf("%s fails its checksum", filepath.Base(segments[0]))
	}
	return err
}
