"""An error's class, which decides where to look first, and the specialist who knows its traps."""

from __future__ import annotations

import re
from collections.abc import Sequence

from inquest.instruments.diagnose.model import Category

# The first rule that fits decides. Each is matched against "Type: message", in any letter case.
_RULES = (
    (
        Category.LOGIC,
        "a check failed: the code and the expectation disagree",
        r"^[\w.]*(?:Assertion\w*|ComparisonFailure|ExpectationFailed\w*|Failed)\b|^panic: assertion",
    ),
    (
        Category.CONCURRENCY,
        "threads or tasks touch the same data",
        r"data race|concurrent map|ConcurrentModification|Concurrency|OptimisticLock|StaleObject|PoisonError"
        r"|could not serialize access|same thread|cross-thread|second operation was started|between threads",
    ),
    (
        Category.CONCURRENCY,
        "threads or tasks wait for each other",
        r"deadlock|goroutines are asleep|lock-order|database is locked|lock wait|IllegalMonitorState"
        r"|unlock of unlocked|unlocked lock|ThreadError|thread leak|test timed out",
    ),
    (
        Category.CONCURRENCY,
        "a task, channel or event loop was used at the wrong time",
        r"closed channel|WaitGroup|event loop|never awaited|different loop|Cancell?(?:ed|ation)(?:Error"
        r"|Exception)"
        r"|InterruptedException|RejectedExecution|BrokenProcessPool|SendError|RecvError|within a runtime",
    ),
    (
        Category.ENVIRONMENT,
        "a module, library or version is missing",
        r"ModuleNotFound|ImportError|Cannot find (?:module|package)|MODULE_NOT_FOUND|ERR_REQUIRE_ESM"
        r"|LoadError|ClassNotFound|NoClassDefFound|NoSuchMethodError|UnsatisfiedLink|UnsupportedClassVersion"
        r"|Can't resolve|undefined reference|shared (?:object|librar)|Could not load file|Failed opening"
        r"|no required module|Class \S+ not found|could not find driver|DllNotFound|outside a module",
    ),
    (
        Category.ENVIRONMENT,
        "a file, a permission or a resource is missing",
        r"(?:File|Directory)NotFound|NoSuchFile|No such file|Permission ?(?:Error|denied)|Access ?"
        r"(?:is )?denied"
        r"|UnauthorizedAccess|\bE(?:NOENT|ACCES|PERM|MFILE|NOSPC|ROFS)\b|No space left|Too many open files"
        r"|Out ?Of ?Memory|MemoryError|memory size|read-only file|failed to open stream",
    ),
    (
        Category.ENVIRONMENT,
        "a service or a port can't be reached",
        r"Connect(?:ion)? ?(?:refused|reset|Error|Exception|Bad|timed)"
        r"|\bE(?:CONN\w+|ADDRINUSE|NOTFOUND|TIMEDOUT)\b|already in use|UnknownHost|getaddrinfo|gaierror"
        r"|no such host|Socket(?:Timeout)?Exception|ReadTimeout|SSL\w*(?:Error|Exception)|certificate"
        r"|could not connect|fetch failed|Failed to fetch|authentication failed",
    ),
    (
        Category.ENVIRONMENT,
        "a setting or a migration is missing",
        r"environment variable|ImproperlyConfigured|(?-i:KeyError: '[A-Z][A-Z0-9]*_[A-Z0-9_]+')|NotPresent"
        r"|resolve placeholder|no such (?:table|column)|relation \S+ does not exist|PendingMigration",
    ),
    (
        Category.TYPE,
        "a value is missing where one was expected",
        r"NoneType|NullPointer|NullReference|ArgumentNull|of (?:undefined|null)|is (?:undefined|null)"
        r"|nil pointer|for nil|on null|nil map|null pointer|on a `None` value|UninitializedProperty",
    ),
    (
        Category.TYPE,
        "a value is not of the type that the code expects",
        r"TypeError|AttributeError|ClassCast|InvalidCast|NoMethodError|interface conversion"
        r"|ArgumentCountError|^TS(?!1)\d+|^E0(?:308|277|599|282|061|382|499|502|505|597)"
        r"|^CS(?:0029|0266|1503|1061)|undefined method|(?:mismatched|incompatible|conflicting) (?:\w+ )?type"
        r"|type mismatch|cannot (?:use|convert)|not assignable|invalid (?:conversion|operands)"
        r"|no match(?:ing function| for)|wrong number of arguments|no member named",
    ),
    (
        Category.LOGIC,
        "memory was used outside its bounds or its lifetime",
        r"buffer-overflow|use-after|double.free|SEGV|BAD_ACCESS|Invalid (?:read|write|free)|leak"
        r"|definitely lost",
    ),
    (
        Category.LOGIC,
        "an index or a key is not there",
        r"IndexError|KeyError|KeyNotFound|OutOf(?:Bounds|Range)|out.of.(?:range|bounds)|Undefined "
        r"(?:array key|index)",
    ),
    (
        Category.LOGIC,
        "a recursion doesn't end",
        r"Recursion|Stack.?Overflow|call stack size|stack level too deep",
    ),
    (
        Category.LOGIC,
        "a parser refused the source, or its input",
        r"Syntax ?Error|IndentationError|Parse error|^(?:error|TS1\d+):",
    ),
)
_SQL = (
    r"(?i)SQLSTATE|SQL syntax|(?:sqlite3?|psycopg2?|sqlalchemy|pymysql|asyncpg|django\.db)[.\w]*\.\w+:"
    r"|SQL\w*Exception|\bPG::|StatementInvalid|QueryException|QueryFailedError|Sequelize\w+Error"
    r"|violates [\w -]{1,20} constraint"
)
_SPECIALISTS = {
    "javascript": "typescript",
    "cpp": "c",
    "unknown": "",
    **dict.fromkeys(("java", "kotlin", "scala", "groovy", "clojure"), "jvm"),
}


def classify(chain: Sequence[str]) -> tuple[Category, str]:
    """The category of an error and its causes, with the reason. The deepest cause that fits decides."""
    for text in reversed(chain):
        for category, reason, pattern in _RULES:
            if re.search(pattern, text, re.IGNORECASE):
                return category, reason
    return Category.LOGIC, "nothing points to a type, the environment or timing"


def specialist_for(language: str, chain: Sequence[str]) -> str:
    about_a_query = classify(chain)[0] is not Category.ENVIRONMENT and any(
        re.search(_SQL, text) for text in chain
    )
    return "sql" if about_a_query else _SPECIALISTS.get(language, language)
