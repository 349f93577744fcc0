"""The JVM's stacks: Java, Kotlin and their neighbours, with causes, suppressed errors and JUnit's reports."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from inquest.readers.traces.model import Frame, Raised, Trace, Weight, number

_LIBRARY = re.compile(
    r"(?:javax?|jakarta|jdk|sun|kotlinx?|scala|groovy|clojure|androidx?|dalvik|libcore|junit|reactor|akka"
    r"|feign|okhttp3|okio|retrofit2|rx|play|spark|oracle|lombok|dagger|graphql|liquibase|freemarker"
    r"|_COROUTINE|worker|com\.(?:sun|android|google|fasterxml|zaxxer|mysql|mongodb|intellij|squareup"
    r"|amazonaws|microsoft|oracle|ibm|netflix|rabbitmq|azure|alibaba|datastax|thoughtworks|github\.benmanes"
    r"|mchange|typesafe|facebook)|org\.(?:springframework|apache|junit|opentest4j|hibernate|eclipse|gradle"
    r"|mockito|assertj|hamcrest|testng|postgresql|h2|sqlite|mariadb|jetbrains|slf4j|jboss|glassfish|codehaus"
    r"|json|yaml|aspectj|flywaydb|jooq|openqa|bukkit|koin|quartz|thymeleaf|scalatest|spockframework"
    r"|robolectric|mybatis|elasticsearch|xnio|testcontainers|bouncycastle|lwjgl|wildfly|jsoup|redisson)"
    r"|ch\.qos|redis\.clients|software\.amazon|io\.(?:netty|ktor|grpc|micrometer|micronaut|quarkus|vertx"
    r"|reactivex|undertow|mockk|kotest|lettuce|cucumber|smallrye|jsonwebtoken|restassured|opentelemetry"
    r"|sentry|javalin)|net\.(?:bytebuddy|sf|minecraft))\."
)
_FRAME = re.compile(
    r"(?P<at>at )?(?:[\w.@$-]*/){0,2}(?P<function>[\w$]+\.[^(:]+)"
    r"\((?:(?P<file>[\w$ -]+\.(?:java|kts?|scala|groovy|clj))|Unknown Source|Native Method|SourceFile"
    r"|<generated>)"
    r"(?::(?P<line>\d{1,9}))?\)(?: ~?\[(?P<jar>[^\]]*)\])?"
)
_HEADING = re.compile(
    r"(?<![\w.$/\[])(?P<type>(?:[a-z_][\w$]*\.){0,12}(?:[A-Z][\w$]*)?(?:Exception|Error|Throwable"
    r"|Failure)[\w$]*)(?::\s*(?P<message>.*)|$)"
)
_CUSTOM = re.compile(
    r'(?:Exception in thread ".*?" |Caused by: |Suppressed: |=> |^(?=[a-z]+\.))'
    r"(?P<type>[\w$.]*[A-Z][\w$]*)(?::\s*(?P<message>.*)|$)"
)
_GRADLE = re.compile(r"(?P<type>[\w.$]+) at (?P<file>\w+\.(?:java|kt|groovy)):(?P<line>\d{1,9})$")
_FATAL = re.compile(
    r'Exception in thread "main"|FATAL EXCEPTION|<<< (?:FAILURE|ERROR)| FAILED$|^\d+\) \w+\(|^=> '
)
_LINK = ("Caused by", "Suppressed:", "Wrapped by:")
_OWN_BUILD = re.compile(r"\) ~?\[(?:(?:test-)?classes|main|test|bin)!?/")


def read(lines: Sequence[str]) -> Iterator[Trace]:
    traces: list[Trace] = []
    for start, before, frames in _stacks(lines):
        raised = Raised(*_heading(before), tuple(frames))
        link = next((text for text in before if text.startswith(_LINK)), "")
        if traces and link.startswith("Wrapped by:"):
            traces[-1] = traces[-1].wrapped_in(raised)
        elif traces and link:
            traces[-1] = traces[-1].caused_by(raised)
        else:
            fatal = any(_FATAL.search(text) for text in before[-8:])
            traces.append(Trace("java", raised, weight=Weight.FATAL if fatal else Weight.RAISED, at=start))
    yield from map(_with_owners, traces)
    for index, line in enumerate(lines):
        if found := _GRADLE.match(line.strip()):
            error = Raised(found["type"], "", (Frame(found["file"], int(found["line"])),))
            yield Trace("java", error, weight=Weight.FATAL, at=index)


def _stacks(lines: Sequence[str]) -> Iterator[tuple[int, list[str], list[Frame]]]:
    """Each run of frames, with the lines between it and the run before."""
    before: list[str] = []
    frames: list[Frame] = []
    # Logback names each frame's jar. That tells a library only if the user's classes are in none.
    unpacked = any(_OWN_BUILD.search(line) for line in lines)
    for index, line in enumerate([*lines, "."]):
        text = line.strip()
        if "(" in text and (found := _FRAME.match(text)):
            frames.append(_frame(found, unpacked))
        elif text and not text.startswith(("... ", "at ", "(Coroutine boundary)")):
            if frames:
                yield index, before[-60:], frames
                before, frames = [], []
            before.append(text)


def _frame(found: re.Match[str], unpacked: bool) -> Frame:
    function, jar = found["function"], found["jar"] or ""
    *package, owner, _ = function.split(".")
    versioned = unpacked and bool(re.search(r"-\d[\w.-]*\.jar", jar)) and "SNAPSHOT" not in jar
    generated = not found["file"] or ("$$" in owner and "$$inlined" not in owner and "$$anon" not in owner)
    listed = bool(_LIBRARY.match(function)) and not _OWN_BUILD.search(found[0])
    library = generated or versioned or listed
    return Frame(found["file"] or owner, number(found["line"]), function, library, "/".join(package))


def _heading(before: Sequence[str]) -> tuple[str, str]:
    marked = [text for text in before if text.startswith((*_LINK, "Exception in thread"))]
    for text in (*reversed(marked), *reversed(before)):
        if found := _CUSTOM.match(text) or _HEADING.search(text):
            return found["type"], found["message"] or ""
    return "Exception", before[-1] if before else ""


def _with_owners(trace: Trace) -> Trace:
    """The trace with other organisations' frames marked as libraries, where `main` or a test shows whose it
    is.
    """
    entry = re.compile(r"\.main$|(?:Tests?|IT|Spec)\.")
    owners = {_owner(f) for f in trace.all_frames if not f.library and entry.search(f.function)}
    if not owners or "" in owners:
        return trace

    def marked(raised: Raised) -> Raised:
        frames = (replace(f, library=f.library or _owner(f) not in {"", *owners}) for f in raised.frames)
        return replace(raised, frames=tuple(frames))

    return replace(trace, error=marked(trace.error), causes=tuple(map(marked, trace.causes)))


def _owner(frame: Frame) -> str:
    """The organisation in a reversed domain name. A package named otherwise tells nothing."""
    parts = frame.package.split("/")
    return "/".join(parts[:2]) if len(parts) > 1 and len(parts[0]) <= 3 and parts[0] != "app" else ""
