package attribution

import (
	"strings"
	"testing"
)

func TestCommittedBy(t *testing.T) {
	for name, story := range map[string]func(*world){
		"printed, and then seen and quoted by others": func(w *world) {
			printed := w.commit("Add coupons")
			w.run(1, "git add -A && git -C . commit -m \"$(cat <<'EOF'\nAdd coupons\n\nWhy.\nEOF\n)\"", printed)
			w.run(2, "git log --oneline", w.git("log", "--oneline"))
			w.run(3, "cat log.txt", printed)
			w.run(4, "git commit -m 'Add coupons'; cat log.txt", "nothing to commit\n"+printed)
			w.run(5, "echo git commit", printed)
			w.wantCommitter("HEAD", "1", Proven)
			w.wantCommitter("HEAD~", "", None)
		},
		"quiet": func(w *world) {
			w.commit("Add coupons")
			w.run(1, "git commit -qam 'Add coupons'", "")
			w.run(2, "git commit -qm 'Another subject'", "")
			w.record(3, Activity{Commands: []Command{{Script: "git commit -qm 'Add coupons'"}}, Failed: true, Exited: true})
			w.run(4, "cd /other && git commit -qm 'Add coupons'", "")
			w.run(5, "git commit -m 'Add coupons' --dry-run", "")
			w.wantCommitter("HEAD", "1", Proven)
		},
		"quiet, with the message in a file": func(w *world) {
			w.commit("Add coupons")
			w.run(1, "git commit -qF message", "")
			w.wantCommitter("HEAD", "1", Possible)
		},
		"amended, so that the first is gone": func(w *world) {
			w.run(1, "git commit -m Add", "[main 1234567] Add\n")
			w.wantCommitter("1234567"+strings.Repeat("0", 33), "1", Possible)
			w.commit("Add")
			w.git("commit", "--amend", "-m", "Add more")
			w.run(2, "git commit -q --amend --no-edit", "")
			w.wantCommitter("HEAD", "2", Possible)
		},
		"claimed twice, and rebased": func(w *world) {
			w.git("checkout", "-qb", "topic")
			printed := w.commit("Add")
			w.run(1, "git commit -m Add", printed)
			w.run(2, "git commit -m Add", printed)
			w.wantCommitter("HEAD", "", Conflicting)
			w.git("rebase", "--force-rebase", "main")
			if m := w.wantCommitter("HEAD", "", Proven); len(m.Rewrites) > 0 {
				w.Errorf("it rewrites %+v", m.Rewrites)
			}
		},
		"rebased by a person, and then by a session": func(w *world) {
			w.git("checkout", "-qb", "topic")
			w.run(1, "git commit -m Add", w.commit("Add"))
			w.git("rebase", "--force-rebase", "main")
			if m := w.wantCommitter("HEAD", "", Proven); len(m.Rewrites) != 1 || names(m.Rewrites[0].By) != "1" {
				w.Errorf("it rewrites %+v", m.Rewrites)
			}
			w.run(2, "git rebase -f main", w.git("rebase", "--force-rebase", "main"))
			w.wantCommitter("HEAD", "2", Possible)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.write(1, "a.go", coupon)
			story(w)
		})
	}
}

func TestPullRequestSquashedAndItsBranchDeleted(t *testing.T) {
	const url = "https://example.com/a/shop/pull/42"
	w := newWorld(t)
	w.git("checkout", "-qb", "topic")
	w.write(1, "a.go", coupon)
	w.run(1, "git commit -m Add", w.commit("Add"))
	w.run(1, "gh pr create --fill", url+"\n")
	w.run(2, "gh pr view 42 --json url -q .url", url+"\n")
	w.run(3, "gh pr create --fill || true", "a pull request already exists:\n"+url+"\n")
	w.run(4, "gh pr merge 42 --squash", "")
	w.run(5, "cd /other && gh pr merge 42", "")
	w.git("checkout", "-q", "main")
	w.git("merge", "--squash", "topic")
	w.commit("Coupons (#42)")
	w.git("branch", "-D", "topic")
	w.git("reflog", "expire", "--expire=all", "--all")
	w.git("gc", "-q", "--prune=all")

	w.wantWriters("a.go", "1111")
	if m := w.wantCommitter("HEAD", "", Proven); len(m.Rewrites) != 1 {
		t.Errorf("the squash rewrites %+v", m.Rewrites)
	}
	for _, name := range []string{url + "/files", "#42"} {
		a := w.ask(func(q *Query) (*Answer, error) { return q.Pull(name) })
		if names(a.Pull.CreatedBy) != "1" || names(a.Pull.MergedBy) != "4" || len(a.Matches) != 2 ||
			names(a.Matches[0].CommittedBy) != "1" || names(a.Matches[1].WrittenBy) != "1" {
			t.Errorf("%s: %+v, %+v", name, a.Pull, a.Matches)
		}
	}
	for _, name := range []string{"https://example.com/b/mall/pull/42", "17"} {
		if a := w.ask(func(q *Query) (*Answer, error) { return q.Pull(name) }); a.Outcome != None || a.Reason == "" {
			t.Errorf("%s: %+v", name, a)
		}
	}
}
