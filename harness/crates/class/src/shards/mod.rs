//! Splits the grading of a class into shards, which different machines can grade.
//!
//! `identity` gives the digests by which the shards of one job know each other, and [`slurm`] runs
//! them on a cluster.

mod identity;
pub mod slurm;

pub(crate) use identity::identify;
