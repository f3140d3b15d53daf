package team

import "testing"

func TestTheHomeFoldersNameIsLeftOut(t *testing.T) {
	for _, c := range [][3]string{
		{"/home/marlow", "cd /home/marlow/shop; ls /home/marlow /home/marlow.", "cd ~/shop; ls ~ ~."},
		{"/home/marlow", `{"a":"x\n\/home\/marlow\/y","b":"file:///home/marlow/z"}`, `{"a":"x\n~\/y","b":"file://~/z"}`},
		{"/home/marlow", "drwx marlow staff, marlow@host, marlowe", "drwx [user] staff, [user]@host, marlowe"},
		{"/home/max", "~/.claude/projects/-home-max-shop has max(a, b)", "~/.claude/projects/~-shop has max(a, b)"},
		{"/home/max", "PATH=/home/max/bin:/home/max/go -I/home/max/x /var/home/max", "PATH=~/bin:~/go -I~/x /var~"},
		{"/srv/people/jo", "/srv/people/jo/x /srv/people/joe", "~/x /srv/people/joe"},
		{`C:\Users\Jo Ann`, `C:\Users\Jo Ann\x "C:\\Users\\Jo Ann\\y" c:/Users/Jo Ann/z /mnt/c/Users/Jo Ann/w`, `~\x "~\\y" ~/z ~/w`},
		{"/root", "/root/x is the root of src/root/y", "~/x is the root of src/root/y"},
		{"/root", `/Users/other/x D:\Users\else\y`, `~/x ~\y`},
		{"/root", "src/home/page.tsx https://example.test/home/about", "src/home/page.tsx https://example.test/home/about"},
		{"", "nothing", "nothing"},
	} {
		if got := newHomeHider(c[0]).hide(c[1]); got != c[2] {
			t.Errorf("with the home %s, %s\ngives %s\n  not %s", c[0], c[1], got, c[2])
		}
	}
}
