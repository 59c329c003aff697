"""Families of credentials, and of text that resembles them. `§` stands for a value that is made up at run time."""

import random
import string

import pytest

from memd.core.text.redaction import MARK, redact


def invented(length, alphabet=string.ascii_letters + string.digits, seed=0):
    return "".join(random.Random(seed).choices(alphabet, k=length))


PASSWORDS = {
    "arguments without a name": [
        'pool.getConnection(address, "ada", "§")',
        "new PDO($dsn, 'ada', '§')",
        "mc alias set nas https://nas:9000 ada §",
        "pg_connect('db', 'ada', '§', 'shop')",
    ],
    "short words, and a name that comes last": [
        "the router pw was §",
        "username ada and pass § should work",
        "login ada pw § on the wiki",
        "§ is the admin password.",
        "type '§' (my laptop password)",
    ],
    "network devices": [
        "rocommunity § 10.0.0.0/8",
        'WiFi.softAP("Shed", "§");',
        "wlan.connect(ssid, '§')",
        'AT+CWJAP_DEF="Shed","§"',
    ],
    "commands": [
        "mongosh --host db -u ada -p §",
        "sqlcmd -S db -U sa -P '§'",
        "ldapsearch -x -D cn=admin -w § -b dc=test",
        "zip -r -P § out.zip src",
        "7z a -p§ out.7z",
        "openssl pkcs12 -export -passout pass:§",
        "keytool -list -storepass §",
        "security create-keychain -p § build",
        "steamcmd +login ada § +quit",
        "smbclient //box/share -U ada%§",
        "echo 'ada:§' | sudo chpasswd",
        "echo § | sudo -S make install",
        "htpasswd -Bbc users ada §",
        "net user ada § /add",
        r"net use X: \\nas\share /user:ada § /persistent:no",
        r"net use \\nas\share § /user:ada",
        "ConvertTo-SecureString '§' -AsPlainText",
        "rabbitmqctl add_user ada §",
        "sqlplus ada/§@orcl",
        "http -a ada:§ example.com",
        "ssh-keygen -t ed25519 -N '§'",
    ],
    "connections": [
        "ada:§@tcp(db:3306)/shop",
        "jdbc:oracle:thin:ada/§@db",
        "*:*:shop:ada:§",
        "proxy is ada:§@10.0.0.1",
    ],
    "configuration": [
        "requirepass §",
        "ARG ADMIN_PW=§",
        "wpa_psk: §",
        "smtp_password: |\n    §\nport: 25",
        '<add key="DbPassword" value="§" />',
        "<key>Password</key>\n<string>§</string>",
        '{"name": "DB_PASSWORD", "value": "§"}',
        'variable "db_password" {\n  default = "§"\n}',
        "machine example.com login ada password §",
        "user,password,role\nada,§,admin",
        "| User | Password |\n|---|---|\n| ada | § |",
        "| password | § |",
    ],
    "code": [
        "define('DB_PASSWORD', '§');",
        "const pw = process.env.DB_PASSWORD || '§';",
        '#define WIFI_PASSWORD "§"',
        'let password: &str = "§";',
        'requests.get(url, auth=("ada", "§"))',
        'smtp.login("ada@example.com", "§")',
        "cy.get('#password').type('§')",
        'password = SecretStr("§")',
        "'password' => Crypt::hash('§')",
    ],
    "prose": [
        "Das Passwort für den Server lautet §.",
        "le mot de passe est « § »",
        "la contraseña del servidor es §",
        "a senha é §",
        "Пароль от базы: §",
        "数据库密码是§，别外传",
        "パスワードは§です",
        "비밀번호는 § 입니다",
        "the password I set on the router yesterday is §",
        "login: ada / §",
        "temporary password is generated for ada@db: §",
    ],
}
TOKENS = [
    'jwt.encode({"sub": 1, "admin": True}, "§")',
    "createHmac('sha256', '§')",
    "AES.new(b'§', mode)",
    "aws configure set aws_secret_access_key §",
    "gh secret set DEPLOY --body §",
    "vault login §",
    "curl -b 'sid=§' example.com",
    "PrivateKey = §",
    "OPENAI_API_KEY_BILLING=§",
    "Ocp-Apim-Subscription-Key: §",
    "headers.set('X-Auth-Token', '§')",
    "otpauth://totp/shop?secret=§&issuer=shop",
    "https://fn.example.com/api/run?code=§",
    "https://chat.example.com/hooks/§",
    "Your new token:\n\n```\n§\n```",
    "§ is the key for staging",
    "Der Schlüssel ist §",
    "try again with §",
    "§",
    '{"kty": "EC", "d": "§"}',
    "Private-Lines: 1\n§\nPrivate-MAC: 00",
]
HARMLESS = [
    "$passwd = $_GET['p']; $DB_PASSWORD = $App::Config->{db};",
    "accessToken: options2?.accessToken",
    "const token = cached12 ?? fetchOne()",
    'run("-e", "SIGNING_KEY_B64="+signKeyB64, image)',
    "--accent-token: #1a2b3c;",
    "#define KIND_SHARED_SECRET 0x00000021UL",
    'password = password.decode("latin1")',
    '{"password": "string"}',
    "struct NSS_PKCS12KeyBag *secret;",
    'publicKeyToken="0a1b2c3d4e5f6a7b"',
    "Key: draftData:0a1b2c3d-1111-4222-8333-4e5f6a7b8c9d",
    "input2024 is the password field, and pbkdf2 is the password hash",
    "the password is readFromKeychainOrEnv",
    'connect("db", "ada", "orders") and jwt.sign(claims, key, "HS256")',
    "request req_§ failed; the token was refused",
    "nextPageToken=§",
    '{"id": "§"}',
    "public key: §",
    "Idempotency-Key: §",
    '"integrity": "sha512-§=="',
    "https://docs.example.com/d/§/edit",
    "the trace id is §",
    "fixed the token refresh in 3f9a2c71d, see auth/Login2Fa.tsx:120",
    '"jsonwebtoken": "~9.0.2", "basic-auth": "2.0.1-rc.3"',
    "password: SecretStr",
    "secret: K8sSecretV1Source",
    "SAVED_PWD=/Backups/Shop2/db",
    "ls /etc/mysql && find /srv/mysql -name x -prune",
    "restored from key: deps-cache-linux-§",
    "password: incorrect",
    "DB_PASSWORD=ERASED postgres://ada:ERASED@db",
    "password = newPassword2",
    'FORGOT_PASSWORD = "/auth/forgot"',
    'PASSWORD_ROUTE = CHANGE_PASSWORD = "change_password"',
    '{"password": "Contraseña"}',
    "secretName: shop2-tls",
    "PASSWORD_MIN_LENGTH=12 TOKEN_TTL=3600s NUM_TOKEN=250000",
    "password = var.db_password",
    "docker run -p 8080:80 -w /app2 node && mkdir -p Build2024/out",
    "Das Passwort ist abgelaufen, le mot de passe est trop court",
    "the password is hashed with Argon2, and the key is Ed25519",
    "seed the database with some rows and then run the tests for each table that was changed",
    "auth: passport@4, secret: vault-client@1.2.3, token: actions/create-token@v2",
    "the password is Base-64 encoded, and the secret is Sha-256",
    "az login --use-device-code && git checkout login feature-oauth2-refresh-v2",
    "the API key's id is 0a1b2c3d-1111-4222-8333-4e5f6a7b8c9d",
    'WiFi.begin(ssid, password); psk="${WIFI_KEY}"',
    "Das Passwort ist 12-stellig, senha: **obrigatória**, pw = 1200.5, Kennwort: SHA256",
    "Host=db;Password=$DbPass;Port=1 and curl -u 'ada:$PASS' example.com",
    "define('CACHE_KEY', 'the name of the site, with the language and the page after it');",
    "'password' => 'nullable|min:12'",
    "the password form hangs on Fedora-41, and the password ticket is Shop-1234",
    '# last pass: sort each open file\nbypass = "skip this very step"',
    "git switch -c fix/login 0a1b2c3d4e5f6a7b8c9d0a1b2c3d4e5f6a7b8c9d",
    "pw = x2-x1, la clave es row_id2, das Kennwort ist *nie* leer",
    "give keytool -storepass and -keypass, or altool -p @env:APP_PW",
    "a=one(); Password=readIt(); jwt.sign(claims, 'your-own-key-123')",
    'wifi_button.connect(widget, "notify::label")',
    "the password bug came back in Issue#123 with React@18.2, see Ticket#4411",
    "postgres://ada:<db_password>@db1.x9k2.example.com/shop",
    "signed with ECDSA key 0A1B2C3D4E5F6A7B8C9D0A1B2C3D4E5F6A7B8C9D",
    'the key violates "FK_0a1b2c3d4e5f6a7b8c9d0a1b2c3"',
    "Login { password: &self.typed, pwd: *const u8 } and the password is **not** kept",
    f"token = '0x{'0a1b2c3d4e' * 4}', and the password goes to Base64url",
    "git@github.com:ada/shop2.git and npm:left-pad2@1.0.0",
    "re_compile_all_patterns_v2 secret_manager_client2 key-value-store-2024",
]


@pytest.mark.parametrize("family", PASSWORDS)
@pytest.mark.parametrize("secret", ["Fake" + "2024!", "n0t" + "R3al" + "9xQ2", "Fakes" + "_1999"])
def test_a_password_goes_and_its_setting_stays(family, secret):
    assert [s for s in PASSWORDS[family] if redact(s.replace("§", secret)) != s.replace("§", MARK)] == []


@pytest.mark.parametrize("secret", ["qZx" + "TkvBWmfJr", "pXw!" + "KdzR&tGq", "Fake_" + "otter58"])
def test_a_password_of_letters_alone_or_of_joined_words_goes(secret):
    settings = ["Kennwort: §", "$db_pass = '§';", "imap.login('ada', '§')"]
    assert [s for s in settings if redact(s.replace("§", secret)) != s.replace("§", MARK)] == []


@pytest.mark.parametrize("secret", ["Fake" + "@123", "fake" + "@2024", "Fake" + "@12"])
def test_a_word_with_an_at_sign_and_digits_is_no_package(secret):
    settings = ["DB_PASSWORD=§", '{"password": "§"}', "mysql -u ada -p§", "the password is §", "密码是§"]
    assert [s for s in settings if redact(s.replace("§", secret)) != s.replace("§", MARK)] == []


@pytest.mark.parametrize(
    ("setting", "secret"),
    [
        ("tracker login --relogin §", invented(40, "0123456789abcdef")),
        ("nuget setApiKey §", invented(46, string.ascii_lowercase + string.digits)),
        ("https://example.com/forecast?appid=§&q=1", invented(32, "0123456789abcdef")),
        ('{"user": "ada", "key": "§"}', invented(32, "0123456789abcdef")),
        (f"new Client('AC{'0a' * 16}', '§')", invented(32, "0123456789abcdef")),
        ("the API key is §", "0a1b2c3d-1111-4222-8333-4e5f6a7b8c9d"),
        ("tracker login § && make", invented(40, "0123456789abcdef")),
        ("curl -s -u 'ada:§' example.com", "Fak3 abcd EFGH 1234"),
        ("xcrun altool -u ada@example.com -p §", "fake-abcd-efgh-ijkl"),
        ("jarsigner -keypass § app.jar", "Fake1234Store"),
        ("Host=db; Password=§;Port=1", "fakewords!"),
        ("jwt.encode(claims, '§')", "fake-words-2024"),
        ("define( 'NONCE_SALT',   '§' );", invented(64, string.ascii_letters + "[]()|;:,^~ ")),
        ("das Kennwort vom Router war wohl § oder so", "Faker#2024"),
        ("lösenordet blev §.", "Faker24!"),
        ("密码§，试试", "Fk@123456"),
        ("account.set_password('§')", "Fak3ish_abc"),
        ('my passphrase is "§"', "fake words only here"),
        ("{ user: 'ada', pass: '§' }", "fakewordsonly"),
        ("https://mainnet.infura.io/v3/§", invented(32, "0123456789abcdef")),
        ("config/master.key: §", invented(32, "0123456789abcdef")),
        ("influx query -t § 'buckets()'", invented(86) + "=="),
        ("mdp : §", "Faux12-motdepasse"),
        ("пароль §, логин ada", "Fake2024word"),
        ("auth=('ada', '§')", "fake-words-here-12"),
        ('<string name="maps_api_key" formatted="false">§</string>', invented(32, "0123456789abcdef")),
        ('jwtKey := []byte("§")', invented(24)),
        ("API_HASH: §", invented(32, "0123456789abcdef")),
        ("<password>§</password>", "@Fake2024"),
        ("login:<db_password>§</db_password>", "@Fake2024"),
        ('psk="§"', "fake words only"),
        ("MAIL_PASSWORD='§'", "fake abcd efgh ijkl"),
    ],
)
def test_what_looks_like_a_hash_an_id_or_words_goes_where_only_a_secret_stands(setting, secret):
    assert redact(setting.replace("§", secret)) == setting.replace("§", MARK)


@pytest.mark.parametrize(
    "secret", ["fake" + "_2024", "2024" + "fake", "1999" + "0101", "f4ke" + "-db-pw", "#Fake" + "99"]
)
def test_a_weak_password_goes_where_it_is_stated_outright(secret):
    settings = ["the password is §", "Das Kennwort ist §.", "密码：§", "senha: §"]
    assert [s for s in settings if redact(s.replace("§", secret)) != s.replace("§", MARK)] == []


@pytest.mark.parametrize("seed", range(3))
def test_a_random_token_goes_and_its_setting_stays(seed):
    assert [s for s in TOKENS if redact(s.replace("§", invented(36, seed=seed))) != s.replace("§", MARK)] == []


@pytest.mark.parametrize("prefix", ["sbp_", "dp.pt.", "tskey-auth-", "nvapi-", "re_", "figd_", "123456789:AA"])
def test_a_vendors_token_needs_no_setting(prefix):
    assert redact(f'["{prefix}{invented(40)}"]') == f'["{MARK}"]'


def test_a_seed_phrase_goes_whole():
    words = " ".join(f"fake{letter}" for letter in "abcdefghijkl")
    assert redact(f"My seed phrase: {words}. Keep it.") == f"My seed phrase: {MARK}. Keep it."


def test_harmless_text_is_kept():
    texts = [text.replace("§", invented(36)) for text in HARMLESS]
    assert [text for text in texts if redact(text) != text] == []


def test_a_long_list_of_ids_after_a_clue_does_not_cost_the_whole_text():
    text = "token " + " ".join(invented(24, seed=seed) for seed in range(200)) + " the end"
    assert redact(text).endswith(" the end")
