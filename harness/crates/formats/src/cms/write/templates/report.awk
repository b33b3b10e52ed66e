# Prints `share` as CMS reads it. With `whole` set, only a full share counts. Contestants see the first
# line of standard error, so only a checker that was written for CMS may put its own words there.
NR == 1 { said = $0 }
END {
    OFMT = "%.10g"
    if (whole && share < 1) share = 0
    print share + 0
    if (protocol == "cms") {
        print said > "/dev/stderr"
        exit
    }
    print "translate:" (share == 1 ? "success" : share > 0 ? "partial" : "wrong") > "/dev/stderr"
    # CMS refuses control characters, and any byte that is not UTF-8.
    gsub(/[^ -~]/, "?", said)
    if (said != "") print "ADMIN_MESSAGE: " said > "/dev/stderr"
}
