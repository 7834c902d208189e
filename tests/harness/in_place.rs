//! What `mutate --in-place` keeps, and what it says it did.

use crate::commands::with_bundle;

#[test]
fn a_file_keeps_its_owner_and_group() {
    // Only root can give a file away. Anyone else can choose among their own groups.
    let give_away = "chown 1234:5678 good.yaml || chgrp $(id -G | tr ' ' '\\n' | tail -n 1) good.yaml";
    let scratch = with_bundle();
    let before = scratch.sh(&format!("{give_away}; chmod 2750 good.yaml; stat -c '%u:%g %a' good.yaml")).stdout;
    let done = scratch.sh("usher mutate -b bundle -i good.yaml && stat -c '%u:%g %a' good.yaml").exits(0);
    assert_eq!(done.says("1 file changed").stdout, before);
}

#[test]
fn a_file_with_two_names_counts_once() {
    let done = with_bundle().sh("ln -s good.yaml link.yaml && usher mutate -b bundle -i good.yaml link.yaml");
    done.exits(0).says("1 file changed");
}

/// A file that is mounted on its own, as into a container, cannot be renamed over.
#[test]
fn a_file_that_cannot_be_replaced_is_not_counted() {
    let scratch = with_bundle();
    let mutate = "mount --bind other.yaml other.yaml && usher mutate -b bundle -i good.yaml other.yaml";
    let done = scratch.sh(&format!("cp good.yaml other.yaml && unshare --map-root-user --mount sh -c '{mutate}'"));
    done.says("cannot replace").exits(2).says("1 file changed");
    assert!(scratch.read("good.yaml").contains("TZ") && !scratch.read("other.yaml").contains("TZ"));
}
