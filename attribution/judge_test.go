package attribution

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	coupon  = "// ApplyCoupon takes percent off.\nfunc ApplyCoupon(cents, percent int) int {\n\treturn cents - cents*percent/100\n}\n"
	voucher = "// ApplyVoucher subtracts an amount.\nfunc ApplyVoucher(cents, voucher int) int {\n\treturn max(cents-voucher, 0)\n}\n"
)

func TestWrittenBy(t *testing.T) {
	for name, story := range map[string]func(*world){
		"a commit that only adds lines, by a person": func(w *world) {
			w.write(1, "a.go", coupon)
			w.wantWriters("a.go", "1111")
			w.save("a.go", coupon+"\n"+voucher)
			w.commit("Add both")
			w.wantWriters("a.go", "1111.....")
			if m := w.wantCommitter("HEAD", "", Proven); names(m.WrittenBy) != "1" || m.WrittenBy[0].Citations[0].Call != 1 {
				w.Errorf("written by %+v", m.WrittenBy)
			}
		},
		"a bot commits while a session has the file in hand": func(w *world) {
			w.write(1, "a.go", coupon)
			w.commit("Add")
			w.save("a.go", coupon+voucher)
			w.commit("Bot")
			w.edit(1, voucher, voucher+"const maximumVoucher = 5000\n")
			w.wantWriters("a.go", "1111....1", notChanged)
			w.wantCommitter("HEAD", "", None)
		},
		"a whole file that carries a person's uncommitted lines": func(w *world) {
			w.save("a.go", voucher)
			w.write(1, "a.go", voucher+coupon)
			w.write(2, "a.go", voucher+coupon+"const maximumVoucher = 5000\n")
			w.commit("Add")
			w.wantWriters("a.go", "....111.2")
		},
		"written after the commit": func(w *world) {
			w.save("a.go", coupon)
			w.commit("Add")
			w.now += 10
			w.run(1, "cat > a.go <<'EOF'\n"+coupon+"EOF", "")
			w.wantWriters("a.go", "....", tooLate)
		},
		"a failed edit that a person then makes": func(w *world) {
			w.record(1, Activity{Edits: []Edit{{Path: "a.go", New: coupon}}, Failed: true})
			w.save("a.go", coupon)
			w.wantWriters("a.go", "....", editFailed)
		},
		"a discarded edit that shares a line with a person's": func(w *world) {
			w.write(1, "a.go", coupon+voucher)
			w.save("a.go", "func ApplyCoupon(cents, percent int) int {\n\tpanic(\"later\")\n}\n")
			w.commit("Mine")
			w.wantWriters("a.go", "...", tooCommon)
		},
		"common lines that a person repeats": func(w *world) {
			check := "\tif err != nil {\n\t\treturn fmt.Errorf(\"loading the basket: %w\", err)\n\t}\n"
			w.write(1, "a.go", "\tbasket, err := loadBasket(customer)\n"+check)
			w.commit("Add")
			w.save("a.go", w.read("a.go")+"\tprices, err := loadPrices()\n"+check)
			w.commit("More")
			w.wantWriters("a.go", "1111....")
		},
		"reformatted and renamed": func(w *world) {
			w.write(1, "a.ts", "const label = 'Checkout now';\nconst total = sumPrices(basket.items, taxRate);\nexport default label\n")
			w.commit("Add")
			w.git("mv", "a.ts", "b.ts")
			w.commit("Rename")
			w.save("b.ts", "const label = \"Checkout now\"\r\nconst total = sumPrices(\r\n  basket.items,\r\n  taxRate,\r\n)\r\nexport default label\r\n")
			w.commit("Format")
			w.wantWriters("b.ts", "111111")
		},
		"moved up from its folder": func(w *world) {
			w.write(1, "pkg/a.go", coupon)
			w.commit("Add")
			w.git("mv", "pkg/a.go", "a.go")
			w.commit("Move")
			w.wantWriters("a.go", "1111")
		},
		"renamed before its first commit": func(w *world) {
			w.write(1, "a.go", coupon)
			w.write(2, "old/c.go", voucher)
			w.run(3, "mv old new", "")
			w.must(os.Rename(filepath.Join(w.dir, "a.go"), filepath.Join(w.dir, "b.go")))
			w.must(os.Rename(filepath.Join(w.dir, "old"), filepath.Join(w.dir, "new")))
			w.commit("Add")
			w.wantWriters("b.go", "1111")
			w.wantWriters("new/c.go", "2222")
		},
		"an edit is committed only once": func(w *world) {
			w.write(1, "a.go", coupon+voucher+"var limit = maximumDiscount(customer)\n")
			w.commit("Add")
			w.save("a.go", coupon+voucher)
			w.commit("Drop the limit")
			w.save("a.go", "var limit = maximumDiscount(customer)\n"+coupon+voucher)
			w.commit("A limit of my own")
			w.wantWriters("a.go", ".11111111")
		},
		"a person's copy, wrapped anew": func(w *world) {
			w.write(1, "a.go", "connect(sourceAddress, targetAddress)\n")
			w.commit("Add")
			w.save("a.go", w.read("a.go")+"connect(\n\tsourceAddress,\n\ttargetAddress,\n)\n")
			w.commit("Copy")
			w.wantWriters("a.go", "1....")
		},
		"put aside and brought back": func(w *world) {
			w.write(1, "a.go", coupon)
			w.edit(1, coupon, "")
			w.save("a.go", coupon)
			w.wantWriters("a.go", "....")
			w.run(1, "git commit -m Add", w.commit("Add"))
			w.wantWriters("a.go", "1111")
		},
		"a short line, appended": func(w *world) {
			w.now += 10
			w.run(1, "echo '- Add VAT' >> README.md", "")
			w.save("README.md", w.read("README.md")+"- Add VAT\n- Fix tax\n")
			w.wantWriters("README.md", ".1.")
		},
		"part of a line": func(w *world) {
			w.save("a.go", "if quantity > limit {\n\treject(order)\n}\n")
			w.commit("Add")
			w.edit(1, ">", ">=")
			w.edit(2, "reject(order)", "refuse(order, quantity)")
			w.wantWriters("a.go", "12.")
			w.save("a.go", strings.Replace(w.read("a.go"), "quantity)", "quantity) // by hand", 1))
			w.wantWriters("a.go", "1..")
		},
		"two sessions with the same text": func(w *world) {
			w.edit(1, "", coupon)
			w.save("a.go", "")
			w.edit(2, "", coupon)
			w.wantWriters("a.go", "???.")
			w.copies[2] = true
			w.wantWriters("a.go", "1111")
			w.dead[1] = true
			w.wantWriters("a.go", "....", inherited)
		},
		"a similar path in another repository": func(w *world) {
			w.folder = "/home/dev/other"
			w.write(1, "a.go", coupon)
			w.run(1, "git log --oneline", "1234567 Start\n")
			w.commit("Add")
			w.wantWriters("a.go", "....", elsewhere)
		},
		"a checkout that has moved": func(w *world) {
			w.folder = `C:\Users\dev\shop`
			w.write(1, "a.go", coupon)
			w.run(2, "git log --oneline", w.git("log", "--oneline", "--decorate"))
			w.commit("Add")
			w.wantWriters("a.go", "1111")
		},
		"the same folder when it held another repository": func(w *world) {
			w.git("remote", "add", "origin", "https://example.com/a/shop")
			w.publish(func(writer *Writer) {
				writer.AddCheckout(Checkout{Citation: Citation{Session: 1}, Folder: w.folder, Remote: "https://example.com/b/mall"})
				writer.AddCheckout(Checkout{Citation: Citation{Session: 2}, Folder: "/clone", Remote: "https://example.com/a/shop"})
			})
			w.write(1, "a.go", coupon)
			w.folder = "/clone"
			w.write(2, "b.go", voucher)
			w.wantWriters("a.go", "....", elsewhere)
			w.wantWriters("b.go", "2222")
		},
		"a file of the same name in a folder": func(w *world) {
			w.write(1, "docs/a.go", coupon)
			w.record(1, Activity{Folder: w.folder + "/docs", Commands: []Command{{Script: "git log"}}, Output: w.git("log")})
			w.save("a.go", coupon)
			w.wantWriters("a.go", "....")
			w.wantWriters("docs/a.go", "1111")
			w.git("add", "a.go")
			w.git("commit", "-m", "A copy")
			w.wantWriters("a.go", "....")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			story(newWorld(t))
		})
	}
}

func TestEditWithoutAResultIsPossible(t *testing.T) {
	w := newWorld(t)
	w.save("a.go", settings)
	w.commit("Settings")
	w.now += 10
	w.record(1, Activity{NoResult: true, Edits: []Edit{{Path: "a.go", New: coupon}}})
	w.wantWriters("a.go", "...")
	w.save("a.go", coupon+settings)
	w.commit("Add")
	w.record(1, Activity{NoResult: true, Commands: []Command{{Script: "git commit -m Add"}}})
	w.wantWriters("a.go", "1111...")
	if m := w.blame("a.go").Matches[0]; m.Outcome != Possible || !strings.Contains(m.Reason, "did not record") {
		t.Errorf("%s: %s", m.Outcome, m.Reason)
	}
	w.wantCommitter("HEAD", "", Possible)
	w.pending = 1
	w.wantWriters("a.go", ".......", unconfirmed)
}

func TestShellWrites(t *testing.T) {
	const text = "Delivery is free from sixty euros."
	w := newWorld(t)
	w.save("docs/a.md", text+"\n")
	for script, credited := range map[string]bool{
		"cat > docs/a.md <<'EOF'\n§\nEOF":                       true,
		"cd docs && cat <<EOF >>a.md\n$HOST\n§\nEOF\nls":        true,
		"F=docs/a.md; echo '§' | tee -a \"$F\" >/dev/null":      true,
		`printf '%s\n' "" "§" > ./docs/../docs/a.md`:            true,
		`{ date; echo -e "\n§"; } >> docs/a.md`:                 true,
		"(cd /tmp); mkdir -p docs && echo § >docs/a.md; false!": true,
		"make && echo § >docs/a.md; ls":                         false,
		"grep -q x docs/a.md || echo § >>docs/a.md":             false,
		"if false; then echo § >docs/a.md; fi":                  false,
		"echo § | sed s/a/b/ >docs/a.md":                        false,
		"echo § 2>docs/a.md":                                    false,
		`bash -c "echo § >$PWD/docs/a.md"`:                      true,
		"echo '§ > docs/a.md'":                                  false,
		"cd $X; echo § >docs/a.md":                              false,
		"echo § >../docs/a.md":                                  false,
		"echo § >docs/a.md!":                                    false,
	} {
		script, failed := strings.CutSuffix(strings.Replace(script, "§", text, 1), "!")
		w.record(1, Activity{Commands: []Command{{Script: script}}, Failed: failed, Exited: failed})
		if m := w.blame("docs/a.md").Matches[0]; len(m.WrittenBy) > 0 != credited {
			t.Errorf("%s: %s", script, m.Reason)
		}
		w.dead[w.calls] = true
	}
}

func TestGitRunsNoConfiguredProgram(t *testing.T) {
	w := newWorld(t)
	w.save(".gitattributes", "*.go filter=mark diff=mark\n")
	w.write(1, "-a.go", coupon)
	w.commit("Add")
	w.write(1, "-a.go", coupon+voucher)
	mark := filepath.ToSlash(filepath.Join(t.TempDir(), "ran"))
	for _, setting := range []string{"filter.mark.clean", "diff.mark.textconv", "diff.mark.command", "core.fsmonitor"} {
		w.git("config", setting, "touch "+mark+"; cat")
	}
	w.git("config", "filter.mark.required", "true")
	w.git("config", "blame.ignoreRevsFile", "missing")
	if len(w.blame("-a.go").Matches[0].WrittenBy) != 1 {
		t.Error("no writer")
	}
	w.wantCommitter("HEAD", "", Proven)
	if _, err := os.Stat(mark); err == nil {
		t.Error("a configured program ran")
	}
}

func TestLinksLeadNowhereOutside(t *testing.T) {
	w, outside := newWorld(t), filepath.Join(t.TempDir(), "private")
	w.must(os.WriteFile(outside, []byte(coupon), 0o600))
	if err := os.Symlink(outside, filepath.Join(w.dir, "link")); err != nil {
		t.Skip(err)
	}
	if a := w.blame("link"); len(a.Matches) > 0 || a.Reason == "" {
		t.Errorf("%+v", a)
	}
}
