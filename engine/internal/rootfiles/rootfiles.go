// Package rootfiles spells the names of the files and folders in a data root. No other package does.
package rootfiles

import "path/filepath"

// The folders.
const (
	Search    = "search"    // has a folder for each index
	Snapshots = "snapshots" // copies of the store
	Models    = "models"
	Sync      = "sync" // the key, the remotes, and what each holds; no backup has it
	Logs      = "logs"
	Retired   = "retired"   // where OldDatabase is moved to
	Rereading = "rereading" // originals that a newer reader is going through; as a rule absent

	// PreRestorePrefix and a Unix time name a store that a restore replaced.
	PreRestorePrefix = "core.pre-restore-"
)

// The folders in Search, each named after its index.
const (
	Lexical     = "lexical" // the store itself: manifests, packs, and the keyword index
	Semantic    = "semantic"
	Attribution = "attribution"
)

// What forget must know of in Sync.
const (
	SyncLock    = "lock"    // held by the root's only sync
	SyncScratch = "scratch" // a folder of decrypted packs, for the holder of that lock
)

// The files that a snapshot or a backup has too, beside its packs.
const (
	Config       = "config.toml"
	Usage        = "usage.sqlite"
	Ledger       = "forget.ledger"
	KnownSecrets = "secrets.known"
)

// The other files.
const (
	Mark             = "core.mark"         // says that the root has held a store
	UsageLog         = "usage.log"         // uses that Usage does not count yet
	ForgetPending    = "forget.pending"    // files that a forget could not remove yet
	SnapshotsLock    = "snapshots.lock"    // held while any copy is made, changed or removed
	BackupList       = "backups.txt"       // where backups were written
	BackupUnfinished = "backup.unfinished" // where one is being written
	Unread           = "unread.json"       // history in the agents' folders that no reader takes
	OriginalsChecked = "originals.checked" // its time is when a search last kept originals
	OriginalsIdle    = "originals.idle"    // its time is when a search last found none to keep
	SideFilesChecked = "originals.sides"   // its time is when their side files were last looked at
	OldDatabase      = "work.sqlite"       // another program's, which is never opened

	Team     = "team.json" // the team's cluster, and what is shared with it; no backup has it
	TeamSent = "team.sent" // what the cluster has been sent
	TeamLock = "team.lock"

	WebLock   = "web.lock"   // held by the server of pages
	WebServer = "web.server" // its port, and the key that signs its links

	DaemonLock  = "daemon.lock"
	DaemonState = "daemon.state"
	DaemonStop  = "daemon.stop"
	DaemonPause = "daemon.relief" // held by a command that builds indexes in the daemon's place
	DaemonLog   = "daemon.log"    // in Logs
)

// IndexDir returns the folder of one of a root's indexes.
func IndexDir(root, index string) string { return filepath.Join(root, Search, index) }

// StoreDir returns the folder of a root's store.
func StoreDir(root string) string { return IndexDir(root, Lexical) }

// SideFilesDir returns the folder that has the Ledger and KnownSecrets for a folder of
// packs. A backup has them beside its packs, and a data root at its top.
func SideFilesDir(packsDir string) string {
	if root := filepath.Dir(filepath.Dir(packsDir)); StoreDir(root) == packsDir {
		return root
	}
	return packsDir
}
