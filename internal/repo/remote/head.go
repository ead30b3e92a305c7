package remote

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
