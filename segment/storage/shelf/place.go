package shelf

import (
	"fmt"

	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
)

// waitingName is an empty file that is there while a writer waits for readers to close a file.
// It is named like a draft, so that it is swept if the writer dies.
const waitingName = vfs.TempPrefix + "waiting"

// IsWriterWaiting reports that a writer waits for readers to close a file.
// A reader should then keep no file open between its reads.
func (s Shelf) IsWriterWaiting() bool { return vfs.Exists(s.Path(waitingName)) }

// WaitForReaders runs try. If that fails because a file is in use, it asks
// readers to close their files, and retries for up to vfs.Patience.
func (s Shelf) WaitForReaders(try func() error) error {
	if err := try(); !vfs.InUse(err) {
		return err
	}
	if sign, err := s.FS.Create(s.Path(waitingName)); err == nil { // without it, idle readers still let go
		_ = sign.Close() // it holds nothing
	}
	defer func() { _ = s.FS.Remove(s.Path(waitingName)) }() // a leftover is swept later
	return vfs.Patiently(try)
}

// place renames drafts to their final names. A rebuild or a restore can make a file that the shelf
// already has, and on Windows a reader can keep that from being replaced. If the reader does not
// close it in time, the old file is kept, unless it is damaged.
func (s Shelf) place(drafts []blob.Draft) error {
	var blocked []blob.Draft
	err := s.WaitForReaders(func() (inUse error) {
		blocked = nil
		for _, d := range drafts {
			err := s.FS.Rename(d.Path, s.Path(d.Name))
			if vfs.InUse(err) {
				blocked, inUse = append(blocked, d), err
			} else if err != nil {
				return err
			}
		}
		drafts = blocked
		return inUse
	})
	if !vfs.InUse(err) {
		return err
	}
	for _, d := range blocked {
		if !d.IsAt(s.Path(d.Name)) {
			return s.explainInUse(d, err)
		}
	}
	s.Discard(blocked...)
	return nil
}

// Replace durably puts a draft in the place of the damaged file of the same name. It does not
// wait for readers. The caller holds the lock.
func (s Shelf) Replace(d blob.Draft) error {
	err := s.FS.Rename(d.Path, s.Path(d.Name))
	if vfs.InUse(err) {
		return s.explainInUse(d, err)
	}
	if err != nil {
		return err
	}
	return s.FS.SyncDir(s.Dir)
}

func (s Shelf) explainInUse(d blob.Draft, err error) error {
	return fmt.Errorf("%s cannot be replaced while another program has it open; close that, and try again: %w", s.Path(d.Name), err)
}
