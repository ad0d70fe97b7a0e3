# Gets llama-server and a tiny model for tests/core/models/test_real_server.py, and names them in
# FIELDHAND_TEST_SERVER and FIELDHAND_TEST_MODEL. Where they cannot be had, those tests skip.
# Also gets the sentence model for tests/core/library/test_meaning.py: FIELDHAND_TEST_MEANING.
# Source it from the repository's root.

cache="${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/fieldhand-tests"
converter=../shared/tools/smollm_to_gguf.py

get_server() {
    [[ -x $cache/llama/bin/llama-server ]] && return
    command -v micromamba >/dev/null || { echo "micromamba is not installed." >&2; return 1; }
    rm -rf "$cache/llama"
    timeout 600 micromamba create -q -y -p "$cache/llama" -c conda-forge 'llama.cpp=*=cpu*'
}

get_model() {
    [[ -f $cache/tiny.gguf ]] && return
    [[ -f $converter ]] || { echo "$converter is not here." >&2; return 1; }
    # The extra alone, in an environment of its own: converting needs none of Fieldhand.
    python3 -m venv "$cache/converter" &&
        python3 -c 'import tomllib
with open("pyproject.toml", "rb") as file:
    print(*tomllib.load(file)["project"]["optional-dependencies"]["model-test"], sep="\n")' \
            >"$cache/model-test.txt" &&
        timeout 300 "$cache/converter/bin/pip" install -q \
            -c packaging/constraints.txt -r "$cache/model-test.txt" &&
        timeout 600 "$cache/converter/bin/python" "$converter" \
            HuggingFaceTB/SmolLM2-135M-Instruct "$cache/tiny.part" &&
        mv "$cache/tiny.part" "$cache/tiny.gguf"
}

get_sentence_model() {
    local hub=${HF_ENDPOINT:-https://huggingface.co} file
    for file in tokenizer.json onnx/model_quantized.onnx; do
        [[ -f $cache/meaning/${file##*/} ]] && continue
        timeout 300 python3 -c 'import sys, urllib.request
urllib.request.urlretrieve(*sys.argv[1:])' \
            "$hub/Xenova/all-MiniLM-L6-v2/resolve/main/$file" "$cache/meaning/part" &&
            mv "$cache/meaning/part" "$cache/meaning/${file##*/}" || return 1
    done
}

if [[ -z ${FIELDHAND_TEST_MEANING:-} ]]; then
    if mkdir -p "$cache/meaning" && get_sentence_model; then
        export FIELDHAND_TEST_MEANING="$cache/meaning"
    else
        echo "No sentence model could be had, so the tests that need one will skip." >&2
    fi
fi

if [[ -z ${FIELDHAND_TEST_SERVER:-} || -z ${FIELDHAND_TEST_MODEL:-} ]]; then
    if mkdir -p "$cache" && get_server && "$cache/llama/bin/llama-server" --version && get_model; then
        export FIELDHAND_TEST_SERVER="$cache/llama/bin/llama-server"
        export FIELDHAND_TEST_MODEL="$cache/tiny.gguf"
    else
        echo "No real model could be had, so the tests that need one will skip." >&2
    fi
fi
