//! The ways in which problems are kept on disk. Every format becomes the same `Problem`, and nothing
//! here runs a program. The [`table`] picks a package format's reader, or else [`loose`].

pub mod claims;
mod cms;
pub mod companion;
pub mod context;
pub mod description;
mod duplicates;
pub mod editors;
mod kattis;
mod library_checker;
pub mod loose;
mod olympiad;
mod package_files;
mod polygon;
pub mod select;
pub mod store;
pub mod subtasks;
pub mod table;
pub mod tasks;
mod tps;
mod yaml;
