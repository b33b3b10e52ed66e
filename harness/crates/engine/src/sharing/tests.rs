use super::*;

const JOBS: usize = 64;
/// The simulated clock moves in steps of an ordinary run.
const STEP: Duration = Duration::from_millis(50);
const TIME_LIMIT: Duration = Duration::from_secs(2);
/// A close call takes 1.2 times the limit.
const CLOSE_CALL_STEPS: u32 = 48;

#[derive(Clone, Copy)]
enum Job {
    Idle,
    Running { until: u32, is_close: bool },
    Waiting { since: u32 },
    Rerunning { until: u32 },
}

/// How many runs are made in an hour if one in `rarity` is a close call. With no `quiet`, those are
/// run again at once, among all the others.
fn runs_in_an_hour(rarity: u32, quiet: Option<Quiet>) -> u32 {
    let (mut machine, mut jobs) = (Occupancy::default(), [Job::Idle; JOBS]);
    let (mut random, mut runs) = (fastrand::Rng::with_seed(1), 0);
    for now in 0..72_000 {
        for job in &mut jobs {
            match *job {
                Job::Running { until, is_close } if until == now => {
                    machine.end(None);
                    machine.waiting += usize::from(is_close);
                    *job = if is_close { Job::Waiting { since: now } } else { Job::Idle };
                }
                Job::Rerunning { until } if until == now => {
                    machine.end(quiet);
                    *job = Job::Idle;
                }
                _ => {}
            }
        }
        machine.demanded.clear();
        for (job, quiet) in jobs.iter().zip(quiet.iter().cycle()) {
            if matches!(job, Job::Waiting { since } if STEP * (now - since) >= quiet.patience) {
                machine.demanded.push(*quiet);
            }
        }
        // The others go first, as a real job takes its next run at once.
        for job in &mut jobs {
            if matches!(job, Job::Idle) && machine.has_room(None) {
                machine.start(None);
                runs += 1;
                let is_close = random.u32(..rarity) == 0;
                let until = now + if is_close { CLOSE_CALL_STEPS } else { 1 };
                *job = Job::Running { until, is_close };
            }
        }
        for job in &mut jobs {
            if matches!(job, Job::Waiting { .. }) && machine.has_room(quiet) {
                machine.waiting -= 1;
                machine.start(quiet);
                *job = Job::Rerunning { until: now + CLOSE_CALL_STEPS };
            }
        }
        assert!(machine.granted.iter().all(|quiet| machine.running <= quiet.most_runs));
    }
    runs
}

/// The manual gives these figures.
#[test]
fn close_calls_cost_64_jobs_far_less_than_an_empty_machine_would() {
    let percentages = [100_000, 10_000, 1000, 100].map(|rarity| {
        let ideal = runs_in_an_hour(rarity, None);
        let ways = [Quiet::for_close_call(JOBS, TIME_LIMIT), Quiet::ALONE];
        ways.map(|quiet| {
            (100.0 * f64::from(runs_in_an_hour(rarity, Some(quiet))) / f64::from(ideal)).round()
                as u32
        })
    });
    assert_eq!(percentages, [[99, 97], [91, 75], [73, 24], [59, 6]]);
}

#[test]
fn a_run_that_must_be_alone_waits_for_all_and_holds_all_back() {
    let machine = &SharedMachine::default();
    let first = machine.ordinary_turn();
    std::thread::scope(|threads| {
        let count = move |_turn: Turn| lock(&machine.occupancy).running;
        let alone = threads.spawn(move || {
            let turn = machine.quiet_turn(Quiet::ALONE);
            count(turn)
        });
        while lock(&machine.occupancy).demanded.is_empty() {
            std::thread::yield_now();
        }
        assert!(!lock(&machine.occupancy).has_room(None));
        let later = threads.spawn(move || count(machine.ordinary_turn()));
        drop(first);
        assert_eq!([alone, later].map(|thread| thread.join().unwrap()), [1, 1]);
    });
}
