package mask

import "testing"

func TestHomesAreNotNamed(t *testing.T) {
	var homes Homes
	homes.Add("/srv/people/dev.seven")
	homes.Add("/root")
	homes.Add("")
	homes.Add("/home/jo42")
	homes.AddAround(`C:\Users\will\src\shop`)
	homes.AddAround("/work/site/app/pages/home/index")
	for text, want := range map[string]string{
		"cat /srv/people/dev.seven/a.go":      "cat ~/a.go",
		"-rw-r--r-- 1 dev.seven staff":        "-rw-r--r-- 1 user staff",
		"projects/-srv-people-dev-seven-shop": "projects/-srv-people-user-shop",
		`C:\Users\will\a C:\\Users\\will\\b`:  `~\a ~\\b`,
		"/c/Users/will/a will@host":           "/c/Users/user/a user@host",
		"it will work, willingly":             "it will work, willingly",
		"/root/a, the root of src/root":       "~/a, the root of src/root",
		"ok\ndrwxr-xr-x 2 will will 64 a":     "ok\ndrwxr-xr-x 2 user user 64 a",
		`{"login":"will"} 'will'`:             `{"login":"user"} 'user'`,
		"$ whoami\nwill\n":                    "$ whoami\nuser\n",
		"ask jo42 first":                      "ask user first",
		"pages/home/index":                    "pages/home/index",
	} {
		if got := homes.Hide(text); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}
