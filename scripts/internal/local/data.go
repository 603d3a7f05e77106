package local

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/reprise/reprise/functions/triggers/schedule"
	"github.com/reprise/reprise/shared/ledger/sqlite"
)

const sealKeyBytes = 32

// The files of a data folder.
const (
	lockFile   = "lock"
	keyFile    = "seal.key"
	ledgerFile = "ledger.db"
	agendaFile = "ticks.json"
	ignoreFile = ".gitignore"
)

var ownFiles = []string{lockFile, keyFile, ledgerFile, ledgerFile + "-wal", ledgerFile + "-shm", ledgerFile + "-journal", agendaFile, ignoreFile}

// dataFolder is a folder that this process alone uses.
type dataFolder struct {
	dir     string
	lock    *flock.Flock
	store   *sqlite.Store
	sealKey []byte
}

func openData(dir string) (*dataFolder, error) {
	if err := makeFolder(dir); err != nil {
		return nil, fmt.Errorf("make the data folder: %w", err)
	}
	data := &dataFolder{dir: dir, lock: flock.New(filepath.Join(dir, lockFile))}
	locked, err := data.lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock the data folder %s: %w", dir, err)
	}
	if !locked {
		return nil, fmt.Errorf("the data folder %s is locked, in use by another server: stop that one, or choose another folder with --data", dir)
	}
	if err := data.open(); err != nil {
		return nil, errors.Join(err, data.lock.Unlock())
	}
	return data, nil
}

func (d *dataFolder) path(name string) string { return filepath.Join(d.dir, name) }

func (d *dataFolder) open() (err error) {
	if err := d.makePrivate(); err != nil {
		return fmt.Errorf("keep the data folder from other users: %w", err)
	}
	if d.sealKey, err = sealKey(d.path(keyFile)); err != nil {
		return err
	}
	d.store, err = sqlite.Open(d.path(ledgerFile))
	return err
}

// makePrivate leaves the data readable by its owner alone.
func (d *dataFolder) makePrivate() error {
	// SQLite would make the file readable by all, and gives its mode to the files beside it.
	file, err := os.OpenFile(d.path(ledgerFile), os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(d.dir)
	err = errors.Join(err, file.Close())
	shared := false
	for _, entry := range entries {
		if slices.Contains(ownFiles, entry.Name()) {
			err = errors.Join(err, os.Chmod(d.path(entry.Name()), 0o600))
		} else {
			shared = true
		}
	}
	// A folder that has other uses, or another owner, stays as it is: the files' modes guard the data.
	if !shared {
		if failure := os.Chmod(d.dir, 0o700); !errors.Is(failure, fs.ErrPermission) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// agenda reads when the schedules were next due as the last server stopped.
func (d *dataFolder) agenda() (agenda schedule.Agenda, err error) {
	text, err := os.ReadFile(d.path(agendaFile))
	if errors.Is(err, fs.ErrNotExist) {
		return agenda, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &agenda)
	}
	return agenda, err
}

func (d *dataFolder) saveAgenda(agenda schedule.Agenda) error {
	text, err := json.Marshal(agenda)
	if err != nil {
		return err
	}
	return os.WriteFile(d.path(agendaFile), text, 0o600)
}

// makeFolder keeps a new folder out of Git, since by default it lies within the project.
func makeFolder(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, ignoreFile), []byte("*\n"), 0o600)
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
