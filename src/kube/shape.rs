//! Checks the types of the fields that needs are read from. A field of another type would hide a need, so it is an error.

use Shape::{Fields, Flag, ListOf, Number, Scalars, Text};

use super::{Key, Object};
use crate::yaml::{InputError, Node};

/// The type that a field must have unless it is null.
enum Shape {
    /// Any scalar.
    Text,
    Flag,
    Number,
    /// A map in which these keys have these shapes. Its other keys may hold anything.
    Fields(&'static [NamedShape]),
    ListOf(&'static Shape),
    /// A map of any scalars. An annotation that is not quoted is reported by a rule of its own.
    Scalars,
}

type NamedShape = (&'static str, Shape);

const ANY_MAP: Shape = Fields(&[]);
const TEXTS: Shape = ListOf(&Text);
const KEY_LIST: Shape = ListOf(&Fields(&[("key", Text)]));
const REFERENCE: Shape = Fields(&[
    ("name", Text),
    ("secretName", Text),
    ("key", Text),
    ("optional", Flag),
    ("items", KEY_LIST),
]);
const METADATA: Shape = Fields(&[("annotations", Scalars), ("labels", Scalars)]);
const VALUE_FROM: Shape = Fields(&[("secretKeyRef", REFERENCE), ("configMapKeyRef", REFERENCE)]);
const CONTAINERS: Shape = ListOf(&Fields(&[
    ("image", Text),
    ("command", TEXTS),
    ("args", TEXTS),
    (
        "env",
        ListOf(&Fields(&[("name", Text), ("valueFrom", VALUE_FROM)])),
    ),
    (
        "envFrom",
        ListOf(&Fields(&[
            ("secretRef", REFERENCE),
            ("configMapRef", REFERENCE),
        ])),
    ),
    (
        "volumeMounts",
        ListOf(&Fields(&[("name", Text), ("mountPath", Text)])),
    ),
]));
const VOLUME: Shape = Fields(&[
    ("name", Text),
    ("secret", REFERENCE),
    ("configMap", REFERENCE),
    ("persistentVolumeClaim", Fields(&[("claimName", Text)])),
    (
        "projected",
        Fields(&[(
            "sources",
            ListOf(&Fields(&[("secret", REFERENCE), ("configMap", REFERENCE)])),
        )]),
    ),
]);
const POD_SPEC: Shape = Fields(&[
    ("containers", CONTAINERS),
    ("initContainers", CONTAINERS),
    ("volumes", ListOf(&VOLUME)),
    ("imagePullSecrets", ListOf(&REFERENCE)),
    ("serviceAccountName", Text),
    ("priorityClassName", Text),
    ("runtimeClassName", Text),
]);
const POD: Shape = Fields(&[("metadata", METADATA), ("spec", POD_SPEC)]);
const WORKLOAD: Shape = Fields(&[(
    "spec",
    Fields(&[("replicas", Number), ("paused", Flag), ("suspend", Flag)]),
)]);
const DATA: Shape = Fields(&[
    ("data", Scalars),
    ("stringData", Scalars),
    ("immutable", Flag),
]);
const SERVICE: Shape = Fields(&[("spec", Fields(&[("selector", Scalars)]))]);
const RULES: Shape = ListOf(&Fields(&[
    ("apiGroups", TEXTS),
    ("resources", TEXTS),
    ("verbs", TEXTS),
    ("operations", TEXTS),
]));
const RBAC: Shape = Fields(&[
    ("rules", RULES),
    ("subjects", ListOf(&REFERENCE)),
    ("roleRef", REFERENCE),
]);
const WEBHOOKS: Shape = Fields(&[(
    "webhooks",
    ListOf(&Fields(&[
        ("rules", RULES),
        ("clientConfig", Fields(&[("service", REFERENCE)])),
    ])),
)]);
const SOURCE: Shape = Fields(&[
    ("path", Text),
    ("repoURL", Text),
    ("directory", Fields(&[("recurse", Flag)])),
]);
const APPLICATION: Shape = Fields(&[(
    "spec",
    Fields(&[
        ("source", SOURCE),
        ("sources", ListOf(&SOURCE)),
        ("destination", Fields(&[("namespace", Text)])),
        ("syncPolicy", Fields(&[("syncOptions", TEXTS)])),
    ]),
)]);

/// Refuses an object in which a field has the wrong type. `pod_path` leads to its pod template, if it has one.
pub fn check_shape(object: &Object, pod_path: Option<&str>) -> Result<(), InputError> {
    let mut node = object.root();
    check(object, "metadata", node.get("metadata"), &METADATA)?;
    check(object, "", node, shape_of_kind(&object.written))?;
    let Some(path) = pod_path else {
        return Ok(());
    };
    for key in path.split('.').filter(|key| !key.is_empty()) {
        node = node.get(key);
        check(object, key, node, &ANY_MAP)?;
    }
    check(object, "template", node, &POD)
}

fn shape_of_kind(key: &Key) -> &'static Shape {
    match (key.group.as_str(), key.kind.as_str()) {
        ("", "Secret" | "ConfigMap") => &DATA,
        ("", "Service") => &SERVICE,
        ("apps" | "batch", _) => &WORKLOAD,
        ("rbac.authorization.k8s.io", _) => &RBAC,
        ("admissionregistration.k8s.io", _) => &WEBHOOKS,
        ("argoproj.io", "Application") => &APPLICATION,
        _ => &ANY_MAP,
    }
}

/// Checks `node` and everything in it. `field` is what a message calls the node.
fn check(object: &Object, field: &str, node: Node, shape: &Shape) -> Result<(), InputError> {
    if node.is_null() {
        return Ok(());
    }
    let (has_type, expected) = match shape {
        Text => (node.text().is_some(), "a string"),
        Flag => (node.bool().is_some(), "true or false"),
        Number => (node.int().is_some(), "a whole number"),
        ListOf(_) => (node.is_list(), "a list"),
        Fields(_) | Scalars => (node.is_map(), "a map"),
    };
    if !has_type && !node.is_opaque() {
        let mut cause = format!(
            "expected {expected} in `{field}`, found {}",
            node.type_name()
        );
        if node.str().contains("{{") {
            cause += " (an unrendered `{{ }}` template?)";
        }
        return Err(refusal(object, node, &cause));
    }
    match shape {
        Text | Flag | Number => {}
        ListOf(item_shape) => {
            for item in node.items() {
                check(object, field, item, item_shape)?;
            }
        }
        Scalars => {
            for (key, value) in node.entries() {
                check(object, key.str(), value, &Text)?;
            }
        }
        Fields(fields) => check_fields(object, node, fields)?,
    }
    Ok(())
}

fn check_fields(object: &Object, map: Node, fields: &[NamedShape]) -> Result<(), InputError> {
    for (key, value) in map.pairs() {
        if let Some((name, shape)) = fields.iter().find(|(name, _)| key.is(name)) {
            // A repeated key that loses is never decoded, so only the winning value can be wrong.
            if check(object, name, value, shape).is_err() {
                check(object, name, map.get(name), shape)?;
            }
        } else if key.is("<<") {
            // A merge may bring in any of the fields.
            for (name, shape) in fields {
                check(object, name, map.get(name), shape)?;
            }
        } else if key.str().contains('\u{a0}') {
            let cause =
                "a no-break space is used in place of a space; replace it with a normal space";
            return Err(refusal(object, key, cause));
        }
    }
    Ok(())
}

fn refusal(object: &Object, node: Node, cause: &str) -> InputError {
    object.error_at(node, format!("{}: {cause}", object.written))
}
