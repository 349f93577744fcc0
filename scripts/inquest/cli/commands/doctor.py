"""`inquest doctor`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.cli import flags
from inquest.cli.reply import Reply
from inquest.host.install.checks import HealthCheck, HealthStatus
from inquest.workflow.doctor import run_all_checks


def configure(parser: ArgumentParser) -> None:
    flags.add_cwd(parser)
    flags.add_host_timeout(parser)
    flags.add_claude(parser)


def run(args: Namespace) -> Reply:
    checks = run_all_checks(flags.cwd(args), args.claude, args.timeout)
    failed = [check for check in checks.values() if check.status is HealthStatus.FAIL]
    following = failed[0].remedy if failed else "Describe a bug to Claude Code, or type /inquest:debug."
    fields = {"ok": not failed, "checks": [{"name": name, **vars(check)} for name, check in checks.items()]}
    text = "\n".join(_row(name, check) for name, check in checks.items())
    return Reply(fields, text, following, exit_code=1 if failed else 0)


def _row(name: str, check: HealthCheck) -> str:
    row = f"{check.status.value:<8}{name:<17}{check.detail}"
    return f"{row}\n{'':<25}{check.remedy}" if check.remedy else row
