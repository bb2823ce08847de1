//! The map of Applications, folded until it fits in a pull request comment.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::{Emphasis, Language};
use crate::facts::MultiMap;
use crate::rebuild::AppId;
use crate::report::app_map::{AppMap, ArrowKind, MapArrow, Status};
use crate::report::rebuild::{self, seeds};
use crate::text::{clipped, counted, listed};

/// By default, Mermaid refuses more than 500 edges or 50,000 characters.
const MOST_ARROWS: usize = 450;
const MOST_BYTES: usize = 45_000;
/// Both programs draw more than this as a tangle.
const READABLE_ARROWS: usize = 80;
const MOST_NAMES_IN_NODE: usize = 3;
const MOST_SEEDS: usize = 8;
const LONGEST_LABEL: usize = 120;

/// Which apps of a column share a node.
#[derive(Clone, Copy, PartialEq)]
enum Folding {
    Nothing,
    /// Those that nothing needs, if they have the same needs.
    AlikeLeaves,
    /// All that nothing needs.
    Leaves,
    Everything,
}

/// The apps of a column that have the same key share a node. Apps with findings never share one with others.
#[derive(PartialEq, Eq, Hash)]
enum NodeKey {
    Alone(AppId),
    Shared(Status, Vec<AppId>),
}

/// A diagram as a list of pieces, each of which leaves it valid if it is the last.
#[derive(Default)]
struct Pieces {
    subgraphs: Vec<String>,
    arrows: Vec<String>,
}

pub fn draw<L: Language>(maps: &[AppMap]) -> String {
    let mut pieces = Pieces::default();
    for folding in [
        Folding::Nothing,
        Folding::AlikeLeaves,
        Folding::Leaves,
        Folding::Everything,
    ] {
        pieces = Pieces::default();
        for (position, map) in maps.iter().enumerate() {
            let diagram = MapDiagram {
                map,
                id: format!("m{position}"),
                title: (maps.len() > 1).then(|| rebuild::title(map.rebuild)),
                folding,
            };
            diagram.add_to::<L>(&mut pieces);
        }
        if pieces.fit() && (pieces.arrows.len() <= READABLE_ARROWS || folding == Folding::Leaves) {
            break;
        }
    }
    format!("{}{}{}", L::HEADER, pieces.joined::<L>(), L::FOOTER)
}

impl Pieces {
    fn fit(&self) -> bool {
        let bytes: usize = self
            .subgraphs
            .iter()
            .chain(&self.arrows)
            .map(String::len)
            .sum();
        self.arrows.len() <= MOST_ARROWS && bytes <= MOST_BYTES
    }

    /// The text. What does not fit is left out, and a node says so.
    fn joined<L: Language>(&self) -> String {
        let arrows = self.arrows.iter().take(MOST_ARROWS);
        let mut text = String::new();
        for piece in self.subgraphs.iter().chain(arrows) {
            if text.len() + piece.len() > MOST_BYTES {
                break;
            }
            text += piece;
        }
        if !self.fit() {
            let label = "This is only a part of the map. The HTML page has all of it.";
            text += &L::node("cut", label, Emphasis::Hazard);
        }
        text
    }
}

struct MapDiagram<'m, 'b> {
    map: &'m AppMap<'b>,
    /// The start of the id of each of its elements.
    id: String,
    /// None if it is the only cluster.
    title: Option<String>,
    folding: Folding,
}

impl MapDiagram<'_, '_> {
    fn add_to<L: Language>(&self, pieces: &mut Pieces) {
        let mut nodes_of_apps: HashMap<AppId, AppId> = HashMap::default();
        let mut columns_of_apps: HashMap<AppId, usize> = HashMap::default();
        let mut first_nodes = Vec::new();
        if let Some(subgraph) = self.seeds::<L>() {
            pieces.subgraphs.push(subgraph);
            first_nodes.push(format!("{}s0", self.id));
        }
        let mut keys = self.node_keys();
        for (position, column) in self.map.columns.iter().enumerate() {
            let mut groups: IndexMap<Option<NodeKey>, Vec<AppId>> = IndexMap::new();
            for &app in &column.apps {
                groups.entry(keys.remove(&app)).or_default().push(app);
                columns_of_apps.insert(app, position);
            }
            let mut nodes = String::new();
            for group in groups.values() {
                nodes += &self.node::<L>(group);
                nodes_of_apps.extend(group.iter().map(|&app| (app, group[0])));
            }
            let subgraph =
                self.subgraph::<L>(&format!("c{position}"), &column.stage.to_string(), &nodes);
            pieces.subgraphs.push(subgraph);
            first_nodes.push(self.node_id(column.apps[0]));
        }

        let mut drawn = HashSet::default();
        for arrow in self.map.arrows.iter().rev() {
            let from = nodes_of_apps[&arrow.from];
            let to = nodes_of_apps[&arrow.to];
            if from != to && drawn.insert((from, to)) {
                let is_to_later = columns_of_apps[&to] > columns_of_apps[&from];
                pieces
                    .arrows
                    .push(self.arrow::<L>([from, to], is_to_later, arrow));
            }
        }
        for pair in first_nodes.windows(2) {
            pieces.arrows.push(L::hidden_arrow(&pair[1], &pair[0]));
        }
    }

    fn node_keys(&self) -> HashMap<AppId, NodeKey> {
        let needed: HashSet<AppId> = self.map.arrows.iter().map(|arrow| arrow.to).collect();
        let mut needs = MultiMap::default();
        for arrow in &self.map.arrows {
            needs.insert(arrow.from, arrow.to);
        }
        let mut keys = HashMap::default();
        for app in self.map.apps() {
            let status = Status::of(self.map.app(app));
            let is_leaf = status != Status::Hazard && !needed.contains(&app);
            let key = match self.folding {
                Folding::AlikeLeaves if is_leaf => {
                    let mut own_needs = Vec::from_iter(needs.get(app));
                    own_needs.sort();
                    NodeKey::Shared(status, own_needs)
                }
                Folding::Leaves if is_leaf => NodeKey::Shared(status, Vec::new()),
                Folding::Everything => NodeKey::Shared(status, Vec::new()),
                _ => NodeKey::Alone(app),
            };
            keys.insert(app, key);
        }
        keys
    }

    fn seeds<L: Language>(&self) -> Option<String> {
        let lines = seeds::lines(self.map.rebuild);
        if lines.is_empty() || self.map.is_focused {
            return None;
        }
        let mut nodes = String::new();
        for (position, line) in lines.iter().take(MOST_SEEDS).enumerate() {
            let emphasis = if line.may_be_unread {
                Emphasis::Faint
            } else {
                Emphasis::Plain
            };
            let label = clipped(&line.what, LONGEST_LABEL);
            nodes += &L::node(&format!("{}s{position}", self.id), &label, emphasis);
        }
        if lines.len() > MOST_SEEDS {
            let label = counted(lines.len() - MOST_SEEDS, "other");
            nodes += &L::node(&format!("{}rest", self.id), &label, Emphasis::Plain);
        }
        Some(self.subgraph::<L>("seeds", "must be there first", &nodes))
    }

    fn subgraph<L: Language>(&self, id: &str, title: &str, nodes: &str) -> String {
        let title = match &self.title {
            Some(cluster) => format!("{cluster}, {title}"),
            None => title.into(),
        };
        L::subgraph_start(&format!("{}{id}", self.id), &title) + nodes + L::SUBGRAPH_END
    }

    fn node<L: Language>(&self, apps: &[AppId]) -> String {
        let names = apps
            .iter()
            .map(|&app| clipped(&self.map.app(app).name, LONGEST_LABEL));
        let emphasis = match Status::of(self.map.app(apps[0])) {
            Status::Hazard => Emphasis::Hazard,
            Status::Plain => Emphasis::Plain,
            Status::Unread => Emphasis::Faint,
        };
        L::node(
            &self.node_id(apps[0]),
            &listed(names, MOST_NAMES_IN_NODE),
            emphasis,
        )
    }

    fn arrow<L: Language>(
        &self,
        [from, to]: [AppId; 2],
        is_to_later: bool,
        arrow: &MapArrow,
    ) -> String {
        let emphasis = match arrow.kind {
            ArrowKind::Parent | ArrowKind::Wait => Emphasis::Faint,
            ArrowKind::Need => Emphasis::Plain,
            ArrowKind::Hazard => Emphasis::Hazard,
        };
        let label = clipped(&arrow.subject, LONGEST_LABEL);
        let draw = if is_to_later {
            L::arrow_to_later
        } else {
            L::arrow
        };
        draw(&self.node_id(from), &self.node_id(to), &label, emphasis)
    }

    fn node_id(&self, app: AppId) -> String {
        format!("{}a{app}", self.id)
    }
}
