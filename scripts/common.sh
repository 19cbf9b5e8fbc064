# shellcheck shell=bash disable=SC2034
# Sourced by the scripts behind the Makefile: moves to the checkout, and names the build folder and its tools.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build=$(realpath -m -- "${BUILD_DIR:-build}")
program=$build/sparsemark
venv=$build/venv
conda=$build/conda
python=python3
if [[ -x $venv/bin/python3 ]]; then
    python=$venv/bin/python3
fi

say() {
    printf 'sparsemark: %s\n' "$*" >&2
}

die() {
    say "$@"
    exit 2
}

# Has Vulkan use the validation layer of `setup.sh conda`, with every check but those of the shaders' code. They take
# most of a short process's time, and say the same in each. The layer's notice that they are off is filtered out.
validate_all_but_shaders() {
    export VK_LAYER_PATH=$conda/layer LD_LIBRARY_PATH=$conda/layer${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    export VK_LAYER_CHECK_SHADERS=0 VK_LAYER_MESSAGE_ID_FILTER=VALIDATION-SETTINGS
}
