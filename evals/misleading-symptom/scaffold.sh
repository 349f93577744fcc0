#!/usr/bin/env bash
here=$(dirname "$0")
exec bash "$here/../scaffold.sh" "$here"
