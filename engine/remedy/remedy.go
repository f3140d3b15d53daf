// Package remedy says what a user can do about an error or a finding, without
// saying how: each face puts a remedy in its own words, such as a command to run.
package remedy

import "errors"

// Action is one thing to do.
type Action string

// Ways to find out more.
const (
	ListBackups  Action = "list_backups"
	ListSecrets  Action = "list_secrets"
	ListProjects Action = "list_projects"
	ListFolders  Action = "list_folders"
	ListLinks    Action = "list_links"
	ListLabels   Action = "list_labels"
	ListLatest   Action = "list_latest"   // Subject is "session" or "event"
	ListInstead  Action = "list_instead"  // of searching
	ShowSession  Action = "show_session"  // Subject is its id
	ShowEvent    Action = "show_event"    // Subject is its id
	NameProject  Action = "name_project"  // Subject is its path
	NameRoot     Action = "name_root"     // give a data root
	ResumeHere   Action = "resume_here"   // in the working folder
	ResumeIn     Action = "resume_in"     // another agent; Subject lists them
	FindSources  Action = "find_sources"  // see where ctx looks, or add a place
	KeepUnread   Action = "keep_unread"   // an agent has a new format, which a newer version may read
	SeeUnread    Action = "see_unread"    // the status says why a source gave nothing
	SeeProblems  Action = "see_problems"  // the status says what was left out of each source
	ExamineAgain Action = "examine_again" // run the checks once more
)

// Ways to make, mend and save a store.
const (
	SetUp          Action = "set_up"
	Upgrade        Action = "upgrade"
	CheckDisk      Action = "check_disk"
	Rebuild        Action = "rebuild"      // Subject is the product; empty for all
	UpdateIndex    Action = "update_index" // another version built the keyword index
	InstallModel   Action = "install_model"
	ReplaceModel   Action = "replace_model" // delete the damaged file first
	Repair         Action = "repair"
	RepairLost     Action = "repair_lost"   // from the snapshots and the packs that are left
	FinishRepair   Action = "finish_repair" // by merging Subject, the store that was set aside
	Restore        Action = "restore"       // Subject is a snapshot's name
	RestoreOutside Action = "restore_outside"
	RestoreAsNew   Action = "restore_as_new" // let the restore create the data root
	BackUp         Action = "back_up"
	ReplaceBackup  Action = "replace_backup" // Subject is the damaged one's path
	MergeRoot      Action = "merge_root"     // Subject is a stray data root
	FinishForget   Action = "finish_forget"
	CloseProgram   Action = "close_program" // that holds forgotten files open
)

// Ways to change the settings and the daemon.
const (
	CorrectFile     Action = "correct_file"      // Subject is its path
	CorrectOrRemove Action = "correct_or_remove" // Subject is a file's path
	CorrectVariable Action = "correct_variable"
	MakePrivate     Action = "make_private" // Subject is a folder
	SetAutoMode     Action = "set_auto_mode"
	StopDaemon      Action = "stop_daemon"
	StartDaemon     Action = "start_daemon"    // in place of a login service
	WatchDaemon     Action = "watch_daemon"    // run it in the foreground
	OutrunDeletion  Action = "outrun_deletion" // Subject is the agent's setting that deletes transcripts
)

// Ways to set up and mend sync.
const (
	SetUpSync   Action = "set_up_sync"
	GiveSyncKey Action = "give_sync_key"
	ListRemotes Action = "list_remotes"
	SyncAgain   Action = "sync_again"
	MendRemote  Action = "mend_remote"  // sync on a machine that has the records
	WakeMachine Action = "wake_machine" // sync on one that has gone quiet
)

// Remedy is an action and, for those that need one, what it applies to.
type Remedy struct {
	Action  Action
	Subject string
}

// On returns the action as a remedy with a subject.
func (a Action) On(subject string) Remedy { return Remedy{a, subject} }

// Remedy returns the action as a remedy with no subject.
func (a Action) Remedy() Remedy { return Remedy{Action: a} }

// For returns err with the action as its remedy.
func (a Action) For(err error) error { return a.Remedy().For(err) }

// For returns err with this remedy. Its message and its kinds stay the same.
func (r Remedy) For(err error) error { return &remediable{err, r} }

type remediable struct {
	error
	remedy Remedy
}

func (e *remediable) Unwrap() error { return e.error }

// Of returns the remedy that an error carries, if it has one.
func Of(err error) (r Remedy, ok bool) {
	if e, ok := errors.AsType[*remediable](err); ok {
		return e.remedy, true
	}
	return Remedy{}, false
}
