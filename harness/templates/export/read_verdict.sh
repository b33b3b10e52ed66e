# judge_with TOOL PROTOCOL [ARG]... runs a checker or interactor on $input, $output and $answer, with
# $work for its files. It sets $share from 0 to 1, and leaves the tool's words in $work/said.
judge_with() {
    tool=$1 protocol=$2
    shift 2
    case $protocol in
        testlib) "$tool" "$input" "$output" "$answer" "$@" 2> "$work/said" ;;
        kattis) "$tool" "$input" "$answer" "$work/" "$@" 2> "$work/said" ;;
        cms) "$tool" "$input" "$answer" "$output" "$@" 2> "$work/said" > "$work/share" ;;
    esac
    code=$?
    case $protocol:$code in
        kattis:42) share=$(cat "$work/score_multiplier.txt" 2> /dev/null || echo 1) ;;
        kattis:43) share=0 ;;
        cms:0) read -r share rest < "$work/share" ;;
        testlib:*) read_testlib ;;
        *) share= ;;
    esac
    [ ! -s "$work/judgemessage.txt" ] || cat "$work/judgemessage.txt" > "$work/said"
    case $share in
        '' | *[!0-9.eE+-]*) echo "the tool failed with exit code $code" | cat - "$work/said" >&2; exit 1 ;;
        0 | 1) ;;
        *) share=$(awk "BEGIN { print ($share >= 1 ? 1 : $share + 0) }") ;;
    esac
}

# Only a score at the very start of the message is read, as a later one may be quoted from the output.
read_testlib() {
    first= second= third= share=
    read -r first second third rest < "$work/said"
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
