package remote

import "path/filepath"

// Head returns the commit that a checkout is at, or "" if the folder is not the top of one. It runs no program.
func Head(checkoutDir string) string {
	c, err := readClone(checkoutDir)
	if err != nil || !isObjectID(c.commit) {
		return ""
	}
	return c.commit
}

// DefaultBranch returns the default branch of a checkout's remote as far as the checkout tells, or "".
func DefaultBranch(checkoutDir string) string {
	c, err := readClone(checkoutDir)
	if err != nil {
		return ""
	}
	return c.defaultBranch()
}

// Top returns the top folder of the checkout that dir lies inside, or "" if dir is itself a top or is in no checkout.
func Top(dir string) string {
	start, err := filepath.Abs(dir)
	if err != nil {
		return ""
	}
	for at := start; ; at = filepath.Dir(at) {
		_, _, isTop := gitFolders(at)
		switch {
		case isTop && at != start:
			return at
		case isTop || at == filepath.Dir(at):
			return ""
		}
	}
}
