//! The syntax of DOT.

use super::{Emphasis, Language};
use crate::text::printable;

const HAZARD_STYLE: &str = "color=red, penwidth=2";
const FAINT_STYLE: &str = "color=gray50, fontcolor=gray40, style=dashed";

/// Graphviz's language.
pub struct Dot;

impl Language for Dot {
    const HEADER: &str = "digraph sync {\n  rankdir=RL;\n  node [shape=box];\n";
    const FOOTER: &str = "}\n";
    const SUBGRAPH_END: &str = "  }\n";

    fn subgraph_start(id: &str, label: &str) -> String {
        let label = escape(label);
        format!("  subgraph cluster_{id} {{\n    label=\"{label}\";\n")
    }

    fn node(id: &str, label: &str, emphasis: Emphasis) -> String {
        let label = escape(label);
        match emphasis {
            Emphasis::Plain => format!("    {id} [label=\"{label}\"];\n"),
            Emphasis::Hazard => format!("    {id} [label=\"{label}\", {HAZARD_STYLE}];\n"),
            Emphasis::Faint => format!("    {id} [label=\"{label}\", {FAINT_STYLE}];\n"),
        }
    }

    fn arrow(from: &str, to: &str, label: &str, emphasis: Emphasis) -> String {
        let label = escape(label);
        match emphasis {
            Emphasis::Plain => format!("  {from} -> {to} [tooltip=\"{label}\"];\n"),
            Emphasis::Hazard => format!("  {from} -> {to} [{HAZARD_STYLE}, label=\"{label}\"];\n"),
            Emphasis::Faint => format!("  {from} -> {to} [{FAINT_STYLE}, label=\"{label}\"];\n"),
        }
    }

    fn hidden_arrow(from: &str, to: &str) -> String {
        format!("  {from} -> {to} [style=invis];\n")
    }
}

fn escape(text: &str) -> String {
    printable(text)
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
}
