package daemon

import "context"

// maxTaskFiles is how many of a task's files are watched. A change in the others waits for its next regular run.
const maxTaskFiles = 1000

// newFileWatcher returns a watcher of single files, which raises due when any of them changes.
func newFileWatcher(due signal) *watcher {
	w := &watcher{
		changed: func(string) { due.raise() },
		lost:    func(string) { due.raise() },
		polling: func(error) {},
		skip:    func(_, _ string) bool { return true }, // a folder that takes a file's place
		limit:   maxTaskFiles,
	}
	w.open()
	return w
}

// following returns a task that makes w watch the Files of the given task.
func (w *watcher) following(task Task) Task {
	return Task{Doing: "looking for files to watch", Why: "Core may name a new one", Run: func(ctx context.Context) error {
		if files, err := task.Files(ctx); err == nil { // the import reports a store that cannot be read
			w.watch(files[:min(len(files), maxTaskFiles)])
		}
		return nil
	}}
}
