# Finding a Python, for the hooks and for bin/inquest. Shell builtins only. Variables start with
# _inquest, since assigning to a name that the user exports would change what their commands see.

# each_python FUNCTION: call it with each interpreter in turn, until it succeeds.
each_python() {
    case ${INQUEST_PYTHON-} in
        '') ;;
        */* | *\\*) "$1" "$INQUEST_PYTHON"; return ;;
        *) each_on_path "$1" "$INQUEST_PYTHON"; return ;;
    esac
    for _inquest_name in python3 python py python3.15 python3.14 python3.13 python3.12 python3.11 python3.10 python3.9; do
        each_on_path "$1" "$_inquest_name" && return
    done
    return 1
}

# each_on_path FUNCTION NAME. A relative folder on the PATH is the user's project, and is passed over.
each_on_path() {
    set -- "$1" "$2" "${PATH-}:"
    while [ -n "$3" ]; do
        case $3 in
            /*) [ -f "${3%%:*}/$2" ] && [ -x "${3%%:*}/$2" ] && "$1" "${3%%:*}/$2" && return ;;
        esac
        set -- "$1" "$2" "${3#*:}"
    done
    return 1
}

# is_at_least PYTHON MINOR: whether it is the same file as a python3.N beside it, with N that high.
# So it is in a usual install and in a virtual environment, and the version is known without a start.
is_at_least() {
    set -- "$1" "$2" 15
    while [ "$3" -ge "$2" ]; do
        [ "$1" -ef "${1%/*}/python3.$3" ] && return
        set -- "$1" "$2" $(($3 - 1))
    done
    return 1
}
