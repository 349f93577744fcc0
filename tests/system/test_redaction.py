import pytest
from hypothesis import given
from hypothesis import strategies as st

from inquest.system.capture import Capture
from inquest.system.redaction import MASK, mask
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
    ],
)
def test_credentials_are_masked(form):
    masked = mask(f"before {form.format(BODY)} after")
    assert BODY[:12] not in masked
    assert MASK in masked
    assert masked.startswith("before ")
    assert mask(masked) == masked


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
