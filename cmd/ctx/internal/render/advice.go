package render

import (
	"strings"

	"ctx/engine/remedy"
)

// advice puts the steps of a remedy in words.
func advice(steps ...remedy.Remedy) string {
	words := make([]string, len(steps))
	for i, step := range steps {
		words[i] = adviceFor(step)
	}
	return strings.Join(words, ", then ")
}

// advice is the function of that name, for the printer's data root.
func (p *Printer) advice(steps ...remedy.Remedy) string {
	return namingRoot(advice(steps...), p.DataRoot)
}

// namingRoot adds a data root to each command that ctx's own words quote. Without it,
// advice such as "run `ctx db restore`" would act on another store.
func namingRoot(words, dataRoot string) string {
	if dataRoot == "" {
		return words
	}
	return strings.ReplaceAll(words, "`ctx ", "`"+CtxCommand(dataRoot)+" ")
}

func adviceFor(r remedy.Remedy) string {
	switch r.Action {
	case remedy.ListBackups:
		return "`ctx db list` shows the snapshots"
	case remedy.ListSecrets:
		return "`ctx secrets` lists them"
	case remedy.ListProjects:
		return "`ctx projects` lists the projects"
	case remedy.ListFolders:
		return "`ctx projects` lists the folders"
	case remedy.ListLinks:
		return "`ctx projects` shows the links"
	case remedy.ListLabels:
		return "`ctx notes list` shows the labels"
	case remedy.ListLatest:
		return "`ctx list " + r.Subject + "s` shows the latest"
	case remedy.ListInstead:
		return "`ctx list sessions` shows the latest without one"
	case remedy.ShowSession:
		return "but there is `ctx show session " + r.Subject + "`"
	case remedy.ShowEvent:
		return "but there is `ctx show event " + r.Subject + "`"
	case remedy.NameProject:
		return "add --project " + r.Subject
	case remedy.NameRoot:
		return "name a data root with --data-root or CTX_DATA_ROOT"
	case remedy.ResumeHere:
		return "go to the folder to work in, and add --here"
	case remedy.ResumeIn:
		return "--in takes " + r.Subject
	case remedy.FindSources:
		return "run `ctx sources --all` to see where ctx looks, and `ctx import --path PATH` for another place"
	case remedy.KeepUnread:
		return "the agent may have changed its format: keep these files, and upgrade ctx"
	case remedy.SeeUnread:
		return "run `ctx status` for the cause; a newer ctx may read them"
	case remedy.SeeProblems:
		return "run `ctx status` for each cause"
	case remedy.ExamineAgain:
		return "`ctx doctor` again"

	case remedy.SetUp:
		return "run `ctx setup` to create it"
	case remedy.Upgrade:
		return "upgrade ctx"
	case remedy.CheckDisk:
		return "check that the disk works and that the data root is yours to read"
	case remedy.Rebuild:
		if r.Subject == "" {
			return "run `ctx index rebuild`; no history is lost"
		}
		return "run `ctx index rebuild --only " + r.Subject + "`; no history is lost"
	case remedy.UpdateIndex:
		return "run `ctx import` once where it may write to the data root, outside any sandbox, to build it again; no history is lost"
	case remedy.InstallModel:
		return "run `ctx setup --semantic` to install the model again"
	case remedy.ReplaceModel:
		return "delete that file and run `ctx setup --semantic`"
	case remedy.Repair:
		return "run `ctx db repair`; it brings back the snapshots' copy and keeps newer history"
	case remedy.RepairLost:
		return "run `ctx db repair`; it puts the history together from the snapshots and the packs that are left"
	case remedy.FinishRepair:
		return "once that is solved, `ctx import --from " + r.Subject + "` finishes the repair"
	case remedy.Restore:
		return "run `ctx db restore " + r.Subject + "`"
	case remedy.RestoreOutside:
		return "run `ctx db restore PATH` with a backup; with none, `ctx db repair` starts again from the agents' own files"
	case remedy.RestoreAsNew:
		return "pass --init to restore onto a new machine"
	case remedy.BackUp:
		return "run `ctx db backup`"
	case remedy.ReplaceBackup:
		return "run `ctx db backup` for a good one, then delete " + r.Subject
	case remedy.MergeRoot:
		return "if that is not meant, merge it with `ctx import --from " + r.Subject + "`, then delete it"
	case remedy.FinishForget:
		return "run `ctx import` to finish it"
	case remedy.CloseProgram:
		return "close that program, then run `ctx import`"

	case remedy.SetUpSync:
		return "run `ctx sync setup REMOTE`"
	case remedy.GiveSyncKey:
		return "save what `ctx sync key` prints on a machine that has it, and run `ctx sync setup REMOTE --key-file FILE`"
	case remedy.ListRemotes:
		return "`ctx sync status` lists the remotes"
	case remedy.SyncAgain:
		return "run `ctx sync` when the remote can be reached and written"
	case remedy.MendRemote:
		return "let any copying end, and run `ctx sync` on a machine that has that history; if none has, `ctx sync --write-off` gives it up"
	case remedy.WakeMachine:
		return "run `ctx sync` on " + r.Subject + "; if it is gone for good, run `ctx sync --write-off` here"

	case remedy.CorrectFile:
		return "correct " + r.Subject
	case remedy.CorrectOrRemove:
		return "correct or remove " + r.Subject
	case remedy.CorrectVariable:
		return "correct or unset that variable"
	case remedy.MakePrivate:
		return "run `" + ShellCommand([]string{"chmod", "-R", "go-rwx", r.Subject}) + "`"
	case remedy.SetAutoMode:
		return "`ctx index mode auto` changes that"
	case remedy.StopDaemon:
		return "run `ctx daemon stop`"
	case remedy.StartDaemon:
		return "`ctx daemon start` works without one"
	case remedy.WatchDaemon:
		return "`ctx daemon run` shows why"
	case remedy.OutrunDeletion:
		return "keep the daemon running (`ctx daemon install`), import more often than that, or raise " + r.Subject
	}
	return ""
}
