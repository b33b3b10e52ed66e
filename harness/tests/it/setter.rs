//! Building a problem.
