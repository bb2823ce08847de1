//! The texts of a finding that several formats share.

use indexmap::IndexSet;

use super::grouping::Grouped;
use super::location::Location;
use crate::fix::Move;
use crate::graph::kind_rank;
use crate::text::{listed, printable};

const MOST_NAMES_PER_WAVE: usize = 12;
const MOST_OTHER_NAMES: usize = 3;

/// The finding's help, followed by what else it holds for, and by the waves that the planned fix sets.
pub fn remedy(grouped: &Grouped) -> String {
    let mut text = grouped.finding.help.clone();
    if let Some(Location { file, line, .. }) = grouped.changed_value.as_ref().map(Location::of) {
        text += &format!(" The change edits the values of its chart at {file}:{line}.");
    }
    let names: IndexSet<String> = grouped
        .all()
        .map(|reported| reported.finding.subject.key.to_string())
        .collect();
    if names.len() > 1 {
        text += &format!(
            " The same holds for {}.",
            listed(names.iter().skip(1), MOST_OTHER_NAMES)
        );
    }
    let moves: Vec<Move> = grouped
        .all()
        .flat_map(|reported| reported.moves.iter().flatten())
        .cloned()
        .collect();
    if !moves.is_empty() {
        text += &format!(" The smallest fix sets {}.", describe_moves(moves));
    }
    text
}

/// The message, the effect and the remedy, for formats that have one field of text.
pub fn full_text(reported: &Grouped) -> String {
    format!(
        "{}.\n{}\n{}",
        printable(&reported.finding.message),
        printable(&reported.finding.effect),
        printable(&remedy(reported))
    )
}

/// Returns a text such as "wave -1 on A, B and C; wave 2 on D".
fn describe_moves(mut moves: Vec<Move>) -> String {
    moves.sort_by_key(|moved| (moved.to, kind_rank(&moved.key), moved.key));
    let mut parts = Vec::new();
    for same_wave in moves.chunk_by(|a, b| a.to == b.to) {
        let wave = same_wave[0].to;
        let keys: IndexSet<String> = same_wave
            .iter()
            .map(|moved| moved.key.to_string())
            .collect();
        parts.push(format!(
            "wave {wave} on {}",
            listed(keys, MOST_NAMES_PER_WAVE)
        ));
    }
    parts.join("; ")
}
