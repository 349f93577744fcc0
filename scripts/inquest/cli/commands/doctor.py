"""`inquest doctor`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.cli import flags
from inquest.cli.reply import Reply
from inquest.host.install.checks import HealthCheck, HealthStatus
from inquest.workflow.doctor import DoctorOptions, run_all_checks


def configure(parser: ArgumentParser) -> None:
    flags.add_cwd(parser)
    flags.add_host_timeout(parser)
    flags.add_claude(parser)


def run(args: Namespace) -> Reply:
    checks = run_all_checks(DoctorOptions(flags.cwd(args), args.claude, args.timeout))
    failed = [check for check in checks if check.status is HealthStatus.FAIL]
    following = failed[0].remedy if failed else "Describe a bug to Claude Code, or type /inquest:debug."
    fields = {"ok": not failed, "checks": checks}
    return Reply(fields, "\n".join(map(_row, checks)), following, exit_code=1 if failed else 0)


def _row(check: HealthCheck) -> str:
    row = f"{check.status.value:<8}{check.name:<17}{check.detail}"
    return f"{row}\n{'':<25}{check.remedy}" if check.remedy else row
