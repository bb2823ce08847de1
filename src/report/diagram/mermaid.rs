//! The syntax of Mermaid.

use super::{Emphasis, Language};
use crate::text::printable;

pub struct Mermaid;

impl Language for Mermaid {
    const HEADER: &str = "flowchart RL
  classDef hazard stroke:#c00,stroke-width:3px
  classDef faint fill:#ddd,stroke:#888,color:#555,stroke-dasharray:4
";
    const FOOTER: &str = "";
    const SUBGRAPH_END: &str = "  end\n";

    fn subgraph_start(id: &str, label: &str) -> String {
        format!("  subgraph {id}[\"{}\"]\n", escape(label))
    }

    fn node(id: &str, label: &str, emphasis: Emphasis) -> String {
        let label = escape(label);
        match emphasis {
            Emphasis::Plain => format!("    {id}[\"{label}\"]\n"),
            Emphasis::Hazard => format!("    {id}[\"{label}\"]:::hazard\n"),
            Emphasis::Faint => format!("    {id}[\"{label}\"]:::faint\n"),
        }
    }

    fn arrow(from: &str, to: &str, label: &str, emphasis: Emphasis) -> String {
        match emphasis {
            Emphasis::Plain => format!("  {from} --> {to}\n"),
            Emphasis::Hazard => format!("  {from} ==>|\"{}\"| {to}\n", escape(label)),
            Emphasis::Faint => format!("  {from} -.->|\"{}\"| {to}\n", escape(label)),
        }
    }

    /// Mermaid cannot put a head on the start alone, so the label shows the direction.
    fn arrow_to_later(from: &str, to: &str, label: &str, emphasis: Emphasis) -> String {
        let line = match emphasis {
            Emphasis::Plain => "---",
            Emphasis::Hazard => "===",
            Emphasis::Faint => "-.-",
        };
        format!("  {to} {line}|\"{} →\"| {from}\n", escape(label))
    }

    fn hidden_arrow(from: &str, to: &str) -> String {
        format!("  {from} ~~~ {to}\n")
    }
}

/// Writes every character that could be syntax as an entity code.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in printable(text).chars() {
        if c.is_alphanumeric() || " /-.,".contains(c) {
            escaped.push(c);
        } else {
            escaped += &format!("#{};", u32::from(c));
        }
    }
    escaped
}
