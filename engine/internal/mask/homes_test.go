package mask

import "testing"

func TestHomesAreNotNamed(t *testing.T) {
	for _, c := range []struct{ home, text, want string }{
		{"/home/marlow", "cd /home/marlow/shop; ls /home/marlow /home/marlow.", "cd ~/shop; ls ~ ~."},
		{"/home/marlow", `{"a":"x\n\/home\/marlow\/y","b":"file:///home/marlow/z"}`, `{"a":"x\n~\/y","b":"file://~/z"}`},
		{"/home/marlow", "drwx marlow staff, marlow@host, marlowe", "drwx [user] staff, [user]@host, marlowe"},
		{"/home/max", "~/.claude/projects/-home-max-shop has max(a, b), x=max(c, d)", "~/.claude/projects/~-shop has max(a, b), x=max(c, d)"},
		{"/home/max", "PATH=/home/max/bin:/home/max/go -I/home/max/x /var/home/max", "PATH=~/bin:~/go -I~/x /var~"},
		{"/home/jo42", "ask jo42 first", "ask [user] first"},
		{"/srv/people/jo", "/srv/people/jo/x /srv/people/joe", "~/x /srv/people/joe"},
		{"/srv/people/dev.seven", "-rw-r--r-- 1 dev.seven /srv/people/dev.seven/a.go", "-rw-r--r-- 1 [user] ~/a.go"},
		{"/srv/people/dev.seven", "projects/-srv-people-dev-seven-shop", "projects/-srv-people-[user]-shop"},
		{`C:\Users\Jo Ann`, `C:\Users\Jo Ann\x "C:\\Users\\Jo Ann\\y" c:/Users/Jo Ann/z /mnt/c/Users/Jo Ann/w`, `~\x "~\\y" ~/z ~/w`},
		{`C:\Users\will`, "/c/Users/will/a will@host", "~/a [user]@host"},
		{`C:\Users\will`, "it will work, willingly", "it will work, willingly"},
		{`C:\Users\will`, "ok\ndrwxr-xr-x 2 will will 64 a", "ok\ndrwxr-xr-x 2 [user] [user] 64 a"},
		{`C:\Users\will`, `{"login":"will"} 'will'`, `{"login":"[user]"} '[user]'`},
		{`C:\Users\will`, "$ whoami\nwill\n", "$ whoami\n[user]\n"},
		{"/root", "/root/x is the root of src/root/y", "~/x is the root of src/root/y"},
		{"/root", "src/home/page.tsx https://example.test/home/about", "src/home/page.tsx https://example.test/home/about"},
		{"", `/Users/other/x D:\Users\else\y`, `~/x ~\y`},
	} {
		if got := (Homes{}).With(c.home).Hide(c.text); got != c.want {
			t.Errorf("with the home %s, %s\ngives %s\n  not %s", c.home, c.text, got, c.want)
		}
	}
}

func TestTheHomeAroundAFolder(t *testing.T) {
	for folder, want := range map[string]string{
		`C:\Users\will\src\shop`:          "C:/Users/will",
		"/mnt/c/Users/will":               "/mnt/c/Users/will",
		"/var/home/jo/shop":               "/var/home/jo",
		"/work/site/app/pages/home/index": "",
		"/home":                           "",
	} {
		if got := HomeAround(folder); got != want {
			t.Errorf("%s is in %q, not %q", folder, got, want)
		}
	}
}
