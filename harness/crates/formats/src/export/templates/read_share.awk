# Reads a tool's message, and sets `share` from 0 to 1. It is given the tool's `protocol` and exit
# `code`, the `score` that a CMS checker printed, and the `feedback` folder of a Kattis validator.
# Points are out of `full_score`. If that is 0, they must be 0, and if it is "ignore", they are not read.
# Only a score at the very start of the message counts, as a later one may be quoted from the output.
NR == 1 { said = $0; first = $1; second = $2; third = $3 }
END {
    OFMT = "%.10g"
    share = ""
    if (protocol == "cms") {
        if (code == 0) share = score
    } else if (protocol == "kattis") {
        if (code == 43) share = 0
        if (code == 42 && (getline share < (feedback "score_multiplier.txt")) < 1) {
            has_points = full_score != "ignore" && (getline share < (feedback "score.txt")) > 0
            if (!has_points) share = 1
        }
        getline said < (feedback "judgemessage.txt")
    } else if (code == 7) {
        share = first == "points" ? second : first
        has_points = 1
    } else if (first == "partially" && second == "correct") {
        share = substr(third, 2, length(third) - 2) "e-2"
    } else if (code == 0) {
        share = 1
    } else if (code == 1 || code == 2 || code == 4 || code == 8) {
        share = 0
    }
    if (share !~ /^[ \t]*[+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)?[ \t\r]*$/) {
        print "the tool failed with exit code " code ": " said > "/dev/stderr"
        exit 1
    }
    if (has_points && share + 0 > 0) {
        if (full_score + 0 == 0 || share + 0 > full_score + 1e-6) {
            print "the tool gave " share " points, but the full score is unknown or lower" > "/dev/stderr"
            exit 1
        }
        share = share / full_score
    }
    share = share + 0 > 1 ? 1 : share + 0
}
