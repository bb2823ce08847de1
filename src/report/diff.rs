//! A change to a file as a unified diff that `git apply` takes.

use similar::TextDiff;

/// None where even the least context would show one of the `secret_lines`, which count from 0.
pub fn unified(
    name: &str,
    before: Option<&str>,
    after: &str,
    secret_lines: &[std::ops::Range<usize>],
) -> Option<String> {
    let diff = TextDiff::from_lines(before.unwrap_or(""), after);
    let is_secret = |lines: std::ops::Range<usize>| {
        secret_lines
            .iter()
            .any(|secret| secret.start < lines.end && lines.start < secret.end)
    };
    let context = [3, 1].into_iter().find(|&context| {
        !diff
            .grouped_ops(context)
            .iter()
            .flatten()
            .any(|operation| is_secret(operation.old_range()))
    })?;
    let old = if before.is_some() {
        path("a", name)
    } else {
        "/dev/null".into()
    };
    Some(
        diff.unified_diff()
            .context_radius(context)
            .header(&old, &path("b", name))
            .to_string(),
    )
}

fn path(side: &str, name: &str) -> String {
    if !name.contains(|c: char| c.is_control() || "\" \\".contains(c)) {
        return format!("{side}/{name}");
    }
    let escaped: String = name
        .bytes()
        .map(|byte| {
            if byte.is_ascii_alphanumeric() || b" /.-_".contains(&byte) {
                char::from(byte).into()
            } else {
                format!("\\{byte:03o}")
            }
        })
        .collect();
    format!("\"{side}/{escaped}\"")
}
