//! Takes requests through planning and compiling, many at a time.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use judge_base::Fault;
use judge_model::{BuildRules, JudgingRules, Problem, Program, Role, Task};
use rayon::prelude::*;

use super::cargo::is_crate;
use super::plan::BuildPlan;
use super::{Build, BuildProfile, BuildRequest, Builder, Runnable};

/// Notes in a build what it was made from, so that its variants can be made later.
fn with_origin(build: Build, program: &Program) -> Build {
    if let Ok(runnable) = &build {
        runnable.variants.program.get_or_init(|| program.clone());
    }
    build
}

/// Whether the program could build differently for this problem than for a plain one.
fn build_depends_on_problem(problem: &Problem, program: &Program) -> bool {
    let JudgingRules { task, included, graders, build, .. } = &problem.rules;
    // The problem's name has a say in which file starts a folder.
    program.path().is_none_or(|path| path.is_dir() && !is_crate(path))
        || !included.folders.is_empty()
        || !graders.files.is_empty()
        || *build != BuildRules::default()
        || problem.rules.removes_prompts()
        || problem.rules.prelude.is_some()
        || !matches!(task, Task::Batch | Task::Interactive(_))
}

impl Builder {
    pub fn build(&self, request: BuildRequest, profile: BuildProfile) -> Build {
        with_origin(self.build_planned(self.plan(request)?, profile), request.program)
    }

    /// Builds one of the problem's own programs, whose failure to build is a fault.
    pub fn build_as(&self, role: Role, request: BuildRequest) -> Result<Arc<Runnable>, Fault> {
        let build = self.build(request, BuildProfile::Release);
        build.map_err(|failure| failure.as_fault(role, request.program))
    }

    /// Says how many programs are about to be previewed, so that work which they share can be done first.
    pub fn expect_programs(&self, count: usize) {
        self.headers.expect_programs(count);
    }

    /// Builds in parallel. A program that is requested twice is built once.
    pub fn build_all<'a>(
        &self,
        requests: &[BuildRequest<'a>],
        profile: BuildProfile,
    ) -> Vec<Build> {
        let (mut distinct, mut known) = (Vec::new(), HashMap::new());
        let mut place_of = |request: BuildRequest<'a>| {
            let problem = request
                .problem
                .filter(|problem| build_depends_on_problem(problem, request.program));
            // Several problems may share one folder.
            let identity = problem.map(|problem| (&problem.meta.root, &problem.meta.name));
            *known.entry((request.program, identity, request.is_tool)).or_insert_with(|| {
                distinct.push(request);
                distinct.len() - 1
            })
        };
        let places: Vec<_> = requests.iter().map(|request| place_of(*request)).collect();
        self.expect_programs(distinct.len());
        let builds = self.workers.install(|| self.build_distinct(&distinct, profile));
        places
            .into_iter()
            .map(|place| with_origin(builds[&place].clone(), distinct[place].program))
            .collect()
    }

    /// The crates of one workspace are built by one call of cargo, and every other program by itself.
    fn build_distinct(
        &self,
        requests: &[BuildRequest],
        profile: BuildProfile,
    ) -> BTreeMap<usize, Build> {
        let plans: Vec<_> = requests.par_iter().map(|request| self.plan(*request)).collect();
        let (mut workspaces, mut singles) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (place, plan) in plans.into_iter().enumerate() {
            match plan {
                Ok(BuildPlan::Cargo(package)) => {
                    workspaces.entry(package.root.clone()).or_default().push((place, package))
                }
                other => singles.push((place, other)),
            }
        }
        let together = workspaces.into_par_iter().flat_map_iter(|(_, members)| {
            let (places, crates): (Vec<usize>, Vec<_>) =
                members.iter().map(|(place, package)| (*place, package)).unzip();
            places.into_iter().zip(self.build_crates(&crates, profile))
        });
        let alone = singles.into_par_iter().with_max_len(1).map(|(place, plan)| {
            self.headers.count_program(place as u64);
            (place, plan.and_then(|plan| self.build_planned(plan, profile)))
        });
        together.chain(alone).collect()
    }

    pub(super) fn build_planned(&self, plan: BuildPlan, profile: BuildProfile) -> Build {
        match plan {
            BuildPlan::Prebuilt(runnable) => Ok(runnable),
            BuildPlan::Compile(sources) => self.compile_with_grader(sources, profile),
            BuildPlan::Scripts(sources) => {
                self.script_setup(&sources).compile(&sources, BuildProfile::Release).map(Arc::new)
            }
            BuildPlan::Cargo(package) => self.build_crates(&[&package], profile).remove(0),
        }
    }
}
