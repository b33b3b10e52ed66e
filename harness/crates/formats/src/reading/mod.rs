//! What the readers of several formats share.

pub mod command_words;
pub mod duplicates;
pub mod jury;
pub mod no_cases;
pub mod olympiad;
pub mod package_files;
pub mod remarks;
pub mod sample_names;
pub mod task_kinds;
pub mod yaml;
