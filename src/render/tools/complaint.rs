//! Says why kustomize or helm failed, without the values that it printed.
//!
//! The tools quote values, lines and whole objects, and any of those can be secret. So a fault that wavelint knows is
//! told in its own words, and any other message is masked.

use std::path::{Path, PathBuf};

use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use super::helm_guard;
use super::masking::Vocabulary;
use crate::paths::normalized;
use crate::render::materials::Materials;
use crate::text::{clipped, nearest};

/// A tool's reason for failing, in words that are safe to show.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Complaint {
    pub kind: ComplaintKind,
    pub cause: String,
    /// All that the tool printed. It is not safe to show.
    pub printed: String,
    /// The place among the materials of the file that is at fault.
    pub place: Option<PathBuf>,
    pub line: Option<usize>,
    /// The fault is known to be in the input, so another try would meet it again.
    pub is_repeatable: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum ComplaintKind {
    MissingFile,
    InvalidYaml,
    /// A patch or a replacement is for an object that the build does not have.
    MissingTarget,
    OutsideRoot,
    Duplicate,
    /// Helm reads every template before it looks at a value.
    InvalidTemplate,
    Other,
}

/// An object as kustomize names it: `Deployment.v1.apps/web.[noNs]`.
const OBJECT: &str = r"([A-Z]\w*)\.[\w.\[\]-]+(/[\w.:-]+?)\.(?:\[noNs\]|[a-z0-9-]+)(?:[^\w.]|$)";

/// A regular expression for what a tool says, and wavelint's phrase for it. What the expression captures replaces `{}`.
/// It replaces `{template}` only if a template file has that text, and `{field}` only if it resembles a known field.
/// The first row that matches counts.
#[rustfmt::skip]
const KNOWN_FAULTS: [(&str, &str, ComplaintKind); 36] = {
    use ComplaintKind::{Duplicate, InvalidTemplate, InvalidYaml, MissingFile, MissingTarget, Other, OutsideRoot};
    [
        (r#"Error: parse error at \([^)]*\): function "(\w+)" not defined"#, "a template calls the unknown function `{template}`", InvalidTemplate),
        (r"Error: parse error at \(", "a template is not valid", InvalidTemplate),
        (r"execution error at \(", "a template stops with `fail` or `required`", Other),
        (r"at <(\$?[\w.]+)>:\s*nil pointer", "a template reads `{template}`, but its parent value is not set", Other),
        (r#"function "(\w+)" not defined"#, "a template calls the unknown function `{template}`", Other),
        (r#"no template "([\w./-]+)""#, "no template is named `{template}`", Other),
        (r"parse error (?:at|in) \(", "a template is not valid", Other),
        (r"executing .* at <(\$?[\w.]+)[ >]", "a template fails at `{template}`", Other),
        (r#"executing ""#, "a template fails", Other),
        (r"YAML parse error on", "a template produces invalid YAML", Other),
        (r"specifications of the schema[^\n]*\n[^\n]*\n- (?:at '([\w/.-]+)'|([\w.-]+):)", "the value `{}` does not match values.schema.json", Other),
        (r"specifications of the schema", "the values do not match values.schema.json", Other),
        (r"missing in charts/ directory", "a dependency is missing from its `charts` folder", Other),
        (r"chart requires kubeVersion", "the chart does not allow the Kubernetes version that was assumed; give yours with --kube-version or `kubernetes.version`", Other),
        (r"library charts are not installable", "a library chart cannot be installed", Other),
        (r"release name .*(?:invalid|must)|invalid release name", "the release name is not valid", Other),
        (r"validation: (chart\.metadata\.\w+)", "`{}` in Chart.yaml is missing or not valid", Other),
        (r"failed parsing --set", "a parameter is not valid", Other),
        (r"cycle detected", "kustomizations include each other", Other),
        (r"already registered id: OBJECT", "{} is defined twice", Duplicate),
        (r"no (?:resource )?matches (?:for Id|strategic merge patch) .?OBJECT", "a patch targets {}, which is not among the resources", MissingTarget),
        (r"failed to find unique target|no matches for|no resource matches", "a patch targets an object that is not among the resources", MissingTarget),
        (r"does not exist; cannot merge or replace", "a generator merges into an object that is not among the resources", MissingTarget),
        (r"nothing selected by|does not match a config with|cannot be mapped to a field", "`replacements`, `replicas` or `vars` names an object that is not among the resources", MissingTarget),
        (r"operation does not apply|[Uu]nable to remove nonexistent|testing value .* failed", "a JSON patch names a field that its object does not have", Other),
        (r"unable to parse SM or JSON patch", "a patch is neither a strategic merge nor a JSON patch", Other),
        (r#"unknown field "([\w.-]+)""#, "a kustomization has no field `{field}`", Other),
        (r"MalformedYAMLError|error converting YAML to JSON|yaml: (?:line|unmarshal)|cannot load values", "a file is not valid YAML", InvalidYaml),
        (r"cannot unmarshal", "a field has a value of the wrong type", Other),
        (r"missing metadata\.name in object", "a resource has no name, and kustomize does not take `generateName` in its place", Other),
        (r"missing Resource metadata|missing kind in object", "a document is not a Kubernetes object", Other),
        (r"invalid utf8 bytes|invalid literal source|illegally repeats the key|not a valid key name", "an entry of a generator is not valid", Other),
        (r"security; file", "a file is outside its kustomization's folder", OutsideRoot),
        (r"kustomization.yaml is empty", "a kustomization is empty", Other),
        (r"expected kind (?:!=|')", "a Component is listed under `resources`, or a Kustomization under `components`", Other),
        (r"no such file or directory|unable to find one of|no repo specified|file is missing", "a file or folder does not exist", MissingFile),
    ]
};

/// An unknown field is named only if it is a misspelling of one of these.
#[rustfmt::skip]
const COMMON_FIELDS: [&str; 20] = [
    "apiVersion", "resources", "components", "namespace", "namePrefix", "nameSuffix", "labels", "commonLabels",
    "commonAnnotations", "patches", "target", "images", "replicas", "replacements", "configMapGenerator",
    "secretGenerator", "literals", "helmCharts", "valuesFile", "includeCRDs",
];

const LONGEST_MESSAGE: usize = 400;

/// The part of a known message that says what exactly is wrong. Helm's line is one of its output, and of no use.
const DETAIL: &str = r"(?:>:\s+|YAML parse error on [^\n]*yaml: (?:line \d+: )?|operation does not apply: )([^<\n]+)(?:\n|$)";

impl Complaint {
    /// `folder` is the place among the materials of the chart or kustomization.
    pub fn of(
        standard_error: &str,
        materials: &Materials,
        folder: &Path,
        parameters: &[&str],
    ) -> Self {
        let (kind, cause) =
            match known_fault(standard_error, &|name| is_in_template(materials, name)) {
                Some((kind, cause)) => (kind, Some(cause)),
                None => (ComplaintKind::Other, None),
            };
        let (place, line) = place_of_fault(standard_error, materials, folder);
        let masked = |message: &str| {
            clipped(
                &Vocabulary::of(materials, parameters).masked(message),
                LONGEST_MESSAGE,
            )
            .into_owned()
        };
        let stop =
            regex(r"(?s)execution error at \([^)]*\):(.+?)(?:Use --debug|: unable to run|$)")
                .captures(standard_error);
        Self {
            kind,
            printed: standard_error.into(),
            is_repeatable: cause.is_some(),
            cause: match (stop, cause) {
                (Some(stop), _) => format!("a template stops with \"{}\"", masked(&stop[1])),
                (None, Some(cause)) => match detail_in(standard_error) {
                    Some(detail) => format!("{cause} ({})", masked(&detail)),
                    None => cause,
                },
                // Warnings come before the error.
                (None, None) => masked(
                    standard_error
                        .split_once("Error: ")
                        .map_or(standard_error, |(_, error)| error),
                ),
            },
            place,
            line,
        }
    }
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// The innermost, since a template may fail in another one. None where wavelint's own phrase says it all.
fn detail_in(standard_error: &str) -> Option<String> {
    let is_told = ["nil pointer", "no template \""]
        .iter()
        .any(|words| standard_error.contains(words));
    let last = regex(DETAIL)
        .captures_iter(standard_error)
        .last()
        .map(|found| found[1].to_string());
    last.filter(|_| !is_told)
}

fn is_in_template(materials: &Materials, name: &str) -> bool {
    let mut templates = materials
        .files
        .iter()
        .filter(|(place, _)| place.iter().any(|part| part == "templates"));
    templates.any(|(_, file)| memchr::memmem::find(&file.bytes, name.as_bytes()).is_some())
}

fn known_fault(
    standard_error: &str,
    is_in_template: &dyn Fn(&str) -> bool,
) -> Option<(ComplaintKind, String)> {
    if let Some(refusal) = helm_guard::Refusal::named_in(standard_error) {
        return Some((ComplaintKind::Other, refusal.to_string()));
    }
    KNOWN_FAULTS.iter().find_map(|&(pattern, phrase, kind)| {
        let captures = regex(&pattern.replace("OBJECT", OBJECT)).captures(standard_error)?;
        let name: String = captures
            .iter()
            .skip(1)
            .flatten()
            .map(|part| part.as_str())
            .collect();
        // `tpl` runs a value as a template, and a slip in a flow map makes a value a key.
        let (slot, is_safe) = if phrase.contains("{template}") {
            ("{template}", is_in_template(&name))
        } else if phrase.contains("{field}") {
            ("{field}", nearest(&name, COMMON_FIELDS).is_some())
        } else {
            ("{}", true)
        };
        Some((
            kind,
            phrase.replace(slot, if is_safe { &name } else { "<hidden>" }),
        ))
    })
}

/// The last of the materials that the tool names, which is the innermost, and the line if helm gives one.
fn place_of_fault(
    standard_error: &str,
    materials: &Materials,
    folder: &Path,
) -> (Option<PathBuf>, Option<usize>) {
    let entered = regex(
        r"(?:recursed accumulation of path|make target for path|accumulateDirectory:[^\n]*? path) '[^']*?/(repository/[^']*)'",
    );
    let innermost = entered
        .captures_iter(standard_error)
        .last()
        .map(|found| PathBuf::from(&found[1]));
    let folder = innermost.as_deref().unwrap_or(folder);

    let mut last = None;
    for found in regex(r"([\w./@+-]+\.\w+)(?::(\d+))?").captures_iter(standard_error) {
        let written = &found[1];
        // Helm starts a template's path with the name of the chart.
        let below_chart = written.split_once('/').map_or(written, |(_, rest)| rest);
        let mut places = [
            folder.join(written),
            folder.join(below_chart),
            written.into(),
        ]
        .into_iter()
        .map(|place| normalized(&place));
        let line = found.get(2).and_then(|line| line.as_str().parse().ok());
        if let Some(place) = places.find(|place| materials.files.contains_key(place))
            && (line.is_some()
                || last
                    .as_ref()
                    .is_none_or(|(_, line): &(_, Option<usize>)| line.is_none()))
        {
            last = Some((place, line));
        }
    }
    match last {
        Some((place, line)) => (Some(place), line),
        None => (innermost, None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_is_told_in_own_words_with_names_and_no_values() {
        let table = [
            (
                "may not add resource with an already registered id: Secret.v1.[noGrp]/login.[noNs]'",
                Some("Secret/login is defined twice"),
            ),
            (
                "no matches for Id Deployment.v1.apps/web.v2.shop; failed to find",
                Some("a patch targets Deployment/web.v2, which is not among the resources"),
            ),
            (
                "executing \"t\" at <.Values.db.host>: nil pointer evaluating",
                Some("a template reads `.Values.db.host`, but its parent value is not set"),
            ),
            (
                "executing \"t\" at <b64dec \"hunter2\">: error calling b64dec: hunter2",
                Some("a template fails at `b64dec`"),
            ),
            (
                "execution error at (c/templates/a.yaml:1:6): no template \"hunter2\"",
                Some("a template stops with `fail` or `required`"),
            ),
            (
                "the specifications of the schema(s):\nshop:\n- at '/pin': 'hunter2' does not match",
                Some("the value `/pin` does not match values.schema.json"),
            ),
            (
                "the specifications of the schema(s):\nshop:\n- db.pin: Does not match 'hunter2'",
                Some("the value `db.pin` does not match values.schema.json"),
            ),
            (
                "line \"PIN=hunter2\" has invalid utf8 bytes : [80 73]",
                Some("an entry of a generator is not valid"),
            ),
            (
                "function \"hunter2\" not defined",
                Some("a template calls the unknown function `<hidden>`"),
            ),
            (
                "unknown field \"hunter2\"",
                Some("a kustomization has no field `<hidden>`"),
            ),
            ("something new: hunter2", None),
        ];
        for (printed, told) in table {
            assert_eq!(
                known_fault(printed, &|name| name != "hunter2")
                    .map(|(_, cause)| cause)
                    .as_deref(),
                told,
                "{printed}"
            );
        }
    }
}
