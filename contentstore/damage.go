package contentstore

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	bolt "go.etcd.io/bbolt"
)

// checkRoot reads the whole of bleve's list of segments. bolt maps that file and
// trusts it, so damage would kill the process later, in a goroutine of bleve's.
func checkRoot(dir string) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("damaged: %v", fault)
		}
	}()
	path := filepath.Join(dir, "root.bolt")
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	root, err := bolt.Open(path, 0o600, &bolt.Options{ReadOnly: true, PreLoadFreelist: true, Timeout: time.Second})
	if err != nil {
		return err
	}
	defer root.Close()
	return root.View(func(tx *bolt.Tx) error {
		if tx.Size() > info.Size() {
			return io.ErrUnexpectedEOF
		}
		return walk(tx.Cursor().Bucket())
	})
}

func walk(b *bolt.Bucket) error {
	return b.ForEachBucket(func(name []byte) error { return walk(b.Bucket(name)) })
}

func dropDamagedSegments(dir string) error {
	paths, err := damagedSegments(dir)
	for _, path := range paths {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}

// damagedSegments checks the sums that bleve writes and never reads.
func damagedSegments(dir string) (paths []string, err error) {
	files, err := os.ReadDir(dir)
	for _, file := range files {
		if path := filepath.Join(dir, file.Name()); filepath.Ext(path) == ".zap" && !intact(path) {
			paths = append(paths, path)
		}
	}
	return paths, err
}

func intact(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return false
	}
	sum := crc32.NewIEEE()
	var want uint32
	_, err = io.CopyN(sum, file, info.Size()-crc32.Size)
	return err == nil && binary.Read(file, binary.BigEndian, &want) == nil && want == sum.Sum32()
}
