use std::time::Duration;

use judge_model::Limits;
use judge_sandbox::ProcessOutcome;

use super::*;

fn finished(
    end: Termination,
    stop_reason: Option<StopReason>,
    cpu_ms: u64,
    said: &str,
) -> Finished {
    let cpu = Duration::from_millis(cpu_ms);
    let outcome = ProcessOutcome { stop_reason, cpu, wall: cpu, ..ProcessOutcome::unmeasured(end) };
    let mut finished = Finished::silent(outcome);
    finished.stderr.push(said.as_bytes());
    finished
}

/// The verdict on a run under the default limits, in a language whose time factor is 1.5.
fn verdict_on(finished: &Finished) -> Option<Verdict> {
    let mut runnable = Runnable::default();
    runnable.time_factor = Some(1.5);
    runnable.out_of_memory = vec!["heap is spent".into()];
    let limits = RunLimits::new(&Limits::default(), &runnable, 0.0, Size(0));
    failure(finished, &runnable, &limits).map(|judgement| judgement.verdict)
}

fn verdict(end: Termination, stop_reason: Option<StopReason>, cpu_ms: u64) -> Option<Verdict> {
    verdict_on(&finished(end, stop_reason, cpu_ms, ""))
}

#[test]
fn a_passed_limit_comes_before_a_crash() {
    let (clean, crash) = (Termination::Exit(0), Termination::Exit(1));
    assert_eq!(verdict(clean, None, 3000), None);
    assert_eq!(verdict(clean, None, 3001), Some(Verdict::Tle));
    assert_eq!(verdict(crash, None, 3001), Some(Verdict::Tle));
    assert_eq!(verdict(crash, None, 1), Some(Verdict::Re));
    assert_eq!(verdict(crash, Some(StopReason::Memory), 3001), Some(Verdict::Mle));
    assert_eq!(verdict(crash, Some(StopReason::Disk), 1), Some(Verdict::Ole));
    assert_eq!(verdict(crash, Some(StopReason::Stopped), 1), None);
}

#[test]
fn a_run_is_stopped_only_past_its_limits() {
    let limits = RunLimits::new(&Limits::default(), &Runnable::default(), 0.0, Size::mib(50));
    assert_eq!([limits.resources.cpu, limits.resources.idle], [Duration::from_secs(3); 2]);
    assert_eq!((limits.output, limits.resources.disk), (Size::mib(100), Size::mib(100).0));
    let short = Limits { time: Time::secs(1), ..Limits::default() };
    assert_eq!(
        RunLimits::new(&short, &Runnable::default(), 0.0, Size(0)).resources.idle,
        Duration::from_secs(2)
    );
    let generous = Limits { time: Time::secs(7), ..short }.for_reference();
    assert_eq!((generous.time, generous.memory), (Time::secs(70), Size::mib(2048)));
}

#[test]
fn the_users_phrases_about_memory_matter_only_after_a_crash() {
    let saying = |code, said| verdict_on(&finished(Termination::Exit(code), None, 1, said));
    assert_eq!(saying(1, "heap is spent"), Some(Verdict::Mle));
    assert_eq!(saying(1, "MemoryError"), Some(Verdict::Re));
    assert_eq!(saying(0, "heap is spent"), None);
}

#[test]
fn a_refusal_of_memory_explains_a_failure_but_never_makes_one() {
    for (code, expected) in [(1, Some(Verdict::Mle)), (0, None)] {
        let mut refused = finished(Termination::Exit(code), None, 1, "");
        refused.outcome.was_refused_memory = true;
        assert_eq!(verdict_on(&refused), expected);
    }
}

#[test]
fn a_tools_failure_says_how_it_ended_and_what_it_said() {
    let resources =
        RunLimits::new(&Limits::default(), &Runnable::default(), 0.0, Size(0)).resources;
    let traced = finished(Termination::Exit(1), None, 1, "Traceback (most recent call last)");
    assert_eq!(
        tool_failure(&traced, &resources),
        "ended with exit code 1: Traceback (most recent call last)"
    );
    let hung = finished(Termination::Signal(9), Some(StopReason::Idle), 1, "");
    assert_eq!(tool_failure(&hung, &resources), "hung: it was idle for 3 s");
    assert!(shows_crash(&traced) && !shows_crash(&hung));
}

#[test]
fn a_time_over_the_limit_never_reads_as_the_limit() {
    assert_eq!(time_over(Duration::from_micros(1_002_500), Time::secs(1)), "1002.5 ms");
    assert_eq!(time_over(Duration::from_millis(1_250), Time::secs(1)), "1.25 s");
}
