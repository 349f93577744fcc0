#!/usr/bin/env bash
# Copies a case's project into the run's empty workspace, and commits it.
set -euo pipefail
cp -R "$1/project/." .
printf '__pycache__/\n' > .gitignore
git init -q
git add -A
git -c user.name=Eval -c user.email=eval@example.invalid -c commit.gpgsign=false commit -q -m 'Start'
