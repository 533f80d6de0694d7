package pace

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// An alarm is a timerfd in Go's network poller. Go's own timers are up to a
// millisecond late in an idle process, and spinning would starve a local Redis.
type alarm struct {
	fd   int
	file *os.File
}

func newAlarm(ring func()) (*alarm, error) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("timerfd_create", err)
	}
	a := &alarm{fd, os.NewFile(uintptr(fd), "timerfd")}
	go func() {
		for expirations := make([]byte, 8); ; ring() {
			if _, err := a.file.Read(expirations); err != nil {
				return
			}
		}
	}()
	return a, nil
}

func (a *alarm) set(after time.Duration) error {
	return os.NewSyscallError("timerfd_settime", unix.TimerfdSettime(a.fd, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(after))}, nil))
}

func (a *alarm) close() error { return a.file.Close() }
