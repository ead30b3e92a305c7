package manifest

import "bytes"

// IsLFSPointer reports whether a file is the stub that Git LFS leaves in place of content it hasn't downloaded.
func IsLFSPointer(data []byte) bool {
	return len(data) < 1024 && bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/spec/"))
}

// IsGitCrypt reports whether a file is locked by git-crypt.
func IsGitCrypt(data []byte) bool { return bytes.HasPrefix(data, []byte("\x00GITCRYPT\x00")) }
