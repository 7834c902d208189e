//! `usher explain`.

use crate::bundles::PRESET;
use crate::support::cli::Scratch;

#[test]
fn the_rules_of_a_namespace_show_which_would_deny_once_configured() {
    let listed = Scratch::new().sh("usher explain -n shop").exits(0).stdout;
    let line_of = |id: &str| listed.lines().find(|line| line.contains(id)).unwrap();
    assert!(line_of("delete-protected").ends_with("denies as soon as a Policy sets `protect`"), "{listed}");
    assert!(line_of("preset-conflict").ends_with("default"), "{listed}");
}

#[test]
fn explain_says_that_a_preset_without_a_namespace_follows_the_flag() {
    let scratch = Scratch::new();
    scratch.write("preset.yaml", PRESET).sh("usher explain -n shop -b preset.yaml").exits(0).says("has no namespace");
    assert!(!scratch.sh("usher explain -n default -b preset.yaml").exits(0).stdout.contains("has no namespace"));
}

#[test]
fn the_list_of_rules_says_that_it_ignores_the_levels_of_a_bundle() {
    let scratch = Scratch::new();
    scratch.sh("usher explain -b $REPOSITORY/bundles/starter").exits(0).says("these are the default levels");
    assert_eq!(scratch.sh("usher explain").exits(0).stderr, "");
}
