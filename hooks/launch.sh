# Sourced by each command in hooks.json, with this file's path and the hook's name as arguments.
# Most events need nothing done, and end here on builtins alone. Every path exits 0, as 2 would block the user.

hooks=${1%/*} hook=$2 payload=

read_payload() {
    [ -n "$payload" ] || payload=$(command -p cat)
}

# above FOLDER PATTERN: whether the folder, or one above it, has a file that matches.
above() {
    while [ -n "$1" ]; do
        for found in "$1"/$2; do [ -e "$found" ] && return; done
        case $1 in *[/\\]*) set -- "${1%[/\\]*}" "$2" ;; *) break ;; esac
    done
    return 1
}

# in_project PATTERN. Claude Code names the project and starts hooks in it. Other callers may only put it in the payload.
in_project() {
    above "$PWD" "$1" && return
    [ -z "${CLAUDE_PROJECT_DIR-}" ] || { above "$CLAUDE_PROJECT_DIR" "$1"; return; }
    read_payload
    folder_in "$payload" cwd && case $folder in *\\*) ;; *) above "$folder" "$1" ;; esac
}

# folder_in JSON KEY: set `folder`. JSON's escapes are left in it, so a backslash means that Python must look.
folder_in() {
    case $1 in *\""$2"\"*) ;; *) return 1 ;; esac
    folder=${1#*\""$2"\"*\"}
    folder=${folder%%\"*}
}

# is_unrelated FOLDER: whether this conversation is known to be outside it.
is_unrelated() {
    case $1 in *\\*) return 1 ;; esac
    [ -n "${CLAUDE_PROJECT_DIR-}" ] || return 1
    for place in "$PWD" "$CLAUDE_PROJECT_DIR"; do
        while [ -n "$place" ]; do
            [ "$place" -ef "$1" ] && return 1
            case $place in */*) place=${place%/*} ;; *) break ;; esac
        done
    done
    return 0
}

has_open_case() {
    in_project '.inquest/open/dbg_*' && return
    # `start --workdir` leaves a pointer to a case that it opens in another project.
    for pointer in "${INQUEST_HOME:-${LOCALAPPDATA:-${XDG_DATA_HOME:-$HOME/.local/share}}/inquest}"/elsewhere/dbg_*; do
        [ -r "$pointer" ] || continue
        read -r line <"$pointer"
        folder_in "$line" origin && is_unrelated "$folder" && continue
        folder_in "$line" root && case $folder in *\\*) ;; *) [ -e "$folder/.inquest/open/${pointer##*/}" ] ;; esac && return
    done
    return 1
}

has_settings() {
    [ -n "${INQUEST_HOOKS-}${INQUEST_REDIRECT-}" ] ||
        [ -e "${XDG_CONFIG_HOME:-${APPDATA:-$HOME/.config}}/inquest/config.toml" ] ||
        in_project .inquest/config.toml
}

# The hook itself always exits 0, so any other status means a broken or old Python, and the next is tried.
start() {
    if [ -z "$payload" ]; then
        "$1" -I -S "$hooks/../scripts/launch.py" --hook "$hook"
    else
        printf %s "$payload" | "$1" -I -S "$hooks/../scripts/launch.py" --hook "$hook"
    fi
}

# A version manager's shim costs several Python starts. Any plain 3.11 does the job, needing no library.
start_plain() { is_at_least "$1" 11 && start "$1"; }
start_soonest() {
    case $1 in */shims/python3) [ -z "${INQUEST_PYTHON-}" ] && each_on_path start_plain python3 && return ;; esac
    start "$1"
}

[ -n "${INQUEST_TRACEBACK-}" ] || exec 2>/dev/null

case $hook in
    prompt) ;;
    expansion)
        read_payload
        case $payload in *'"command_name":"debug"'* | *'"command_name": "debug"'*) ;; *) exit 0 ;; esac
        case $payload in *'"command_source":"bundled"'* | *'"command_source": "bundled"'*) ;; *) exit 0 ;; esac
        has_settings || { read -r line <"$hooks/redirect.json" && printf '%s\n' "$line"; exit 0; }
        ;;
    skill)
        read_payload
        case $payload in *'"inquest:'*) ;; *) exit 0 ;; esac
        ;;
    command | delegation)
        has_open_case || exit 0
        read_payload
        case $payload in *'"agent_id"'*) ;; *) exit 0 ;; esac
        case $payload in *'"command"'*inquest* | *'"command"'*debug_tool.py*) ;; *) exit 0 ;; esac
        ;;
    *) has_open_case || exit 0 ;;
esac

[ -r "$hooks/pythons.sh" ] && . "$hooks/pythons.sh" && each_python start_soonest
exit 0
