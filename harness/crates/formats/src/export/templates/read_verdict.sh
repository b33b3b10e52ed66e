# judge_with TOOL PROTOCOL [ARG]... runs a checker or interactor on $input, $output and $answer. It
# sets $share from 0 to 1, and $said to the tool's words. Only Kattis's protocol needs the folder $work.
judge_with() {
    tool=$1 protocol=$2
    shift 2
    case $protocol in
        testlib) { said=$("$tool" "$input" "$output" "$answer" "$@" 2>&1 >&5 5>&-); } 5>&1 ;;
        kattis) { said=$("$tool" "$input" "$answer" "$work/" "$@" 2>&1 >&5 5>&-); } 5>&1 ;;
        cms) said=$(read_cms "$tool" "$input" "$answer" "$output" "$@" 2>&1) ;;
    esac
    code=$?
    case $protocol:$code in
        kattis:42) share=$(cat "$work/score_multiplier.txt" 2> /dev/null || echo 1) ;;
        kattis:43) share=0 ;;
        cms:0) share=${said##*|} said=${said%|*} ;;
        testlib:*) read_testlib ;;
        *) share= ;;
    esac
    [ $protocol != kattis ] || [ ! -s "$work/judgemessage.txt" ] || said=$(cat "$work/judgemessage.txt")
    case $share in
        '' | *[!0-9.eE+-]*) printf 'the tool failed with exit code %s\n%s\n' $code "$said" >&2; exit 1 ;;
        0 | 1) ;;
        *) share=$(awk "BEGIN { print ($share >= 1 ? 1 : $share + 0) }") ;;
    esac
}

# read_words TEXT sets $first, $second and $third from the text's first line.
read_words() {
    set -f
    set -- ${1%%"$newline"*}
    set +f
    first=${1-} second=${2-} third=${3-}
}
newline='
'

# The score is put last, after a bar, so that nothing in the tool's message can pass for it.
read_cms() {
    printed=$("$@") && read_words "$printed" && printf '|%s' "$(printf %s "$first" | tr '|' '?')"
}

# Only a score at the very start of the message is read, as a later one may be quoted from the output.
read_testlib() {
    share=
    read_words "$said"
    case $code:$first:$second in
        7:points:*) share=$second ;;
        7:*) share=$first ;;
        *:partially:correct) share=$(echo "$third" | tr -d '()')e-2 ;;
        0:*) share=1 ;;
        [1248]:*) share=0 ;;
    esac
    case $code:$share in
        7:*[!0-9.eE+-]* | 7:) share= ;;
        7:*) share=$(awk "BEGIN { print ($share > 1 ? $share / 100 : $share) }") ;;
    esac
}
