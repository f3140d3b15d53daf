package blob

import (
	"cmp"
	"errors"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"unsafe"
)

var (
	// ErrCorrupt marks stored bytes that are not what was written.
	ErrCorrupt = errors.New("damaged file")
	// ErrVersion marks a file in a format version that this program does not read.
	ErrVersion = errors.New("unsupported format version")
)

// CorruptError is an ErrCorrupt that names its file.
type CorruptError struct{ Path, Reason string }

func (e *CorruptError) Error() string { return e.Path + " is damaged: " + e.Reason }

// Unwrap returns ErrCorrupt.
func (e *CorruptError) Unwrap() error { return ErrCorrupt }

// Corrupt returns the error for damage found in f.
func (f *File) Corrupt(reason string) error { return &CorruptError{f.path, reason} }

// Fail ends the enclosing Guard with f.Corrupt(reason).
func (f *File) Fail(reason string) { Abort(f.Corrupt(reason)) }

type abort struct{ err error }

// Abort ends the enclosing Guard with err.
func Abort(err error) { panic(abort{err}) }

// Guard runs read, which may use Files on this goroutine, and returns its error
// or the damage that it met. Any other panic is a bug and goes on.
func Guard(read func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch r := recover().(type) {
		case nil:
		case abort:
			err = r.err
		case interface{ Addr() uintptr }:
			f := fileAt(r.Addr())
			if f == nil {
				panic(r)
			}
			err = f.Corrupt("it was cut short or became unreadable while open")
		default:
			panic(r)
		}
	}()
	return read()
}

// IsDamage reports whether a recovered value is one that Guard turns into an
// error. Code that recovers inside a Guard must panic again with such a value.
func IsDamage(recovered any) bool {
	switch r := recovered.(type) {
	case abort:
		return true
	case interface{ Addr() uintptr }:
		return fileAt(r.Addr()) != nil
	}
	return false
}

// Workers is how many goroutines share a job. Memory is budgeted for this many.
func Workers() int { return min(runtime.GOMAXPROCS(0), 4) }

// Each calls read for 0 to n-1, on the caller's goroutine and enough others to
// make up Workers. It runs inside a Guard, which gets the damage that any of them met.
func Each(n int, read func(i int)) {
	var next atomic.Int64
	errs := make([]error, max(1, min(Workers(), n)))
	work := func(worker int) {
		errs[worker] = Guard(func() error {
			for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
				read(int(i))
			}
			return nil
		})
	}
	var others sync.WaitGroup
	for worker := 1; worker < len(errs); worker++ {
		others.Go(func() { work(worker) })
	}
	work(0)
	others.Wait()
	if err := cmp.Or(errs...); err != nil {
		Abort(err)
	}
}

// Together is Each for a few different jobs. Put the longest first.
func Together(reads ...func()) {
	Each(len(reads), func(i int) { reads[i]() })
}

// Meanwhile starts read on another core, if there is one, to have something ready when it is needed.
// Its errors are dropped, since whoever needs the result meets the same damage.
// The caller waits before it closes the files.
func Meanwhile(read func()) (wait func()) {
	var running sync.WaitGroup
	if Workers() > 1 {
		running.Go(func() {
			_ = Guard(func() error {
				read()
				return nil
			})
		})
	}
	return running.Wait
}

// open lets Guard name the file behind a faulting address.
var open struct {
	sync.Mutex
	files map[*File]struct{}
}

func track(f *File) {
	open.Lock()
	defer open.Unlock()
	if open.files == nil {
		open.files = map[*File]struct{}{}
	}
	open.files[f] = struct{}{}
}

func untrack(f *File) {
	open.Lock()
	defer open.Unlock()
	delete(open.files, f)
}

func fileAt(address uintptr) *File {
	open.Lock()
	defer open.Unlock()
	for f := range open.files {
		if address-uintptr(unsafe.Pointer(unsafe.SliceData(f.mapped))) < uintptr(len(f.mapped)) {
			return f
		}
	}
	return nil
}
