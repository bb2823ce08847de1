//! Checks the types of the fields that needs are read from. A field of another type would hide a need, so it is an error.

use Shape::{Fields, Flag, ListOf, Number, Scalars, Text};

use super::{Key, Object};
use crate::yaml::{InputError, Node};

/// The type that a field must have unless it is null.
enum Shape {
    /// Any scalar.
    Text,
    /// A boolean.
    Flag,
    /// A whole number.
    Number,
    /// A map in which these keys have these shapes. Its other keys may hold anything.
    Fields(&'static [NamedShape]),
    ListOf(&'static Shape),
    /// A map of any scalars. An annotation that is not quoted is reported by a rule of its own.
    Scalars,
}

/// The key of a field, and the shape of its value.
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

/// A node that does not have the shape that it should.
struct ShapeMismatch {
    offset: usize,
    cause: String,
}

/// Refuses an object in which a field has the wrong type. `pod_path` leads to its pod template, if it has one.
pub fn check_shape(object: &Object, pod_path: Option<&str>) -> Result<(), InputError> {
    check_object(object, pod_path).map_err(|mismatch| {
        let cause = format!("{}: {}", object.written, mismatch.cause);
        object.document.source.error_at(mismatch.offset, cause)
    })
}

fn check_object(object: &Object, pod_path: Option<&str>) -> Result<(), ShapeMismatch> {
    let root = object.root();
    check("metadata", root.get("metadata"), &METADATA)?;
    check("", root, shape_of_kind(&object.written))?;
    if let Some(path) = pod_path {
        check_pod(root, path)?;
    }
    Ok(())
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

/// Checks the pod template at `path`, and that each field on the way to it is a map.
fn check_pod(root: Node, path: &str) -> Result<(), ShapeMismatch> {
    let mut node = root;
    for key in path.split('.').filter(|key| !key.is_empty()) {
        node = node.get(key);
        check(key, node, &ANY_MAP)?;
    }
    check("template", node, &POD)
}

/// Checks `node` and everything in it. `field` is what a message calls the node.
fn check(field: &str, node: Node, shape: &Shape) -> Result<(), ShapeMismatch> {
    if node.is_null() {
        return Ok(());
    }
    if !shape.has_type_of(node) {
        return Err(wrong_type(field, node, shape));
    }
    match shape {
        Text | Flag | Number => {}
        ListOf(item_shape) => {
            for item in node.items() {
                check(field, item, item_shape)?;
            }
        }
        Scalars => {
            for (key, value) in node.entries() {
                check(key.str(), value, &Text)?;
            }
        }
        Fields(fields) => check_fields(node, fields)?,
    }
    Ok(())
}

fn check_fields(map: Node, fields: &[NamedShape]) -> Result<(), ShapeMismatch> {
    for (key, value) in map.pairs() {
        if let Some((name, shape)) = fields.iter().find(|(name, _)| key.is(name)) {
            // A repeated key that loses is never decoded, so only the winning value can be wrong.
            if check(name, value, shape).is_err() {
                check(name, map.get(name), shape)?;
            }
        } else if key.is("<<") {
            // A merge may bring in any of the fields.
            for (name, shape) in fields {
                check(name, map.get(name), shape)?;
            }
        } else if key.str().contains('\u{a0}') {
            return Err(ShapeMismatch {
                offset: key.offset(),
                cause:
                    "a no-break space is used in place of a space; replace it with a normal space"
                        .into(),
            });
        }
    }
    Ok(())
}

fn wrong_type(field: &str, node: Node, shape: &Shape) -> ShapeMismatch {
    let expected = shape.type_name();
    let found = node.type_name();
    let hint = if node.str().contains("{{") {
        " (an unrendered `{{ }}` template?)"
    } else {
        ""
    };
    ShapeMismatch {
        offset: node.offset(),
        cause: format!("expected {expected} in `{field}`, found {found}{hint}"),
    }
}

impl Shape {
    /// Whether the node itself has the right type, whatever is inside it.
    fn has_type_of(&self, node: Node) -> bool {
        match self {
            Text => node.text().is_some(),
            Flag => node.bool().is_some(),
            Number => node.int().is_some(),
            ListOf(_) => node.is_list(),
            Fields(_) | Scalars => node.is_map(),
        }
    }

    /// How a message names the type, as in "expected a list".
    fn type_name(&self) -> &'static str {
        match self {
            Text => "a string",
            Flag => "true or false",
            Number => "a whole number",
            ListOf(_) => "a list",
            Fields(_) | Scalars => "a map",
        }
    }
}
