package source

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sys/unix"
)

// openDirectly has the kernel confine a path in one call. An os.Root opens each folder on the way, which took most of
// a cached scan's time. The caller leaves any failure for the os.Root to word.
func (f *folder) openDirectly(name string, flags uint64) (int, error) {
	defer runtime.KeepAlive(f.handle)
	return unix.Openat2(int(f.handle.Fd()), name, &unix.OpenHow{
		Flags:   unix.O_RDONLY | unix.O_CLOEXEC | unix.O_NOCTTY | flags,
		Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS,
	})
}

func (f *folder) openFolderDirectly(name string) (*os.File, error) {
	descriptor, err := f.openDirectly(name, unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(descriptor), filepath.Join(f.dir, name)), nil
}

func (f *folder) readDirectly(name string) ([]byte, error) {
	descriptor, err := f.openDirectly(name, unix.O_NONBLOCK) // a named pipe would block
	if err != nil {
		return nil, err
	}
	defer func() { _ = unix.Close(descriptor) }()
	var stat unix.Stat_t
	if unix.Fstat(descriptor, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFREG || stat.Size > MaxFileSize {
		return nil, errors.ErrUnsupported
	}
	// The spare byte shows a file that has grown.
	data := make([]byte, stat.Size+1)
	if size, err := unix.Read(descriptor, data); err != nil || int64(size) != stat.Size {
		return nil, errors.ErrUnsupported
	}
	return data[:stat.Size:stat.Size], nil
}
