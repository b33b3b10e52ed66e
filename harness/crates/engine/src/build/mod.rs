//! Turns a [`Program`](judge_model::Program) into a [`Runnable`].
//!
//! A build has two steps. `plan` reads the program's files into memory and decides what kind of
//! program it is. Then `compile` (or `cargo`, for a crate) runs the compiler on copies of those
//! files, in the sandbox, unless the cache already holds the result. `dispatch` takes both steps.
//!
//! `setup` joins a row of the language table to this machine's `toolchain` and the user's
//! `libraries`. `files_read` says when a cached build is out of date, and `self_test` says whether
//! a failure is the program's or the toolchain's. `precompiled` makes C++ builds quicker.
//!
//! `grader` joins a problem's own `main` to a submission, and `joined_tests` its JUnit suite. A problem's
//! programs get the data files that they name from `neighbours`, and have their `assertions` turned on.

mod assertions;
mod builder;
mod cargo;
mod compile;
mod compiler;
mod conventions;
mod data_files;
mod dispatch;
mod drivers;
mod failure;
mod files_read;
mod flags;
mod gather;
mod grader;
mod header_choice;
mod host_tools;
mod imports;
mod installed;
mod joined_tests;
mod kit;
mod libraries;
mod locate;
mod memo;
mod neighbours;
mod notebook;
mod older_standard;
mod outputs;
mod places;
mod plan;
mod prebuilt;
mod precompiled;
mod problem_files;
mod profile;
mod python_package;
mod request;
mod runnable;
mod scripts;
mod self_test;
mod setup;
mod shims;
mod sources;
mod staged;
mod template;
mod toolchain;
mod variants;
mod whole;

pub use self::builder::Builder;
pub use self::compiler::BUILD_ADVICE;
pub use self::failure::{BuildFailure, CompileError};
pub use self::grader::GraderInUse;
pub use self::places::ways_to_start;
pub use self::precompiled::precompile_if_asked;
pub use self::profile::{BuildProfile, MemoryFill};
pub use self::request::{BuildRequest, need_of};
pub use self::runnable::{Build, Runnable};
pub use self::template::HeapBound;
