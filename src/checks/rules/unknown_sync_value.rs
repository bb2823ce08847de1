//! A hook type, delete policy or sync option that Argo CD does not know.

use std::sync::LazyLock;

use crate::argo::annotation::{DELETE_POLICY, HELM_DELETE_POLICY, HELM_HOOK, HOOK, OPTIONS};
use crate::argo::application::written_options;
use crate::argo::values;
use crate::checks::grade::Impact;
use crate::checks::unread_values::{self, Fault};
use crate::checks::{Finding, Mention, Repair, Rule};
use crate::graph::Member;
use crate::sync::ScheduledUnit;
use crate::text::{clipped, listed, nearest};
use crate::world::World;
use crate::yaml::Node;

const HOOKS: [&str; 7] = [
    "PreSync",
    "Sync",
    "PostSync",
    "SyncFail",
    "Skip",
    "PostDelete",
    "PreDelete",
];

const IGNORED: &str =
    "Values are compared exactly, case included, and an unknown one is silently ignored.";
const SYNC_OPTION: &str = "sync option";

const POLICIES: [&str; 3] = ["BeforeHookCreation", "HookSucceeded", "HookFailed"];
const HELM_POLICIES: [&str; 3] = ["before-hook-creation", "hook-succeeded", "hook-failed"];
#[rustfmt::skip]
const HELM_HOOKS: [&str; 12] = [
    "pre-install", "pre-upgrade", "post-install", "post-upgrade", "pre-delete", "post-delete", "pre-rollback",
    "post-rollback", "crd-install", "test", "test-success", "test-failure",
];
/// The sync options that are either `=true` or `=false`.
#[rustfmt::skip]
const SWITCHES: [&str; 13] = [
    "SkipDryRunOnMissingResource", "Validate", "PruneLast", "Replace", "Force", "ServerSideApply", "Prune", "Delete",
    "ApplyOutOfSyncOnly", "ClientSideApplyMigration", "CreateNamespace", "FailOnSharedResource", "RespectIgnoreDifferences",
];
#[rustfmt::skip]
const OTHER_OPTIONS: [&str; 5] = [
    "Prune=confirm", "Delete=confirm", "PrunePropagationPolicy=foreground", "PrunePropagationPolicy=background",
    "PrunePropagationPolicy=orphan",
];

static SYNC_OPTIONS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let switches = SWITCHES
        .iter()
        .flat_map(|name| [format!("{name}=true"), format!("{name}=false")]);
    switches.chain(OTHER_OPTIONS.map(String::from)).collect()
});

/// The values that one annotation takes.
struct Vocabulary {
    /// What messages call one of them.
    noun: &'static str,
    words: Vec<&'static str>,
}

impl Vocabulary {
    fn of(annotation: &str, has_own_hook: bool) -> Option<Self> {
        let (noun, words) = match annotation {
            HOOK => ("hook type", HOOKS.to_vec()),
            // Argo CD's own annotation wins over Helm's.
            HELM_HOOK if !has_own_hook => ("Helm hook type", HELM_HOOKS.to_vec()),
            DELETE_POLICY => ("delete policy", POLICIES.to_vec()),
            HELM_DELETE_POLICY => ("Helm delete policy", HELM_POLICIES.to_vec()),
            OPTIONS => return Some(Self::of_sync_options()),
            _ => return None,
        };
        Some(Self { noun, words })
    }

    fn of_sync_options() -> Self {
        Self {
            noun: SYNC_OPTION,
            words: SYNC_OPTIONS.iter().map(String::as_str).collect(),
        }
    }

    /// The word itself if it is known, and otherwise the one that it is a misspelling of.
    fn meant<'t>(&self, word: &'t str) -> Option<&'t str> {
        if self.words.contains(&word) {
            return Some(word);
        }
        nearest(word, self.words.iter().copied())
    }

    /// The start of a finding, without its effect and help.
    fn finding(&self, member: &Member, value: Node, unknown: &str) -> Finding {
        let subject = Mention::at(member.resource, value, "ignored");
        let message = format!(
            "{} has the unknown {} `{}`",
            member.key(),
            self.noun,
            clipped(unknown, 60)
        );
        // A sync option that is like no real one is only useless.
        let is_useless =
            self.noun == SYNC_OPTION && self.meant(unknown).is_none() && !names_an_option(unknown);
        Finding::new(Rule::UnknownSyncValue, subject, message).impact(if is_useless {
            Impact::Harmless
        } else {
            Impact::Ignored
        })
    }
}

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for member in unit.members.annotated() {
        for (key, value) in member.resource.annotations().entries() {
            findings.extend(check_annotation(member, key.str(), value));
        }
        findings.extend(check_application_options(member));
    }
    findings
}

/// The chart may fill in a template, so only a near miss counts.
pub fn check_values(world: &World) -> Vec<Finding> {
    unread_values::findings(world, Rule::UnknownSyncValue, |map| {
        map.entries.iter().find_map(|(name, text)| {
            let known = Vocabulary::of(name, map.entries.contains_key(HOOK))?;
            let (word, meant) = values(text)
                .find_map(|word| Some((word, known.meant(word).filter(|&meant| meant != word)?)))?;
            Some(Fault {
                what: format!("the unknown {} `{}`", known.noun, clipped(word, 60)),
                effect: IGNORED,
                help: format!("Write `{meant}`."),
            })
        })
    })
}

fn check_annotation(member: &Member, name: &str, value: Node) -> Option<Finding> {
    let known = Vocabulary::of(name, member.resource.annotations().get(HOOK).exists())?;
    let written: Vec<&str> = values(value.str()).collect();
    let is_hook_type = name == HOOK || name == HELM_HOOK;
    let unknown = match written.iter().find(|word| !known.words.contains(word)) {
        Some(word) => word,
        None if written.is_empty() && is_hook_type => "",
        None => return None,
    };
    let effect = if is_hook_type && member.directives.phases().next().is_none() {
        "A hook with no known type is never applied, not even as a regular resource."
    } else {
        IGNORED
    };
    let help = match known.meant(unknown) {
        Some(meant) => format!("Write `{meant}`."),
        None => format!("Remove it, or use one of {}.", listed(&known.words, 7)),
    };
    let corrected: Option<Vec<&str>> = written.iter().map(|word| known.meant(word)).collect();
    let repair = match corrected {
        Some(words) if !words.is_empty() => Some(Repair::set(member, name, &words.join(","))),
        _ => None,
    };
    Some(
        known
            .finding(member, value, unknown)
            .effect(effect)
            .help(help)
            .repairs(repair),
    )
}

fn check_application_options(member: &Member) -> Vec<Finding> {
    let options = written_options(member.resource);
    if options.is_empty() {
        return Vec::new();
    }
    let known = Vocabulary::of_sync_options();
    let mut findings = Vec::new();
    for option in options {
        let text = option.str();
        if text.contains("{{") || known.words.contains(&text) {
            continue;
        }
        let finding = known
            .finding(member, option, text)
            .effect(
                "Each list item must be exactly one known option; anything else is silently \
                 ignored.",
            )
            .help(
                known
                    .meant(text)
                    .map_or("Remove it.".into(), |meant| format!("Write `{meant}`.")),
            );
        findings.push(if text.starts_with("preserveResourcesOnDeletion") {
  finding.impact(Impact::Ignored).effect("It is no sync option, so it protects nothing: the resources are still deleted with their Application.")
   .help("Move it to the ApplicationSet's own `spec.syncPolicy`, as `preserveResourcesOnDeletion: true`.")
} else { finding });
    }
    findings
}

/// As `ServerSideApply` does without its value, or two options in one item.
fn names_an_option(text: &str) -> bool {
    let name = text.split(['=', ':', ' ', ',']).next().unwrap_or(text);
    nearest(name, SWITCHES).is_some() || SWITCHES.contains(&name)
}
