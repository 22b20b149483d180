package doctor

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/gofrs/flock"

	"github.com/dossier/dossier/contentstore"
)

// A disk is nearly full with less than tightSpace free, and as good as full with less than leastSpace.
const tightSpace, leastSpace = 1 << 30, 64 << 20

func (e *examination) folder() Finding {
	e.nearest = e.Data
	info, err := os.Stat(e.nearest)
	for errors.Is(err, fs.ErrNotExist) && filepath.Dir(e.nearest) != e.nearest {
		e.nearest = filepath.Dir(e.nearest)
		info, err = os.Stat(e.nearest)
	}
	const cure = "choose another folder with --data or DOSSIER_DATA"
	switch {
	case err != nil:
		return found(Fail, cure, "%v", err)
	case !info.IsDir():
		return found(Fail, cure, "%s is a file", e.nearest)
	case e.nearest != e.Data:
		return found(OK, "if you expected data here, check --data and DOSSIER_DATA", "%s will be made on first use", e.Data)
	}
	return fine("%s", e.Data)
}

func (e *examination) permissions() Finding {
	paths := []string{e.nearest}
	if e.nearest == e.Data {
		_ = filepath.WalkDir(e.Data, func(path string, _ fs.DirEntry, _ error) error { paths = append(paths, path); return nil })
	}
	for _, path := range paths {
		if err := writable(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return found(Fail, "run dossier as the folder's owner, or make the folder yours with chown -R", "%s cannot be written: %v", path, err)
		}
	}
	// Windows keeps access in lists, which a mode does not show.
	if info, err := os.Stat(e.Data); err == nil && info.IsDir() && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		return found(Warn, "run chmod 700 on the folder", "its mode is %o, and whoever can read it can read every record", info.Mode().Perm())
	}
	return fine("this user may write there")
}

func (e *examination) space() Finding {
	free, err := freeSpace(e.nearest)
	if err != nil {
		return found(Warn, "see that the folder's disk has room", "%v", err)
	}
	return judgeSpace(free)
}

func judgeSpace(free uint64) Finding {
	const cure = "free some space, or move the data folder"
	switch {
	case free < leastSpace:
		return found(Fail, cure, "only %s free", humanize.IBytes(free))
	case free < tightSpace:
		return found(Warn, cure, "only %s free", humanize.IBytes(free))
	}
	return fine("%s free", humanize.IBytes(free))
}

func (e *examination) index() Finding {
	dir := filepath.Join(e.Data, "index")
	entries, _ := os.ReadDir(dir) // an index that is missing is built again
	var sound, inUse int
	for _, entry := range entries {
		folder, ok := strings.CutSuffix(filepath.Join(dir, entry.Name()), ".lock")
		if !ok {
			continue
		}
		switch busy, err := inspectIndex(folder); {
		case busy:
			inUse++
		case err == nil:
			sound++
		case !errors.Is(err, fs.ErrNotExist):
			return found(Warn, "the next process to open it rebuilds it from the record; to do so now, run `dossier reindex`", "%s is damaged: %v", folder, err)
		}
	}
	if sound+inUse == 0 {
		return fine("none yet; it is built on first use")
	}
	return fine("%d sound, and %d in use by a process", sound, inUse)
}

func inspectIndex(folder string) (busy bool, err error) {
	lock := flock.New(folder+".lock", flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	if free, err := lock.TryRLock(); !free {
		return err == nil, err
	}
	return false, contentstore.Inspect(folder)
}
