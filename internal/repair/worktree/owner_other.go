//go:build !unix

package worktree

import (
	"io/fs"
	"os"
)

func keepOwner(*os.File, fs.FileInfo) {}
