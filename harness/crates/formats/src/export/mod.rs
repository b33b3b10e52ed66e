//! What the writers of all formats share.
//!
//! The `export` command gathers an [`Export`], and a format's writer fills an [`ExportedPackage`] from
//! it. So any format that can be read can be written as any other. A writer refuses what would change
//! every verdict, such as a kind of task that its format lacks. It warns of any lesser loss.

pub(crate) mod adapters;
pub(crate) mod bundle;
mod comments;
pub(crate) mod description;
pub(crate) mod examples;
mod gathered;
mod graders;
pub(crate) mod groups;
mod kit;
pub(crate) mod markdown;
pub(crate) mod package;
mod pdf;
pub(crate) mod statement;
pub(crate) mod values;

pub use bundle::plain_program;
pub use description::Description;
pub use gathered::Export;
pub use kit::kit;
pub use package::{ExportedPackage, StatementToTypeset, ToolToBuild, ensure_free};
