# Read before a page's commands. What needs the network, a cluster or much data is only checked.

polyglot-id() {
    case "$*" in
        # Click refuses an unknown option before it shows the help.
        *OWNER/NAME* | *--scheduler* | *"--max-per-label 14000"*) set -- "$@" --help ;;
    esac
    "$PYTHON" -m polyglot_id.cli "$@"
}

# test_benchmarks.py runs the benchmarks, and each example has a test of its own.
python() {
    test -f "$ROOT/$1"
    for word in "${@:2}"; do
        [[ $word != --* ]] || grep -q -e "\"$word[\"/]" "$ROOT/$1"
    done
}

pip() {
    if [[ $2 == ./examples/* ]]; then
        "$PYTHON" -m pip install --quiet --no-index --no-deps --no-build-isolation --target site "$ROOT/$2"
        export PYTHONPATH=$PWD/site${PYTHONPATH:+:$PYTHONPATH}
    fi
}

hf() { "$PYTHON" -m huggingface_hub.cli.hf "$@" --help; }

scripts/test() { test -x "$ROOT/scripts/test"; }
