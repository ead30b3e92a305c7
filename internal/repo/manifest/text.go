package manifest

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
)

// Text returns a file as UTF-8 with no byte order mark. Line endings stay as they are, unless all are a lone CR.
func Text(data []byte) []byte {
	text := UTF8(data)
	if bytes.IndexByte(text, '\n') < 0 && bytes.IndexByte(text, '\r') >= 0 {
		return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return text
}

// UTF8 decodes UTF-16, and drops a byte order mark.
func UTF8(data []byte) []byte {
	if bytes.HasPrefix(data, []byte{0xFF, 0xFE}) || bytes.HasPrefix(data, []byte{0xFE, 0xFF}) {
		if decoded, err := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(data); err == nil {
			return decoded
		}
	}
	return bytes.TrimPrefix(data, []byte("\uFEFF"))
}

// IsLFSPointer reports whether a file is the stub that Git LFS leaves in place of content it hasn't downloaded.
func IsLFSPointer(data []byte) bool {
	return len(data) < 1024 && bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/spec/"))
}

// IsGitCrypt reports whether a file is locked by git-crypt.
func IsGitCrypt(data []byte) bool { return bytes.HasPrefix(data, []byte("\x00GITCRYPT\x00")) }
