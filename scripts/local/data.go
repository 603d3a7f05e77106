package local

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/reprise/reprise/shared/ledger/sqlite"
)

const sealKeyBytes = 32

// dataFolder is a folder that this process alone uses.
type dataFolder struct {
	lock    *flock.Flock
	store   *sqlite.Store
	sealKey []byte
}

func openData(dir string) (*dataFolder, error) {
	if err := makeFolder(dir); err != nil {
		return nil, fmt.Errorf("make the data folder: %w", err)
	}
	data := &dataFolder{lock: flock.New(filepath.Join(dir, "lock"))}
	locked, err := data.lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock the data folder %s: %w", dir, err)
	}
	if !locked {
		return nil, fmt.Errorf("the data folder %s is locked, in use by another server: stop that one, or choose another folder with --data", dir)
	}
	if data.sealKey, err = sealKey(filepath.Join(dir, "seal.key")); err == nil {
		data.store, err = sqlite.Open(filepath.Join(dir, "ledger.db"))
	}
	if err != nil {
		return nil, errors.Join(err, data.lock.Unlock())
	}
	return data, nil
}

// makeFolder keeps a new folder out of Git, since by default it lies within the project.
func makeFolder(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600)
}

func (d *dataFolder) close() error { return errors.Join(d.store.Close(), d.lock.Unlock()) }

// sealKey reads the key of sensitive outputs, or makes it. It is on disk before anything is sealed.
func sealKey(path string) ([]byte, error) {
	key, err := os.ReadFile(path)
	switch {
	case len(key) == sealKeyBytes:
		return key, nil
	case len(key) > 0:
		return nil, fmt.Errorf("%s holds %d bytes, and is not a key of %d: restore it, or delete it and lose the outputs of sensitive steps", path, len(key), sealKeyBytes)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, err
	}
	key = make([]byte, sealKeyBytes)
	_, _ = rand.Read(key) // It never fails.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	_, err = file.Write(key)
	return key, errors.Join(err, file.Sync(), file.Close())
}
