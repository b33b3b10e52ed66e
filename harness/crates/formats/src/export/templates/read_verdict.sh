# judge_with TOOL PROTOCOL [ARG]... runs a checker or interactor on $input, $output and $answer. It
# sets $share from 0 to 1, and $said to the tool's words. Only Kattis's protocol needs the folder $work.
judge_with() {
    tool=$1 protocol=$2 score=
    shift 2
    case $protocol in
        testlib) { said=$("$tool" "$input" "$output" "$answer" "$@" 2>&1 >&5 5>&-); } 5>&1 ;;
        kattis) { said=$("$tool" "$input" "$answer" "$work/" "$@" 2>&1 >&5 5>&-); } 5>&1 ;;
        cms) said=$(read_cms "$tool" "$input" "$answer" "$output" "$@" 2>&1) ;;
    esac
    code=$?
    [ $protocol != cms ] || score=${said##*|} said=${said%|*}
    share=$(printf '%s\n' "$said" | LC_ALL=C awk -v protocol=$protocol -v code=$code -v score="$score" \
        -v full_score=$full_score -v feedback="${work-}/" "$read_share END { print share }") || exit 1
    [ $protocol != kattis ] || [ ! -s "$work/judgemessage.txt" ] || said=$(cat "$work/judgemessage.txt")
}

# The score is put last, after a bar, so that nothing in the tool's message can pass for it.
read_cms() {
    printed=$("$@") && printf '|%s' "$(printf '%s\n' "$printed" | awk 'NR == 1 { print $1 }' | tr '|\\' '??')"
}
