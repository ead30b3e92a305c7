package worktree

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
)

// unjournalledCopy is the name of a copy that the first release, which kept no journal, left behind.
var unjournalledCopy = regexp.MustCompile(`^\.syncmend-[A-Z2-7]{26}$`)

// Recover undoes a write to dir that was killed, and returns how many files it put back.
// Call it before reading the files to edit.
func Recover(dir string) (restored int, err error) {
	err = withLock(dir, func(root *os.Root) error {
		if restored, err = recoverJournal(root); err == nil {
			removeUnjournalledCopies(root)
		}
		return err
	})
	return restored, err
}

func recoverJournal(root *os.Root) (restored int, err error) {
	for _, name := range []string{finishedJournal, pendingJournal} {
		if isMissing(root, name) {
			continue
		}
		j, err := readJournal(root, name)
		switch {
		case err != nil:
		case name == finishedJournal:
			err = j.clear(root, name)
		default:
			restored, err = j.rollBack(root)
		}
		if err != nil {
			return restored, fmt.Errorf("can't recover from an earlier write: %w", err)
		}
	}
	return restored, nil
}

func removeUnjournalledCopies(root *os.Root) {
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.Type().IsRegular() && unjournalledCopy.MatchString(entry.Name()):
			_ = root.Remove(name)
		}
		return nil
	})
}

// withLock keeps one run from taking another's journal for that of a killed run.
func withLock(dir string, work func(*os.Root) error) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	folder, err := root.Open(".")
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := lock(folder); err != nil {
		return err
	}
	return work(root)
}
