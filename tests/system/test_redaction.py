import pytest
from hypothesis import given
from hypothesis import strategies as st

from inquest.system.capture import Capture
from inquest.system.redaction import MASK, StrictMasker, add_project, known_values, mask
from inquest.system.text import fenced, one_line

BODY = "Zk3vQ9xLm2Tb7RwYc5Hn8JdPq4Ae6SuVg1Fo"
KEY = "-----BEGIN RSA PRIVATE " + f"KEY-----\n{BODY}\n{BODY}\n-----END RSA PRIVATE " + "KEY-----"


@pytest.mark.parametrize(
    "form",
    [
        "ghp_{}",
        "sk-ant-api03-{}",
        "sk_live_{}",
        "xoxb-{}",
        "eyJhbGciOiJ9.{}.c2ln",
        "postgres://app:{}@db/shop",
        "Authorization: Basic {}",
        "curl -H 'x: Bearer {}'",
        "Set-Cookie: sid={}; Path=/",
        "DB_PASSWORD={}",
        "AWS_SECRET_ACCESS_KEY = {}",
        '{{"apiKey": "{}"}}',
        '"{{\\"client_secret\\": \\"{}\\"}}"',
        "connect(password='two {} words')",
        "/v1?access_token={}&page=2",
        "login --password {}",
        "{{'pwd': '{}'}}",
        "https://bucket.example/a.png?X-Amz-Expires=60&X-Amz-Signature={}",
        "https://blob.example/a?sv=2022&sig={}%3D&se=1",
        "/callback?code={}&state=1",
        "https://{}@git.example/shop.git",
        "curl -b 'sid={}' localhost",
        "curl -H 'X-Api-Key: {}'",
        "headers = {{'Cookie': 'theme=dark; sid={}'}}",
        "//registry.example/:_authToken={}",
        '{{"auths": {{"r": {{"auth": "{}"}}}}}}',
        "MAPS_KEY={}",
        "GITHUB_TOKEN_CI={}",
        "deploy --deploy-key {}",
        "aws configure set aws_secret_access_key {}",
        'os.getenv("API_TOKEN", "{}")',
        "the token we sent was {}",
        "dckr_pat_{}",
        "curl -u {}: https://api.example",
        "postgres://app:ab/{}@db/shop",
        "\nSECRET_KEY=a&b={}",
        "process.env.API_KEY || '{}'",
        "JWT={}",
        "app:{}@tcp(db:3306)/shop",
        "sync --creds admin:{}",
    ],
)
def test_credentials_are_masked(form):
    masked = mask(f"before {form.format(BODY)} after")
    assert BODY[:12] not in masked
    assert MASK in masked
    assert masked.startswith("before ")
    assert mask(masked) == masked


@pytest.mark.parametrize("password", ["swordfish", "hunter2", "Tr0ub4dor&3", "p@ss.w0rd!", BODY])
@pytest.mark.parametrize(
    "form",
    [
        "curl -sS -u admin:{} http://localhost/",
        "curl --user 'admin:{}' http://localhost/",
        "mysql -u root -p{} shop",
        "sshpass -p {} ssh host",
        "docker login -u me -p '{}'",
        "redis-cli -h db -a {} ping",
        "redis://:{}@cache:6379/0",
        "tool --db-password {} --verbose",
        "tool --password={} --verbose",
        "java -Dspring.datasource.password={} -jar a.jar",
        "PGPASSWORD={} psql",
        "export DB_PASSWORD_PROD={}",
        "SMTP_PASS={}",
        "password: |\n  {}\n",
        "keytool -storepass {}",
        "パスワード：{}",
        "db:\n  password: {}\n  port: 1",
        "[db]\npassword = {}\n",
        'password    = "{}"',
        'DB_PASSWORD: Final[str] = "{}"',
        'var dbPassword string = "{}"',
        "os.environ['DB_PASSWORD'] = '{}'",
        ":password => '{}'",
        "Server=db;Uid=sa;Pwd={};Encrypt=no",
        "host=db user=app password={} dbname=shop",
        "<db:password>{}</db:password>",
        '<add key="MailPassword" value="{}"/>',
        "- name: DB_PASSWORD\n  value: {}\n",
        "machine example login me password {}\n",
        "CREATE USER app WITH PASSWORD '{}';",
        "CREATE USER app IDENTIFIED BY '{}';",
        "requests.get(url, auth=('me', '{}'))",
        "['psql', '--password', '{}']",
    ],
)
def test_only_the_password_is_masked(form, password):
    assert mask(form.format(password)) == form.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "token = next_token(stream)",
        "assert password == 'abc'",
        "def login(password: str, token: Optional[str]):",
        "SyntaxError: Unexpected token: punc",
        "KeyError: 'api_key'",
        "{'PWD': '/srv/shop'}",
        "first pass: 12 passed",
        "http://localhost:8000/users/@me",
        "task-management-service-worker",
        "test_auth.py::TestResetPassword::test_counts_attempts",
        "test_auth.py::test_login[password=abc123-token=abcd1234] FAILED",
        "auth::token::tests::expires_after_1h ... ok",
        "--- PASS: TestToken2 (0.00s)",
        "--- FAIL: TestLogin/password=empty1 (0.00s)",
        "PASS src/auth2.test.js",
        "# pass 1234",
        "Token.query.filter_by(access_token=token_string).first()",
        "self.token = OAuth2Token.from_dict(token)",
        "__all__ = ['OAuth2TokenMixin', 'OAuth2AuthorizationCodeMixin']",
        "session.secret = psk",
        "mailto:ana2024@example.com node:alpine3.19@sha256:3f2a npm:es5-ext@0.10.1",
        "test_reset_password: FAILED",
        "src/auth/password.py:12: in check",
        "bin/reset_password:120:5: error",
        "at getToken (/app/auth/.cache/3f2a9c1e7b4d8f60a5c3.js:1:2)",
        "PASSWORD_FILE=/run/secrets/db",
        "const sessionToken = req.cookies.session;",
        "login(user=user, password=password)",
        "connect(password=raw, token=self._token)",
        "  client_secret: provider.clientSecret,",
        "  password: newPassword",
        "self.password = hashed_value",
        "const secret = await derive(key)",
        "fn check(password: &str, secret: Option<String>)",
        "password: z.string().min(8),",
        "DB_PASSWORD=${DB_PASSWORD} run --password $PASSWORD",
        "postgres://app:${PASSWORD}@db/shop",
        '{"password": "This field is required."}',
        "InvalidPassword: too short",
        'token: "https://example.com/oauth2/token"',
        "max_tokens=4096 PASSWORD_MIN_LENGTH=128",
        "cache_key=3f2a9c1e7b4d8f60a5c33f2a9c1e7b4d",
        "/items?key=created_at&page=2",
        "mysql -p shop; mkdir -p build/out; docker run -u 1000:1000 -p 80:80 mongo",
        "3f2a9c1e7b4d8f60a5c33f2a9c1e7b4d3f2a9c1e Refresh the token",
    ],
)
def test_ordinary_text_is_left(text):
    assert mask(text) == text


@given(st.integers(1, 80))
def test_a_credential_is_masked_wherever_the_stream_is_cut(tmp_path, size):
    data = f"a\n{KEY}\nb pass\x1b[1mword={BODY}\nc".encode()
    with (tmp_path / "log").open("wb") as log:
        capture = Capture(log, None, None)
        for start in range(0, len(data), size):
            capture.feed(data[start : start + size])
        assert capture.finish() == f"a\n{MASK}\nb password={MASK}\nc"
    assert (tmp_path / "log").read_text() == f"a\n{MASK}\nb password={MASK}\nc"


@given(st.text("`\n a"))
def test_fenced_text_cannot_close_its_fence(text):
    _, fence, *inside, last = fenced("Log", text).split("\n")
    assert last == fence
    assert fence not in "\n".join(inside)


@pytest.mark.parametrize("form", ['connect(password="{}")', "postgres://app:{}@db/shop"])
@pytest.mark.parametrize("limit", [30, 40])
def test_cutting_a_text_leaves_no_half_of_a_credential(form, limit):
    assert BODY[:4] not in mask(one_line(form.format(BODY), limit))


@pytest.fixture
def env_file(tmp_path, monkeypatch):
    """Writes a `.env` file in a package of a project whose secrets are masked."""

    def write(text, encoding="utf-8"):
        (tmp_path / "apps/api").mkdir(parents=True)
        (tmp_path / "apps/api/.env.local").write_bytes(text.encode(encoding))
        (tmp_path / ".env.example").write_text("API_TOKEN=put-1-token-here")
        add_project(str(tmp_path))

    monkeypatch.setattr(known_values, "_projects", {})
    yield write
    known_values.secret_values.cache_clear()


@pytest.mark.parametrize(
    ("setting", "printed"),
    [
        (f"PAYMENTS={BODY}", BODY),
        (f"export API_KEY='{BODY}' # live", BODY),
        ("DB_PASSWORD=swordfish", "swordfish"),
        ('DB_PASSWORD = "two w0rds#"\r', "two w0rds#"),
        ("DATABASE_URL=postgres://app:s3cr%40t@db/shop", "s3cr@t"),
        ("SMTP_PASS=a&b/c=d1", "a%26b%2Fc%3Dd1"),
        (f'CERTIFICATE="first line\n{BODY}\n"', BODY),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_value_from_an_env_file_is_masked_wherever_it_appears(env_file, setting, printed, encoding):
    env_file(f"{setting}\nPORT=3000\n", encoding)
    assert mask(f"refused {printed}.") == f"refused {MASK}."


def test_ordinary_settings_and_paths_that_hold_a_password_are_left(env_file):
    env_file("NODE_ENV=development\nREGION=us-east-1\nDB_PASSWORD=postgres\nADMIN_PASSWORD=shopfront\n")
    text = "development us-east-1 postgres src/shopfront/a.py shopfront.models put-1-token-here"
    assert mask(text) == text


def test_what_gets_committed_also_loses_random_words_and_private_settings(env_file):
    env_file("BILLING_HOST=billing.corp.example\nNODE_ENV=development\n")
    strict = StrictMasker()
    assert strict(f"billing.corp.example said {BODY} ab/{BODY}+c==") == f"{MASK} said {MASK} {MASK}"
    kept = "development .inquest/cases/dbg_20250301_101010_3f2a9c/scratch/a.py sha256WithRSAEncryption"
    assert strict(kept) == kept


@given(st.lists(st.sampled_from(["password", "token", "=", ": ", " ", "'", "\n", "--", "&", "İ", BODY])))
def test_masking_keeps_every_line(words):
    assert mask("".join(words)).count("\n") == words.count("\n")
