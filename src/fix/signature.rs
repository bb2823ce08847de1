//! The first line of a generated file, by which it is known again, and known to be unedited.

use crate::render::GENERATED_MARK;

pub fn signed(body: &str) -> String {
    let checksum = checksum(body);
    format!("{GENERATED_MARK} ({checksum}). Once edited, it is never overwritten.\n{body}")
}

pub fn is_signed(text: &str) -> bool {
    let Some((first_line, body)) = text.split_once('\n') else {
        return false;
    };
    first_line.starts_with(GENERATED_MARK) && first_line.contains(&checksum(body))
}

fn checksum(body: &str) -> String {
    // Git may convert line ends on checkout.
    let hash = blake3::hash(body.replace("\r\n", "\n").as_bytes());
    hash.to_hex()[..12].into()
}
