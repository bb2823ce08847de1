//! The texts of a finding that several formats share.

use crate::fix::Move;
use crate::graph::kind_rank;
use crate::lint::Reported;
use crate::text::{listed, printable};

const MOST_NAMES_PER_WAVE: usize = 12;

/// The finding's help, followed by the waves that the planned fix sets.
pub fn remedy(reported: &Reported) -> String {
    let help = &reported.finding.help;
    match &reported.moves {
        Some(moves) if !moves.is_empty() => {
            format!("{help} The smallest fix sets {}.", describe_moves(moves))
        }
        _ => help.clone(),
    }
}

/// The message, the effect and the remedy, for formats that have one field of text.
pub fn full_text(reported: &Reported) -> String {
    format!(
        "{}.\n{}\n{}",
        printable(&reported.finding.message),
        printable(&reported.finding.effect),
        printable(&remedy(reported))
    )
}

/// Returns a text such as "wave -1 on A, B and C; wave 2 on D".
fn describe_moves(moves: &[Move]) -> String {
    let mut moves = moves.to_vec();
    moves.sort_by_key(|moved| (moved.to, kind_rank(&moved.key), moved.key));
    let mut parts = Vec::new();
    for same_wave in moves.chunk_by(|a, b| a.to == b.to) {
        let wave = same_wave[0].to;
        let keys = same_wave.iter().map(|moved| moved.key);
        parts.push(format!(
            "wave {wave} on {}",
            listed(keys, MOST_NAMES_PER_WAVE)
        ));
    }
    parts.join("; ")
}
