"""Starts one of the judge's Python drivers. The others in this folder are compiled only once.

start.py tester                                  runs tests, and holds no submission
start.py tester prelude                          tries the prelude that is its input
start.py call    SOURCE PRELUDE FUNCTION LOADING calls a function on one case
start.py tests   SOURCE PRELUDE FUNCTION LOADING answers a tester, or with `shared` is one
start.py program SOURCE PRELUDE FUNCTION LOADING runs a program after its prelude
"""

import sys

if sys.argv[1:] == ["tester", "prelude"]:
    from judge_calling import try_prelude as main
elif sys.argv[1] in ("call", "program"):
    from judge_calling import main
elif sys.argv[1] == "tests" and sys.argv[-1] != "shared":
    from judge_answering import main
else:
    from judge_testing import main

main()
