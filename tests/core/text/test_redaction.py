import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memd.core.text.redaction import MARK, redact


def noise(length, alphabet="aB3dE5gH7jK9mN1pQ"):
    """Fakes are assembled here, so that no secret scanner finds one in this file."""
    return (alphabet * length)[:length]


def key_line(edge, kind="RSA "):
    return f"-----{edge} {kind}PRIVATE" + " KEY-----"


PASSWORD = "hunter" + "2!x"
TOKENS = [
    "AK" + "IA" + noise(16).upper(),
    "gh" + "p_" + noise(36),
    "github" + "_pat_" + noise(22) + "_" + noise(59),
    "gl" + "pat-" + noise(20),
    "xo" + "xb-1234567890-1234567890-" + noise(24),
    "sk" + "-" + noise(48),
    "sk" + "-proj-" + noise(40) + "_" + noise(40),
    "sk" + "-ant-api03-" + noise(90) + "-AA",
    "AI" + "za" + noise(35),
    "ya" + "29." + noise(80),
    "sk" + "_live_" + noise(24),
    "wh" + "sec_" + noise(32),
    "np" + "m_" + noise(36),
    "py" + "pi-Ag" + noise(80),
    "h" + "f_" + noise(34),
    "S" + "G." + noise(22) + "." + noise(43),
    "ey" + "J" + noise(20) + ".ey" + "J" + noise(40) + "." + noise(43),
    "dop" + "_v1_" + noise(64, "0a1b2c"),
]
PASSWORD_SETTINGS = [
    "postgres://app:§@db.internal:5432/shop",
    "redis://:§@cache",
    "amqp://password_reset:§@queue",
    "imaps://ada%40example.com:§@mail",
    "curl -s -X POST \\\n  -u ada:§ https://example.com",
    "curl --user 'ada:§' https://example.com",
    "mysql -h db -u root -p§ shop",
    "mysqldump -p'§' shop",
    "sshpass -p § ssh box",
    "docker login -u ada -p § registry",
    "redis-cli -h cache -a § ping",
    "tool --password § --verbose",
    "tool --no-password --db-password=§",
    "export DB_PASSWORD=§\nexport DB_HOST=db",
    "PGPASSWORD=§ psql",
    "DB_PASS='§'",
    "PASSWORD=${DB_PASSWORD:-§}",
    '{"user": "ada", "password": "§", "port": 5432}',
    '"{\\"password\\": \\"§\\"}"',
    "db:\n  password: §\n  port: 5432",
    "connect(user='ada', password='§')",
    'password: str = "§"',
    'config["password"] = "§"',
    "'password' => '§',",
    "Server=db;Password=§;Database=shop",
    "/login?user=ada&password=§&next=home",
    "<password>§</password>",
    "CREATE USER ada WITH PASSWORD '§';",
    "CREATE USER ada IDENTIFIED BY '§';",
    'the password is "§"',
    "İİ 密码 password=§ ünchanged",
]
PROSE_SETTINGS = [
    "the password is §",
    "The password for the staging database is §. Don't share it.",
    "I changed my password to §, finally",
    "log in as ada with password § please",
    "**Password:** §",
    "the passphrase is `§`",
]
TOKEN_SETTINGS = [
    "Authorization: Bearer §",
    "curl -H 'authorization: token §' example.com",
    '{"Authorization": "Basic §"}',
    "Cookie: theme=dark; session=§; lang=en",
    "Set-Cookie: sid=§; Path=/v2/app; Max-Age=86400",
    "X-Api-Key: §",
    "aws_secret_access_key = §",
    'const apiKey = "§";',
    "client_secret: §",
    "MAILGUN_KEY=§",
    "SECRET_KEY_BASE=§",
    "//registry.example.com/:_authToken=§",
    "tool --token § run",
    "https://§@git.example.com/repo.git",
    "https://example.com/map?key=§&zoom=3",
    "https://hooks.slack" + ".com/services/§",
    "my API key is §.",
    "token = login(api_key='§')",
]
HARMLESS = [
    "commit fb59d703e6863ed803c98177b59197b5513332e9, session 610c380c-309d-41a5-a00a-c3b241d2c64f",
    "the cache key is fb59d703e6863ed803c98177b59197b5513332e9",
    "TOKEN=$TOKEN PASSWORD=${X} SECRET=$(cat secret.txt) API_KEY=<your-key> DB_PASS=%PASS%",
    "API_KEY=your-api-key-here",
    "password: ${{ secrets.DB_PASSWORD }}",
    'password = "{{ vault_password }}"',
    'api_key = os.environ["KEY"]',
    "token = get_token()",
    "password = base64.b16encode(raw)",
    "--password requires --user",
    "const apiKey = process.env.S3_API_KEY;",
    "password: str",
    "password: Optional[str] = None",
    "password=password",
    "login(password=raw, token=self.oauth2_token)",
    "password = form.password1",
    "if password == other2: pass",
    'input("Password: ") or print("done")',
    '{"password": "This field is required."}',
    "max_tokens=100 token_count=123456789 MAX_TOKEN=4096",
    "the token is expired and the password is wrong",
    "the password is base64-encoded, the password is 12 characters",
    "we moved the password to argon2id",
    "Forgot password: click the link",
    "pass the --password flag, or use --password-stdin",
    "password_file=/run/secrets/db PRIVATE_KEY=~/.ssh/id_ed25519 PWD=/home/ada/app2",
    "PASS: test_login_2fa",
    "auth-token: 2.14.1",
    "next-auth: ^4.24.5",
    "postgres://app:${DB_PASSWORD}@db/shop and postgres://user:password@host",
    "http://localhost:3000/@ada ssh://git@example.com:22/repo",
    "Authorization: Bearer $TOKEN; use Bearer authentication, or basic settings",
    "mysql -u root -p shop -P3306 && mkdir -p build",
    "curl example.com && docker run -u 1000:1000 app",
    "task-" + noise(30),
    "sk-learn-compatible-estimators-are-nice",
    "gh" + "p_" + "x" * 36,
    f"The file starts with {key_line('BEGIN')} and ends with {key_line('END')}.",
]


@pytest.mark.parametrize("token", TOKENS, ids=range(len(TOKENS)))
@pytest.mark.parametrize("setting", ["§", "Try §.", '["§",\r\n', "one\\n§\\n", "用§吧"])
def test_a_token_is_known_by_its_shape(token, setting):
    assert redact(setting.replace("§", token)) == setting.replace("§", MARK)


@pytest.mark.parametrize(
    ("settings_", "secret"),
    [
        (PASSWORD_SETTINGS, "swordfish"),
        (PASSWORD_SETTINGS, "blue7whale"),
        (PASSWORD_SETTINGS, "correct-horse-battery"),
        (["Cookie: session=§", 'const apiKey = "§";', "client_secret: §", "tool --token=§"], "s3cr3t_value"),
        (PASSWORD_SETTINGS + PROSE_SETTINGS, PASSWORD),
        (PASSWORD_SETTINGS + PROSE_SETTINGS, "Tr0ub4" + "dor&3"),
        (PASSWORD_SETTINGS + PROSE_SETTINGS, "p@ss" + "w0rd"),
        (TOKEN_SETTINGS, noise(32)),
        (TOKEN_SETTINGS, noise(32, "f09a1b2c")),
    ],
)
def test_a_secret_is_known_by_its_setting(settings_, secret):
    wrong = [s for s in settings_ if redact(s.replace("§", secret)) != s.replace("§", MARK)]
    assert wrong == []


@pytest.mark.parametrize("text", HARMLESS)
def test_harmless_text_is_kept(text):
    assert redact(text) == text


def test_a_quoted_password_goes_whole():
    assert redact('password = "correct horse; battery" # old') == f'password = "{MARK}" # old'


@pytest.mark.parametrize("kind", ["", "RSA ", "OPENSSH "])
@pytest.mark.parametrize("finished", [True, False])
def test_a_private_key_goes_and_the_words_after_it_stay(kind, finished):
    lines = [key_line("BEGIN", kind), noise(64), noise(64), noise(6) + "==", key_line("END", kind)]
    key = "\n".join(lines if finished else lines[:-1])
    assert redact(f"Here:\n{key}\nWhy does it fail?") == f"Here:\n{MARK}\nWhy does it fail?"
    assert redact(json.dumps({"pem": key, "id": 1})) == json.dumps({"pem": MARK, "id": 1})


@pytest.mark.parametrize(
    "piece",
    ["a", "password=", "password ", "token:", "://a:", "curl ", "ey" + "J", "cookie: a=", key_line("BEGIN")],
)
def test_long_repetitive_text_does_not_hide_a_token(piece):
    assert TOKENS[1] not in redact(piece * (100_000 // len(piece)) + "\n" + TOKENS[1])


PIECES = [
    *TOKENS[:3],
    *(part for setting in PASSWORD_SETTINGS + TOKEN_SETTINGS for part in setting.split("§")),
    *(PASSWORD, MARK, noise(20), key_line("BEGIN"), key_line("END")),
    *" \n\"'\\=:@İ",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=10).map("".join))
def test_redacting_is_idempotent_and_invents_nothing(text):
    once = redact(text)
    assert redact(once) == once
    at = 0
    for kept in once.split(MARK):
        at = text.index(kept, at) + len(kept)


@pytest.mark.parametrize("name", ["JWT_SECRET", "API_TOKEN"])
def test_a_passphrase_in_a_secret_variable_is_redacted_and_a_placeholder_is_not(name):
    assert redact(f"{name}={'-'.join(['cedar', 'heron', 'anvil'])}") == f"{name}={MARK}"
    assert redact(f"{name}=your-token-here") == f"{name}=your-token-here"
