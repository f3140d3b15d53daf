package attribution

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const settings = "name: api\nretries: 3\nport: 80\n"

// change is a person's edit of a.go, committed.
func (w *world) change(old, now string) {
	w.save("a.go", strings.Replace(w.read("a.go"), old, now, 1))
	w.commit("By hand")
}

func (w *world) clone(arguments ...string) {
	to, _ := filepath.EvalSymlinks(w.TempDir())
	w.git(append(append([]string{"clone", "-q", "--no-local"}, arguments...), w.dir, to)...)
	w.dir = to
}

// Each story starts with settings in a.go, committed by a person.
func TestSmallEditsAgainstHistory(t *testing.T) {
	for name, story := range map[string]func(*world){
		"changed back, and made again": func(w *world) {
			w.edit(1, "retries: 3", "retries: 5")
			w.edit(1, "80", "8080")
			w.commit("Add")
			w.wantWriters("a.go", ".11")
			w.change(w.read("a.go"), settings)
			w.change("3\nport: 80", "5\nport: 8080")
			w.wantWriters("a.go", "...")
			w.change("retries: 5", "retries: 3")
			w.edit(2, "retries: 3", "retries: 5")
			w.wantWriters("a.go", ".2.")
		},
		"a file that is deleted and written again": func(w *world) {
			w.write(1, "b.go", coupon)
			w.commit("Add")
			w.git("rm", "b.go")
			w.commit("Drop")
			w.write(2, "b.go", coupon)
			w.wantWriters("b.go", "2222")
		},
		"thrown away by its session": func(w *world) {
			w.edit(1, "retries: 3", "retries: 5")
			w.write(1, "new.go", coupon)
			w.run(1, "git checkout .", w.git("checkout", "."))
			w.change("retries: 3", "retries: 5")
			w.wantWriters("a.go", "...")
			w.wantWriters("new.go", "1111")
		},
		"squashed soon, or left on its branch": func(w *world) {
			w.git("checkout", "-qb", "topic")
			w.edit(1, "80", "8080")
			w.commit("Port")
			w.git("checkout", "-q", "main")
			w.git("commit", "--allow-empty", "-m", "Meanwhile")
			w.git("merge", "--squash", "topic")
			w.wantWriters("a.go", "..1")
			w.git("reset", "--hard")
			w.now += 2 * longestWait
			w.git("commit", "--allow-empty", "-m", "Much later")
			w.change("80", "8080")
			w.wantWriters("a.go", "...")
		},
		"a person's older commit, picked after a similar edit": func(w *world) {
			w.git("checkout", "-qb", "topic")
			w.change(settings, coupon+settings)
			w.git("checkout", "-q", "main")
			w.edit(1, "", coupon)
			w.git("checkout", ".")
			w.git("cherry-pick", "topic")
			w.wantWriters("a.go", ".......", tooLate)
		},
		"the same text in the next commit, and both rebased": func(w *world) {
			w.git("checkout", "-qb", "topic")
			w.change(settings, coupon+voucher+settings)
			w.edit(1, "port: 80\n", "port: 80\n"+coupon+voucher)
			w.commit("Again")
			w.git("rebase", "--force-rebase", "main")
			w.git("reflog", "expire", "--expire=all", "--all")
			w.wantWriters("a.go", strings.Repeat(".", 19), tooLate)
		},
		"a person's uncommitted lines, moved in two edits": func(w *world) {
			w.save("a.go", settings+coupon)
			w.edit(1, coupon, "")
			w.edit(1, "", coupon)
			w.wantWriters("a.go", ".......")
		},
		"a common line in its one place": func(w *world) {
			w.change("", "def allowed(user):\n\treturn False\n")
			w.edit(1, "def allowed(user):\n\treturn False\n", "def allowed(user):\n\treturn True\n")
			w.write(2, ".nvmrc", "20\n")
			w.wantWriters("a.go", ".1...")
			w.wantWriters(".nvmrc", "2")
		},
		"common lines beyond one that a person rewrote": func(w *world) {
			w.edit(1, "", coupon+"func check() error {\n\tvalidate(basket)\n\treturn nil\n}\n")
			w.change("validate(", "inspect(")
			w.wantWriters("a.go", "11111.11...")
		},
		"a person rewrites the middle line": func(w *world) {
			w.edit(1, "", "def average(values):\n\ttotal = sum(values)\n\treturn total / len(values)\n")
			w.change("sum(", "math.fsum(")
			w.wantWriters("a.go", "1.1...")
		},
		"two parts of a line, and one part everywhere": func(w *world) {
			w.change(settings, "fetch(url, timeout=3, retries=2)\nlog(cnt)\nstep()\nlog(cnt)\n")
			w.edit(1, "timeout=3", "timeout=9")
			w.edit(2, "retries=2", "retries=7")
			w.save("a.go", strings.ReplaceAll(w.read("a.go"), "cnt", "counter"))
			w.record(3, Activity{Edits: []Edit{{Path: "a.go", Old: "cnt", New: "counter", Everywhere: true}}})
			w.wantWriters("a.go", "23.3")
		},
		"through a link": func(w *world) {
			if err := os.Symlink("a.go", filepath.Join(w.dir, "link")); err != nil {
				w.Skip(err)
			}
			w.write(1, "link", settings+coupon)
			w.wantWriters("a.go", "...1111")
		},
		"a shallow clone of the checkout": func(w *world) {
			w.edit(1, "", coupon)
			w.run(1, "git commit -m Add", w.commit("Add"))
			w.clone("--depth=1")
			w.wantWriters("a.go", "1111...")
			if m := w.blame("a.go").Matches[1]; len(m.CommittedBy) > 0 || m.Reason != shallowClone {
				w.Errorf("older lines: %+v", m)
			}
		},
		"a quiet commit in a checkout that is gone": func(w *world) {
			w.folder = "/gone/shop"
			w.edit(1, "", coupon)
			w.commit("Add")
			w.run(1, "sh -c 'git commit -qam Add'", "")
			w.wantWriters("a.go", "1111...")
			w.wantCommitter("HEAD", "1", Proven)
		},
		"the same folder when it pushed elsewhere": func(w *world) {
			w.git("remote", "add", "origin", "https://example.com/a/shop")
			w.edit(1, "", coupon)
			w.run(1, "git push", "To https://example.com/b/mall\n")
			w.wantWriters("a.go", ".......", elsewhere)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.save("a.go", settings)
			w.commit("Settings")
			story(w)
		})
	}
}
