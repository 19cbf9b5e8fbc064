#!/usr/bin/env bash
# Runs the parts c, python and collection, or those that PARTS names, each even if an earlier one failed.
source "$(dirname "$0")/common.sh"

export SPARSEMARK_PROGRAM=$program SPARSEMARK_VULKAN_VALIDATION=1 SPARSEMARK_CACHE=$build/test-cache
export SPARSEMARK_PIPELINE_CACHE=off
summary=()
failures=()

# summarise NAME JUNIT: a line on a part's tests, among which CUDA's have that word in their names.
summarise() {
    local cases all failed skipped of_cuda
    cases=$(tr -d '\n' <"$2" | sed 's/<testcase /\n&/g' | tail -n +2)
    all=$(grep -c '^<testcase ' <<<"$cases") || true
    failed=$(grep -cE '<(failure|error)[ />]' <<<"$cases") || true
    skipped=$(grep -c '<skipped' <<<"$cases") || true
    of_cuda=$(grep -cE '^[^>]* name="[^"]*[[_-]cuda.*<skipped' <<<"$cases") || true
    summary+=("$1: $((all - failed - skipped)) passed, $failed failed, $skipped skipped ($of_cuda of them on CUDA)")
}

IFS=', ' read -ra parts <<<"${PARTS:-c,python,collection}"
unset PARTS
for part in "${parts[@]}"; do
    case $part in
    c)
        ctest --test-dir "$build" --output-on-failure --no-tests=error --parallel "$(nproc)" \
            --output-junit c-tests.xml || failures+=("the C tests")
        summarise "C tests" "$build/c-tests.xml"
        ;;
    python)
        workers=()
        # A test keeps about two cores busy.
        if (($(nproc) >= 4)) && "$python" -c 'import xdist' 2>/dev/null; then
            workers=(--numprocesses $(($(nproc) / 2)) --dist loadfile)
        fi
        PYTHONPATH=$PWD/reports "$python" -m pytest -q -ra "${workers[@]}" --junit-xml "$build/python-tests.xml" tests ||
            failures+=("the Python tests")
        summarise "Python tests" "$build/python-tests.xml"
        ;;
    collection)
        scripts/verify-mirror.sh "$program" "$build/collection" ${BACKENDS:+--backend "$BACKENDS"} ||
            failures+=("the collection")
        ;;
    *) die "PARTS names '$part', but the parts are c, python and collection" ;;
    esac
done

[[ -d ${SPARSEMARK_MIRROR:-} ]] || echo "skipped: the tests that read collection matrices from SPARSEMARK_MIRROR"
[[ -d ${SPARSEMARK_TEST_FILES:-} ]] || echo "skipped: the tests that read sample files from SPARSEMARK_TEST_FILES"
[[ -d $build/python/sparsemark ]] || echo "skipped: the Python package, which needs Python's headers and nanobind"
[[ -e $build/peers/wgsl.so ]] || echo "skipped: the WGSL baseline, which WGSL=1 builds"
"$program" devices | sed -nE 's/^(cuda|vulkan): unavailable:/skipped: every test on \1:/p'
printf '%s\n' "${summary[@]}"
for part in "${failures[@]}"; do
    say "FAILED: $part"
done
((${#failures[@]} == 0))
