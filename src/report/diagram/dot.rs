//! The syntax of DOT.

use super::{Emphasis, Language};
use crate::text::printable;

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
        match style(emphasis) {
            Some(style) => format!("    {id} [label=\"{label}\", {style}];\n"),
            None => format!("    {id} [label=\"{label}\"];\n"),
        }
    }

    fn arrow(from: &str, to: &str, label: &str, emphasis: Emphasis) -> String {
        let label = escape(label);
        match style(emphasis) {
            Some(style) => format!("  {from} -> {to} [{style}, label=\"{label}\"];\n"),
            None => format!("  {from} -> {to} [tooltip=\"{label}\"];\n"),
        }
    }

    fn arrow_to_later(from: &str, to: &str, label: &str, emphasis: Emphasis) -> String {
        let style = style(emphasis)
            .map(|style| format!("{style}, "))
            .unwrap_or_default();
        format!(
            "  {to} -> {from} [dir=back, {style}label=\"{}\"];\n",
            escape(label)
        )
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

fn style(emphasis: Emphasis) -> Option<&'static str> {
    match emphasis {
        Emphasis::Plain => None,
        Emphasis::Hazard => Some("color=red, penwidth=2"),
        Emphasis::Faint => Some("color=gray50, fontcolor=gray40, style=dashed"),
    }
}
