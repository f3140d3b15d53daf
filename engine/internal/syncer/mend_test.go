package syncer

import (
	"context"
	"io/fs"
	"testing"

	"ctx/engine/internal/syncer/remote"
)

// forbidding is a remote whose objects belong to another account. File modes would not stop a test that runs as root.
type forbidding struct{ remote.Remote }

func (forbidding) Get(context.Context, string) ([]byte, error) { return nil, fs.ErrPermission }

func TestABundleThatMayNotBeReadIsNotWrittenOff(t *testing.T) {
	l := &link{Request: Request{WriteOff: true}, remote: forbidding{}, state: newState()}
	if _, err := l.read(t.Context(), "theirs"); err != nil {
		t.Fatal(err)
	}
	if l.prepareWriteOff(t.Context()) == nil {
		t.Error("it would be deleted")
	}
}
