import asyncio
import itertools
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from judge_cli import BadRequest, Judge, JudgeError, pass_at_k
from processes import descendants, is_alive, judges, wait_until

ECHO = "print(input())"


def echo(number):
    return {"id": number, "source": ECHO, "cases": [{"input": str(number)}]}


@pytest.fixture
def judge(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Judge(jobs=2, time="20s") as judge:
        yield judge
    assert judges() == []


def test_a_result_has_the_verdict_the_cases_and_the_sandbox(judge):
    cases = [
        {"input": "2", "answer": "2"},
        {"input": "3", "answer": "4"},
        {"input": "é"},
    ]
    result = judge.run(ECHO, cases=cases, id=("task", 1))
    assert (result.id, result.verdict, result.passed) == (("task", 1), "WA", False)
    assert [case.verdict for case in result.cases] == ["AC", "WA", "SKIP"]
    assert [case.output for case in result.cases] == [None, None, "é\n"]
    assert result.sandbox not in ("off", "partial", "")


def test_threads_and_tasks_each_get_their_own_result(judge):
    def printed(result):
        return int(result.cases[0].output)

    with ThreadPoolExecutor(8) as threads:
        results = threads.map(lambda number: judge.run(**echo(number)), range(24))
        assert list(map(printed, results)) == list(range(24))

    async def together():
        return await asyncio.gather(
            *(judge.arun(**echo(number)) for number in range(8))
        )

    assert list(map(printed, asyncio.run(together()))) == list(range(8))


def test_map_is_lazy_and_in_order(judge):
    numbers = itertools.count()
    results = itertools.islice(judge.map(map(echo, numbers)), 20)
    assert [(one.id, one.cases[0].output) for one in results] == [
        (at, f"{at}\n") for at in range(20)
    ]
    assert next(numbers) <= 20 + 2 * 64


def test_map_answers_the_requests_before_a_broken_one(judge):
    def requests():
        yield from map(echo, range(5))
        raise OSError("a damaged file")

    answered = []
    with pytest.raises(OSError, match="a damaged file"):
        answered.extend(one.id for one in judge.map(requests()))
    assert answered == list(range(5))


def test_what_was_not_judged_cannot_be_counted(judge):
    broken = {"source": "import os; os.abort()"}
    case = [{"input": "1", "answer": "1"}]
    requests = [
        {"source": ECHO, "cases": case, "language": "klingon"},
        {"source": ECHO, "cases": {1, 2}},
        {"source": ECHO, "cases": case, "checker": broken},
        {"source": ECHO, "tests": ["assert )"]},
        {"source": ECHO, "cases": case},
    ]
    *unjudged, judged = judge.map(requests)
    kinds = [type(result.error) for result in unjudged]
    assert kinds == [BadRequest, BadRequest, JudgeError, BadRequest] and judged.passed
    for result, request in zip(unjudged, requests):
        with pytest.raises(JudgeError):
            _ = result.verdict == "AC"
        with pytest.raises(JudgeError):
            judge.run(**request)


def test_a_killed_judge_loses_and_repeats_nothing(judge):
    seen = []
    for result in judge.map(map(echo, range(200))):
        seen.append((result.id, result.cases[0].output))
        if result.id in (3, 60):
            for pid in judges():
                os.kill(pid, signal.SIGKILL)
    assert seen == [(at, f"{at}\n") for at in range(200)]


def test_only_the_request_that_kills_the_judge_is_blamed(tmp_path):
    stand_in = tmp_path / "judge"
    stand_in.write_text(f"""#!{sys.executable}
import json, os, sys
for request in map(json.loads, sys.stdin):
    if request["source"] == "fatal":
        os.kill(os.getpid(), 9)
    print(json.dumps({{"id": request["id"], "verdict": "AC", "cases": []}}), flush=True)
""")
    stand_in.chmod(0o755)
    with Judge(executable=stand_in) as judge:
        results = judge.map({"source": source} for source in ["a", "fatal", "b", "c"])
        assert [result.error is None for result in results] == [True, False, True, True]


def test_a_judge_that_cannot_start_says_why():
    for options, words in [
        ({"flags": ["--no-such"]}, "--no-such"),
        ({"executable": "/absent"}, "/absent"),
    ]:
        with Judge(**options) as judge, pytest.raises(JudgeError, match=words):
            judge.run(**echo(1))


def test_closing_ends_a_running_program_and_answers_its_caller(judge):
    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(
            judge.run, "import time; time.sleep(19)", cases=[{"input": ""}]
        )
        wait_until(lambda: len(descendants(os.getpid())) >= 3)
        started = descendants(os.getpid())
        judge.close()
        assert isinstance(waiting.exception(), JudgeError)
    wait_until(lambda: not any(map(is_alive, started)))
    with pytest.raises(RuntimeError):
        judge.run(**echo(1))


def test_cancelled_requests_are_stopped_and_the_others_answered(judge):
    sleeper = {
        "source": "import time; time.sleep(600)",
        "cases": [{"input": ""}],
        "time": "600s",
    }

    async def cancel_some():
        tasks = [asyncio.create_task(judge.arun(**sleeper)) for _ in range(9)]
        wanted = asyncio.create_task(judge.arun(**echo(1)))
        await asyncio.sleep(0)
        wait_until(lambda: len(descendants(os.getpid())) >= 4)
        started = descendants(os.getpid())
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        wait_until(lambda: not any(map(is_alive, started)))
        return await wanted

    assert asyncio.run(cancel_some()).cases[0].output == "1\n"


def test_a_null_of_a_table_is_a_field_left_out(judge):
    result = judge.run(**echo(1), language=float("nan"), tests=None, time=float("nan"))
    assert result.cases[0].output == "1\n" and result.json["limits"]["time_ms"] == 20000


def test_the_language_flag_gives_the_default():
    for flags in ["--language", "shell"], ["--language=shell"]:
        with Judge(flags=flags, time="20s") as judge:
            assert judge.run("echo 1", cases=[{"input": "", "answer": "1"}]).passed


def test_a_fork_waits_for_a_judge_that_is_starting(judge, monkeypatch):
    is_starting, may_start, is_started = (threading.Event() for _ in range(3))
    popen = subprocess.Popen

    def held_back(*args, **options):
        is_starting.set()
        may_start.wait()
        process = popen(*args, **options)
        is_started.set()
        return process

    monkeypatch.setattr(subprocess, "Popen", held_back)
    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(judge.run, **echo(1))
        is_starting.wait()
        threading.Timer(0.2, may_start.set).start()
        fork = multiprocessing.get_context("fork").Process(
            target=lambda: sys.exit(not is_started.is_set())
        )
        fork.start()
        fork.join()
        assert fork.exitcode == 0 and waiting.result().id == 1


def test_a_forked_process_does_not_wait_for_its_parents_map(judge):
    def in_fork():
        with pytest.raises(RuntimeError, match="forked"):
            next(results)

    results = judge.map(map(echo, range(5)))
    next(results)
    fork = multiprocessing.get_context("fork").Process(target=in_fork)
    fork.start()
    fork.join()
    assert fork.exitcode == 0 and [one.id for one in results] == [1, 2, 3, 4]


def test_a_forked_process_starts_a_judge_of_its_own(judge):
    def in_fork():
        assert judge.run(**echo(2)).cases[0].output == "2\n"
        judge.close()

    judge.run(**echo(1))
    fork = multiprocessing.get_context("fork").Process(target=in_fork)
    fork.start()
    fork.join()
    assert fork.exitcode == 0 and judge.run(**echo(3)).id == 3


@pytest.mark.parametrize("is_killed", [False, True])
def test_the_judge_ends_with_a_program_that_never_closes_it(is_killed, tmp_path):
    script = f"from judge_cli import Judge; j = Judge(); print(j.run(**{echo(1)}), flush=True); input()"
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=pipe, stdout=pipe, cwd=tmp_path
    ) as user:
        user.stdout.readline()
        started = descendants(user.pid)
        assert judges(user.pid)
        if is_killed:
            user.kill()
        else:
            user.stdin.write(b"\n")
    wait_until(lambda: not any(map(is_alive, started)))


def test_pass_at_k_is_the_share_of_draws_with_a_correct_program():
    for n, correct, k in itertools.product([5], range(6), range(1, 6)):
        draws = list(itertools.combinations(range(n), k))
        share = sum(min(draw) < correct for draw in draws) / len(draws)
        assert pass_at_k(n, correct, k) == pytest.approx(share)
    for wrong in [(3, 4, 1), (3, 1, 4), (3, 1, 0)]:
        with pytest.raises(ValueError):
            pass_at_k(*wrong)
