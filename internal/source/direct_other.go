//go:build !linux

package source

import (
	"errors"
	"os"
)

// Only Linux confines a path in one call.

func (f *folder) openFolderDirectly(string) (*os.File, error) { return nil, errors.ErrUnsupported }

func (f *folder) readDirectly(string) ([]byte, error) { return nil, errors.ErrUnsupported }
