//! Snapshots of what the terminal shows, drawn from saved results so that no time or size varies.
//! After a deliberate change, run these tests with `UPDATE_EXPECT=1` and review the diff.

use expect_test::expect_file;

use crate::compatibility::released_files;
use crate::support::*;

#[test]
fn each_view_is_drawn_as_its_snapshot() {
    for name in ["run", "failure", "compare", "disagreement", "verify", "grade"] {
        let run = Run::of(judge_in(&released_files()).args(["report", &format!("{name}.json")]));
        expect_file![format!("../snapshots/{name}.txt")].assert_eq(&run.exits(0).stdout);
    }
}
