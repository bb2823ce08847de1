//! The graphs as DOT and as Mermaid.

pub mod applications;
mod dot;
mod mermaid;
pub mod resources;

pub use dot::Dot;
pub use mermaid::Mermaid;

/// How a diagram language spells each part. Labels come from manifests, so it must escape them.
pub trait Language {
    const HEADER: &str;
    const FOOTER: &str;
    const SUBGRAPH_END: &str;

    fn subgraph_start(id: &str, label: &str) -> String;
    fn node(id: &str, label: &str, emphasis: Emphasis) -> String;
    fn arrow(from: &str, to: &str, label: &str, emphasis: Emphasis) -> String;
    /// An arrow to something in a later wave. As a plain one, it would pull that wave to the left.
    fn arrow_to_later(from: &str, to: &str, label: &str, emphasis: Emphasis) -> String;
    /// An arrow that is not drawn, but puts `from` to the right of `to`.
    fn hidden_arrow(from: &str, to: &str) -> String;
}

#[derive(Clone, Copy)]
pub enum Emphasis {
    Plain,
    Hazard,
    Faint,
}

impl Emphasis {
    fn hazard_if(is_hazard: bool) -> Self {
        if is_hazard { Self::Hazard } else { Self::Plain }
    }
}
