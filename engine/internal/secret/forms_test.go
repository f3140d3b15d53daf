package secret

import "strings"

// noise is the random part of the tests' credentials, which are put together
// at run time so that scanners find none in this file.
var noise = strings.Repeat("Zq8Lm3Xv9T"+"b2Kd7Wn4Rc", 8)

// A leak is a form in which "§" stands for the value.
type leak struct{ form, value string }

func (l leak) text() string { return strings.Replace(l.form, "§", l.value, 1) }

// anyValue holds forms that take a password or a token.
var anyValue = []string{
	"DB_PASSWORD_PROD=§", "x\nexport DB_PASS=§\nls", "define('DB_PASSWORD', '§');", "- name: DB_PASSWORD\n  value: \"§\"", "password: |\n  §",
	"<password>§</password>", "machine h.test login me password §", "curl --user me:§ https://h.test", "curl -su me:§ https://h.test",
	"docker login -u me -p § r.test", "CREATE USER app WITH PASSWORD '§';", "Server=db;Uid=sa;Pwd=§;Encrypt=yes", "me:§@tcp(db:3306)/app",
	"**Password:** §", "postgres://app:§@db:5432/shop", "mysqldump -u root -p§ shop", "mysql -u root -p'§' shop", `{"password": "§", "user": "me"}`,
	`["--password","§"]`, "пароль: §", "ПАРОЛЬ=§", "数据库密码：§", "密码是§，请保存", "Das Passwort lautet §.", "The password for the staging db is §.",
	"use § as the password", "jdbc:postgresql://db/app?user=a&password=§&ssl=true", "kubectl create secret generic s --from-literal=password=§",
	`<add key="Password" value="§" />`, "<key>Password</key>\n<string>§</string>", `{"name":"DB_PASSWORD","value":"§"}`, "${DB_PASSWORD:-§}",
	"variable \"db_password\" {\n  type = string\n  default = \"§\"\n}", `ds.setPassword("§");`, `requests.get(u, auth=("me", "§"))`,
	`var password string = "§"`, `password := []byte("§")`, `const pw = process.env.PW || "§"`, "#define WIFI_PASSWORD \"§\"", "requirepass §", "masterauth §",
	"echo '§' | docker login --password-stdin", "sshpass -p § ssh -p 2222 host", "redis-cli -h db -a § ping", "htpasswd -bc .htpasswd me §",
	"CREATE USER 'a'@'%' IDENTIFIED BY '§';", "db.test:5432:shop:app:§", "| Password | § |", "| user | password |\n|---|---|\n| ann | § |",
	"user,password,role\nann,§,admin", "login: admin / §", "spring.datasource.password=§", "sqlplus scott/§@db", `smtp.login("me", "§")`,
	"kind: Secret\nmetadata:\n  name: db\nstringData:\n  conn: §\n", "INSERT INTO users (name, password) VALUES ('ann', '§');",
	"[db]\npassword = §\n", "client_secret: \"§\"", "user admin pass §", "$password = '§';", "'password' => '§',", "Password:\n```\n§\n```",
	"   - name: DB_PASSWORD\n-    value: [REDACTED]\n+    value: §\n", " password: |\n-  [REDACTED]\n+  §\n",
	"ALTER ROLE app PASSWORD '§'", "Enter password: §", "az login --service-principal -u id -p § --tenant t", "PGPASSWORD=§ psql -h db",
}

// issuedValue holds forms that take a generated value.
var issuedValue = []string{
	"SECRET_KEY_BASE=§", "API_KEY_PROD=§", "MAPS_KEY=§", `API_KEY: str = "§"`, `const apiKey: string = "§";`, `SECRET_KEY = b"§"`,
	`os.getenv("API_KEY", "§")`, "ENV API_TOKEN §", "client-key-data: §", `{"auths":{"r.test":{"auth":"§"}}}`, "aws configure set aws_secret_access_key §",
	"AWS Secret Access Key [None]: §", "https://§@git.test/me/x.git", `curl -H "Cookie: theme=dark; id=§"`, "API key: `§`", `env["apiKey"] = '§'`,
	`-H "Authorization: Bearer §"`, "login --token § --verbose", "GET /a?access_token=§&b=1", "GET /a?key=§&b=1", "my token is §, thanks",
	"const apiKey =\n  '§';", `req.Header.Set("X-Api-Key", "§")`, `"tokens": ["§"]`, "//registry.test/:_authToken=§", "curl -u §: https://h.test",
	`{"kty":"EC","x":"abc","d":"§"}`, `jwt.sign(claims, '§')`, "https://hooks.slack" + ".com/services/§", `static final String TOKEN = "§";`,
	"Authorization: Token §", "gh secret set DEPLOY --body §", "AccountName=a;AccountKey=§;EndpointSuffix=b", "blob?sv=2024&sig=§", "Here is the API key for staging:\n\n§\n",
}

// shortValue holds forms that take a token of ten characters.
var shortValue = []string{
	"Cookie: theme=dark; id=§", "Set-Cookie: sid=§; HttpOnly", "curl -b 'session=§' https://h.test", "my token is §, thanks", "use the token § for staging",
	"The API key for staging is `§`.", "use § as the token", "the secret is §", "Der Token lautet §.", "vault login §",
}

func leaks() []leak {
	pem := func(edge string) string { return "-----" + edge + " RSA PRIVATE" + " KEY-----" }
	line := noise[:64]
	cases := []leak{
		{"id §.", "AK" + "IA" + strings.ToUpper(noise[:16])},
		{"id=§; x", "ey" + "J" + noise[:20] + "." + noise[:30] + "." + noise[:20]},
		{"got §.", "gh" + "s_12345_ey" + "J" + noise[:20] + "." + noise + noise + "." + noise[:20]},
		{pem("BEGIN") + "\n§\n" + pem("END"), line + "\n" + line + "\nab=="},
		{pem("BEGIN") + " § " + pem("END"), line + " " + line + " abcd"},
		{pem("BEGIN") + "\n2\t§\nand so on", line + "\n3\t" + line},
		{"…\n§\n" + pem("END"), line + "\n" + line + "\nab=="},
		{"$ sed -n 5,7p k\n§\n$ ls", line + "\n" + line + "\n" + line},
		{"x = §;", "MIIEvQ" + "IBADANBgkqhkiG9w0BAQEFAAS" + line},
		{`{"Authorization": "Basic §"}`, "dXNlcjpwYXNz"},
		{"postgres://app:§@db:5432/shop", "p@s/s#1"},
		{"token: §", "ZqLmXvTbKdWnRcHyFpGsJa"},
		{"Set-Cookie: sessionid=§; Path=/; Max-Age=3600", "abc123def4"},
		{"the token is §.", "9f3c7a1b2e"},
		{"DB_PASSWORD=§\n", "swordfish"},
		{"db:\n  password: §\n", "swordfish"},
		{"password: §", "correct horse battery staple"},
		{"DB_PASSWORD=§", "Xk3&" + noise[:12]},
		{"DB_PASSWORD=§", noise[:12] + "(Zq"},
		{"DB_PASSWORD='§'", "$" + noise[:12]},
		{`DB_PASSWORD="§"`, "two words 42"},
		{`password = "§"`, `a\"b4$cd`},
		{"DB_PASSWORD=§", "Grün3Wiese88"},
		{"password: §", "ЗелёныйЧайник77"},
		{"DB_PASSWORD=§", "青い自転車2031"},
		{"API_TOKEN=§\n", noise + noise + noise},
		{"API_TOKEN=\"§\"\n", noise + noise + noise},
	}
	for _, form := range shortValue {
		cases = append(cases, leak{form, noise[:10]}, leak{form, "k7x2m9qw4z"})
	}
	for _, form := range [...]string{"vault login §", "vault login -no-print -address https://v.test §\nls", "bao login token=§", "vault token revoke '§'"} {
		cases = append(cases, leak{form, "Walnut42x"}, leak{form, "s." + noise[:24]}, leak{form, "123e4567-e89b-12d3-a456-426614174000"})
	}
	for _, form := range anyValue {
		cases = append(cases, leak{form, "Walnut42!x"}, leak{form, noise[:32]})
	}
	for _, form := range issuedValue {
		cases = append(cases, leak{form, noise[:32]})
	}
	for _, is := range issuers {
		body := noise
		if !is.body('Z') {
			body = strings.Repeat("9f3c", 8)
		}
		for prefix := range strings.FieldsSeq(is.prefixes) {
			cases = append(cases, leak{"use\n§, then", prefix + body})
		}
	}
	return cases
}

var ordinary = []string{
	"token := next()", "password string", "max_tokens: 4096", `"input_tokens":123456789`, "token = tokens[i2]",
	"commit 9fceb02d0ae598e95dc970b74767f19372d61af8", "id=123e4567-e89b-12d3-a456-426614174000",
	"API_KEY=$API_KEY", "API_KEY=your-key-here-123", `password: "${DB_PASSWORD}"`, "password: string;", "password=password",
	"token: process.env.S3_TOKEN", "apiKey = config.apiKey2", `"key": "a1b2c3d4e5f6a7b8"`, "task-runner-with-a-long-name-2024",
	"sk-learn-compatible-estimators", "https://example.com:8080/a@b", "git@github.com:a/b.git", "Bearer authentication",
	"npm_config_registry_with_a_very_long_name", `"password": "Enter your password"`, "--token string", "PWD=/home/me",
	`{"a":"password=","b":"1234567"}`, "if token == other1234 {", "secret: Uint8Array", "docker run -u 1000:1000 image",
	"Unexpected token: Utf8Decoder", "render_pass: shadowmap2048", "existingSecret: postgres15-auth", "token = erc721Contract",
	"use_auth: oauth2proxy", "error: invalid password: ERR_AUTH_4012", "--- PASS: TestOAuth2Flow (0.01s)", "All checks pass: `gofmt`, `vet`",
	`"session_id": "123e4567-e89b-12d3-a456-426614174000"`, "cache key: linux-x64-f804a68745ce7318dacd9fc03814b81b", "go.mod pins `go-git/v6`",
	`TokenType = "urn:ietf:params:oauth:token-type:jwt"`, `password = os.environ["DB_PASSWORD"]`, `password = getpass("Password: ")`,
	"POSTGRES_PASSWORD_FILE=/run/secrets/db", `"password": "Contraseña"`, "password: ${{ secrets.DB_PASSWORD }}", "self.password = password2",
	"docker run -p 3306:3306 mysql -p 3307:3306", "mysql -u root -p shop", "DB_PASSWORD=\nDB_PORT=5432", "The password is stored in 1Password.",
	"-----BEGIN CERTIFICATE-----\n" + strings.Repeat(noise[:64]+"\n", 12) + "-----END CERTIFICATE-----", "PUBLIC_KEY=" + noise[:32],
	`showPassword: "visible"`, "the password is base64-encoded", `"generate-password": "^1.7.1"`, "密码错误：E10023", `pin = "PA10"`,
	"PASSWORD=`cat /tmp/pw1`", "pip/auth/token.py,sha256=" + noise[:43] + ",10\npip/a.py,sha256=" + noise[:43] + ",20",
	"Cookie: lang=en-US; theme=solarized2; tz=Europe/Berlin; consent=20240101", "Set-Cookie: session=deleted; Max-Age=31536000", "moved the token to 9f3c7a1b2e",
	"the token is Utf8Decoder", "the token is base64url", "the token is erc721Contract", "the secret is postgres15-auth", "run vault login first",
	"vault login -method=oidc role=dev2", "vault login -method userpass -path ldap2 username=ann", "vault login $VAULT_TOKEN", "vault token create -ttl=1h",
	"nextPageToken: " + noise[:32], "postgres://user:password@localhost/db", "password must be 8-64 characters", "password: z.string().min(8),",
}
