package cli

import (
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"ctx/segment/storage/vfs"
)

// endingSignals returns the signals that ask this process to end, less those
// that it was started to ignore, as by nohup. Go never inherits an ignored SIGTERM.
func endingSignals() []os.Signal {
	return slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}, signal.Ignored)
}

// exiting is locked for good once a signal is ending the process.
var exiting sync.Mutex

// cleanUpOnSignal has a signal remove the temporary files, which hold unmasked
// history, before it ends the process. It does not wait for the work to notice:
// that may be blocked on a pipe or a question, and the store survives any crash.
func cleanUpOnSignal() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, endingSignals()...)
	go func() {
		received := <-signals
		exiting.Lock()
		vfs.Abandon()
		// A shell ends its own script only if the command died of the signal.
		signal.Reset(received)
		if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(received) == nil {
			time.Sleep(time.Second)
		}
		os.Exit(128 + int(received.(syscall.Signal))) // Windows cannot send one
	}()
}

// awaitSignal never returns if a signal is ending the process. The command has
// then failed only because its files were removed, which is nothing to report.
func awaitSignal() {
	exiting.Lock()
	defer exiting.Unlock()
}
