package machine

import (
	"errors"
	"slices"
	"sync/atomic"
	"syscall"
)

// Error is a failure that another try may not meet.
type Error struct{ Err error }

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Caused reports whether an error is an *Error, or the system's refusal for want of space, memory or a working disk.
func Caused(err error) bool {
	if _, marked := errors.AsType[*Error](err); marked {
		return true
	}
	number, _ := errors.AsType[syscall.Errno](err)
	return slices.Contains([]syscall.Errno{
		syscall.ENOSPC, syscall.EDQUOT, syscall.EROFS, syscall.EIO, syscall.ENOMEM, syscall.EMFILE, syscall.ENFILE,
	}, number)
}

// Latch keeps the first fault of the machine. The zero value is ready, and is safe for concurrent use.
type Latch struct{ first atomic.Pointer[Error] }

// Note keeps err if the machine caused it.
func (l *Latch) Note(err error) {
	if err != nil && Caused(err) {
		l.first.CompareAndSwap(nil, &Error{Err: err})
	}
}

// Err returns the fault, or nil.
func (l *Latch) Err() error {
	if first := l.first.Load(); first != nil {
		return first
	}
	return nil
}
