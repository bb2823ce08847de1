//! Each file in `testdata/hazards` has examples of one family of faults, each with its near miss.

use crate::support::examples::faults_in;

#[track_caller]
fn check(family: &str) {
    let faults = faults_in(&format!("testdata/hazards/{family}.diff"));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn sync_options_count_where_and_when_argo_cd_reads_them() {
    check("sync-options");
}

#[test]
fn what_only_looks_like_a_fault_of_order_is_quiet() {
    check("lookalikes");
}
