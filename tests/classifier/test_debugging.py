import pytest

from inquest.hooks.classifier import is_debugging

REPORTS = [
    "it crashes",
    "the total is off by one",
    "why is CI red",
    "still 404",
    "the uplaod keeps crashnig",
    "it dosent wokr",
    "I expected 7 rows but got 6",
    "thanks, the header is fixed, but the menu still doesn't open",
    "the add button is broken",
    "/api/orders returns a 500",
    "the endpoint still returns {}",
    "import fails on large files",
    "IT DOESN’T WORK",
    "保存ボタンを押しても反応しません",
    "今度は502",
    "点击保存以后没有反应",
    "還是無法登入",
    "저장 버튼이 안 돼요",
    "la búsqueda no funciona",
    "a busca não funciona",
    "die Suche funktioniert nicht",
    "la recherche ne marche pas",
    "поиск не работает",
    "不要ファイルの一覧が作成されません",
    "这个页面先不要改样式，也不用加新的功能，我刚才重新部署了一遍，现在一打开就报错",
]
OTHERS = [
    "add error handling",
    "write a bug report template",
    "what does this error class do",
    "no errors now, thanks",
    "if the download fails, try the mirror",
    "make the warning icon yellow",
    'change the toast to "upload failed"',
    "write a test that expects KeyError: 'id'",
    "open src/errors/broken.ts",
    "Add a retry:\n```python\ntry:\n    send()\nexcept OSError:\n    raise Failed('it crashed')\n```",
    "extend this enum\n```python\nFAILED = 3\n```",
    "add these statuses: PENDING, FAILED",
    "保存処理にエラーハンドリングを入れて",
    "直りました、助かりました",
    "给下载加上错误处理",
    "예외 처리를 넣어줘",
    "agrega manejo de errores",
    "adicione tratamento de erros",
    "ergänze eine Fehlerbehandlung",
    "ajoute la gestion des erreurs",
    "добавь обработку ошибок",
    "the two parsers have some overlap, merge them",
    "see if there are different icons in the assets folder",
    "the toolbar shows five icons, make them smaller",
    "为什么不直接用现成的库呢",
    "一部分原因是为了方便测试",
    "原因はそれだったんですね",
    "",
    " \n",
]
FAILURES = [
    'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\nOSError: no room',
    "RangeError: Invalid array length\n    at grow (/app/list.js:4:11)",
    "java.lang.NullPointerException\n\tat shop.Cart.total(Cart.java:18)",
    "panic: assignment to entry in nil map\n\ngoroutine 1 [running]:",
    "thread 'main' panicked at src/lib.rs:3:5:\nattempt to divide by zero",
    "main.c:4:9: error: expected ';' before 'return'",
    "app.rb:3:in `total': undefined method `sum' for nil (NoMethodError)",
    "PHP Fatal error:  Uncaught DivisionByZeroError in /app/a.php:3",
    "./main.go:9:2: undefined: total",
    "FAILED test_cart.py::test_total - assert 3 == 4\n=== 1 failed, 2 passed in 0.1s ===",
    "FAIL cart.test.js\nTests: 1 failed, 2 passed, 3 total",
    "\x1b[31mFAILED\x1b[0m test_cart.py::test_total",
    'Traceback (most recent call last):\n  File "a.py", line 2, in f\n    return add(x)\nKeyError: 1',
    "not ok 2 - total",
    "3 examples, 1 failure",
    "```\nKeyError: 'id'\n```",
]
SUCCESSES = [
    "=== 31 passed in 0.4s ===",
    "test result: ok. 4 passed; 0 failed; 0 ignored",
    "Tests run: 4, Failures: 0, Errors: 0, Skipped: 0",
    "3 examples, 0 failures",
    "test_errors.py::test_upload_failed PASSED",
]
LOG = "12:00:01 worker 3 served /orders in 12 ms\n" * 25_000


@pytest.mark.parametrize("prompt", REPORTS + FAILURES)
def test_a_report_or_a_bare_failure_is_noticed(prompt):
    assert is_debugging(prompt)


@pytest.mark.parametrize("prompt", OTHERS + SUCCESSES)
def test_other_prompts_pass(prompt):
    assert not is_debugging(prompt)


@pytest.mark.parametrize("paste", [LOG, f"```\n{LOG}```\n", f"{LOG}```\n{LOG}```\n", f"```\n{LOG}```\n{LOG}"])
def test_the_words_after_a_long_paste_decide(paste):
    assert is_debugging(paste + "why does it hang here?")
    assert not is_debugging(paste + "turn these into a chart")


def test_a_trace_is_found_beyond_the_part_that_is_read():
    assert is_debugging(f"{LOG[:20_000]}\n{FAILURES[0]}\n{LOG}")


def test_windows_line_ends_and_a_byte_order_mark_change_nothing():
    assert is_debugging("\ufeff" + FAILURES[2].replace("\n", "\r\n"))
