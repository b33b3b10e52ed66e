"""Judges programs from Python, in a sandbox. It is a thin client of `judge batch`."""

from ._client import Judge
from ._results import BadRequest, CaseResult, JudgeError, Result, pass_at_k

__all__ = ["BadRequest", "CaseResult", "Judge", "JudgeError", "Result", "pass_at_k"]
