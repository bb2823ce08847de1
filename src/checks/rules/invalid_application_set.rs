//! An ApplicationSet that Argo CD would not expand, or not in full.

use crate::argo::{Fault, Refusal, SetFault};
use crate::checks::grade::Impact;
use crate::checks::{Finding, Mention, Rule};
use crate::go_template::Fault as TemplateFault;
use crate::world::World;

const NOTHING_CHANGES: &str =
    "The ApplicationSet reports an error, and none of its Applications is created or updated.";
const ONE_IS_MISSING: &str =
    "The ApplicationSet reports an error, and that Application is not created.";

pub fn check(world: &World) -> Vec<Finding> {
    let mut findings = Vec::new();
    for refusal in &world.environment.refusals {
        if let Fault::Set(fault) = &refusal.fault {
            findings.push(describe(refusal, fault));
        }
    }
    findings
}

fn describe(refusal: &Refusal, fault: &SetFault) -> Finding {
    let (problem, help) = wording(fault);
    let subject = Mention::object(&refusal.owner, refusal.offset, "here");
    let finding = Finding::new(
        Rule::InvalidApplicationSet,
        subject,
        format!("{} {problem}", refusal.owner.written),
    )
    .help(help);
    match fault {
        SetFault::FutilePattern(_) => finding
            .impact(Impact::Ignored)
            .effect("Argo CD silently ignores the pattern."),
        SetFault::InvalidName(_) | SetFault::DuplicateName(_) => finding.effect(ONE_IS_MISSING),
        SetFault::LiteralTag(_) => finding.effect(
            "The text is copied into the Application unchanged, so the Application is \
                 refused or never syncs.",
        ),
        _ => finding.effect(NOTHING_CHANGES),
    }
}

/// What is wrong, and what to do.
fn wording(fault: &SetFault) -> (String, &'static str) {
    match fault {
        SetFault::Template(fault) => template_wording(fault),
        SetFault::LiteralTag(tag) if tag.starts_with('.') => (
            format!("has `{{{{{tag}}}}}`, but no `goTemplate: true`"),
            "Set `goTemplate: true`, or remove the leading dot.",
        ),
        SetFault::LiteralTag(tag) => (
            format!("has `{{{{{tag}}}}}`, which is not a parameter of its generator"),
            "Correct the name, or give every element that parameter.",
        ),
        SetFault::InvalidName(name) if name.contains("e+") => (
            format!("generates an Application named `{name}`, which is not a valid name"),
            "Put the number in quotes. Go prints a long one with an exponent.",
        ),
        SetFault::InvalidName(name) => (
            format!("generates an Application named `{name}`, which is not a valid name"),
            "A name has only lower-case letters, digits, `-` and `.`. Check that each parameter \
             exists, and use its normalized form.",
        ),
        SetFault::DuplicateName(name) => (
            format!("generates more than one Application named `{name}`"),
            "Add a parameter that differs between them to the name.",
        ),
        SetFault::MatrixClash(key) => (
            format!(
                "has a matrix generator whose child generators give different values for `{key}`"
            ),
            "Rename the parameter in one of them. For a git generator, set `pathParamPrefix`.",
        ),
        SetFault::DuplicateMergeKey => (
            "has a merge generator in which two results of one child generator have the same \
             merge keys"
                .into(),
            "Choose merge keys that tell them apart. With `goTemplate`, a merge key cannot be \
             nested.",
        ),
        SetFault::NotAString(key) => (
            format!("has a list element whose `{key}` is not a string"),
            "Put the value in quotes, or set `goTemplate: true`.",
        ),
        SetFault::InvalidFile(path) => (
            format!("reads {path}, which is neither a map nor a list of maps"),
            "Fix the file, or narrow the pattern. In this pattern, `*` also matches slashes.",
        ),
        SetFault::Malformed(what) => (
            format!("cannot be expanded: {what}"),
            "Correct the ApplicationSet.",
        ),
        SetFault::FutilePattern(pattern) => (
            format!("has the directory pattern `{pattern}`, which matches nothing"),
            "Write it without `./` or `/` at its start, and without `/` at its end.",
        ),
    }
}

fn template_wording(fault: &TemplateFault) -> (String, &'static str) {
    const WITH_DOT: &str =
        "With `goTemplate: true`, a parameter starts with a dot, as in `{{.path.basename}}`.";
    match fault {
        TemplateFault::NoSuchFunction(name) => (
            format!("calls `{name}`, which is not a template function"),
            WITH_DOT,
        ),
        TemplateFault::WrongArgumentCount(name) => (
            format!("calls `{name}` with the wrong number of arguments"),
            WITH_DOT,
        ),
        TemplateFault::MissingKey(key) => (
            format!(
                "reads the parameter `{key}`, which is missing from one of its generator's results"
            ),
            "With `missingkey=error`, give every result that key, or read it with `dig`.",
        ),
        TemplateFault::MapOfStrings(name) => (
            format!("gives `{name}` the labels or annotations of a cluster, which it cannot take"),
            "Read them with `index`, as in `index .metadata.labels \"tier\" | default \"basic\"`.",
        ),
        TemplateFault::Failed => (
            "has a template that stops with `fail`".into(),
            "Give the template the parameters that it checks for.",
        ),
        _ => (
            "has a string that is not a valid Go template".into(),
            "Each string is a separate template, so an `if` must end in the string where it \
             starts. For conditions that span fields, use `templatePatch`.",
        ),
    }
}
