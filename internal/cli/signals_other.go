//go:build !linux && !darwin

package cli

import "os"

func systemCrashSignals() []os.Signal { return nil }
