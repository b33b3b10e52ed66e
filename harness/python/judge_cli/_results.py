"""What comes back for a request."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields
from typing import Any


class JudgeError(Exception):
    """A request was not judged. That says nothing about its program."""


class BadRequest(JudgeError, ValueError):
    """The request itself is wrong, as with an unknown key or language."""


@dataclass(frozen=True)
class CaseResult:
    name: str
    verdict: str
    cpu_ms: float
    wall_ms: float
    memory_kib: int
    message: str = ""
    output: str | None = None
    """What the program printed, if the case had no answer."""
    output_is_cut: bool = False


class Result:
    """The result of one request.

    If it was not judged, `error` says why, and whatever would describe the program raises that
    error. So such a result cannot be counted as a wrong program by mistake.
    """

    def __init__(self, json: dict[str, Any]) -> None:
        self.json = json
        """The line that `judge batch` gave, with every field."""
        self.id: Any = json.get("id")
        self.error: JudgeError | None = None
        if "error" in json:
            kind = BadRequest if json.get("is_bad_request") else JudgeError
            self.error = kind(json["error"])
            return
        for part in [json, *json["cases"]]:
            if part["verdict"] == "JE":
                self.error = JudgeError(part["message"])
                return

    def _judged(self) -> dict[str, Any]:
        if self.error is not None:
            raise self.error
        return self.json

    @property
    def verdict(self) -> str:
        """AC, or the verdict of the first failure. It is SKIP if a case had no answer to check."""
        return str(self._judged()["verdict"])

    @property
    def passed(self) -> bool:
        return self.verdict == "AC"

    @property
    def score(self) -> float:
        return float(self._judged()["score"])

    @property
    def max_score(self) -> float:
        return float(self._judged()["max_score"])

    @property
    def message(self) -> str:
        return str(self._judged()["message"])

    @property
    def sandbox(self) -> str:
        """The name of the sandbox that the program ran under."""
        return str(self._judged()["sandbox"])

    @property
    def cases(self) -> list[CaseResult]:
        names = [field.name for field in fields(CaseResult)]
        return [
            CaseResult(**{name: case[name] for name in names if name in case})
            for case in self._judged()["cases"]
        ]

    def __repr__(self) -> str:
        if self.error is not None:
            return f"Result(id={self.id!r}, error={self.error!r})"
        return f"Result(id={self.id!r}, verdict={self.verdict!r}, message={self.message!r})"


def pass_at_k(n: int, correct: int, k: int) -> float:
    """The chance that k programs, drawn from n of which `correct` pass, include one that passes."""
    if not 0 <= correct <= n:
        raise ValueError(f"{correct} of {n} programs cannot be correct")
    if not 1 <= k <= n:
        raise ValueError(
            f"k must be from 1 to the number of programs, {n}, and not {k}"
        )
    return 1 - math.comb(n - correct, k) / math.comb(n, k)
