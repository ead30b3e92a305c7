package cli

import (
	"os"
	"syscall"
)

func systemCrashSignals() []os.Signal { return []os.Signal{syscall.SIGSYS, syscall.SIGEMT} }
