//! Holds the shortcut to the main parser.

use fastrand::Rng;

use super::super::{Schemas, events, split};
use super::*;

/// Whether the shortcut reads all of `text`. Panics if the main parser refuses or builds differently what it does read.
fn is_read_alike(text: &str) -> bool {
    let source = Arc::new(SourceText::from_text("test", text));
    let mut is_all_read = true;
    for chunk in split::chunks(text, Schemas::Skip) {
        let Some(document) = parse(&source, &chunk) else {
            is_all_read = false;
            continue;
        };
        let expected = events::parse(&source, &chunk);
        let Ok([expected]) = expected.as_deref() else {
            panic!("{text:?} gives {expected:?}");
        };
        assert_eq!(document.cells, expected.cells, "{text:?}");
        assert_eq!(document.strings, expected.strings, "{text:?}");
        assert_eq!(document.range, expected.range, "{text:?}");
        assert_eq!(document.skips_schemas, expected.skips_schemas, "{text:?}");
    }
    is_all_read
}

const SIMPLE: [&str; 12] = [
    "a: b",
    "# note\n\na:   b c  # note\n   # note\nd: e#f\n",
    "a:\nb: # note\nc:\n  d:\ne:",
    "a:\n- b\n- c: d\n  e:\n  - f\n-   g: h\n    i:\nj: k\n",
    "a:\n    - b\n    - --port=1\n    - http://c:80/d\n    - -1\ne: f\n",
    "a: 'b \"c\": # d'\ne: \"f 'g'\" # note\nh: ''\ni: \"\"\n",
    "a: {}\nb: [] # note\nc:\n- {}\n- []\n",
    "example.org/a_b-c: größe ☃\nd: 'é'\ne: f\u{a0}\n",
    "a: b, [c] {d} *e &f !g | > 'h\n",
    "a: 1\na: ~\n",
    "a: b\n---\nc: d\n",
    "spec:\n  openAPIV3Schema:\n    anything: [at all\n  a:\n  - b\n",
];

#[test]
fn simple_documents_get_the_cells_of_the_main_parser() {
    for text in SIMPLE {
        assert!(is_read_alike(text), "{text:?}");
    }
}

#[test]
fn anything_else_is_left_to_the_main_parser() {
    for text in [
        "a: b\n  c\n",
        "a:\n- b\n  c\n",
        "a:\n  b\n",
        "a:\n    b: c\n  d: e\n",
        "a:\n  - b\n - c\n",
        "a: b\n- c\n",
        "a: b: c\n",
        "a: - b\n",
        "a: |\n  b: c\n",
        "a: 'b\nc: d'\n",
        "a: 'b''c'\n",
        "a: 'b'# note\n",
        "a: \"b\\n\"\n",
        "a: &b c\n",
        "a: !!str 1\n",
        "a: [b]\n",
        "a: {{ b }}\n",
        "a:\n-\n- b\n",
        "a:\n- # note\n  b: c\n",
        "a:\n- - b\n",
        "a:\n- 'b': c\n",
        "<<: {}\n",
        "a:b\n",
        "a:\tb\n",
        "a: b\r\n",
        "a: b\n...\nc: d\n",
        "--- a: b\n",
        "- a\n",
        &format!("{}: b\n", "a".repeat(2000)),
        &String::from_iter((0..300).map(|depth| format!("{}a:\n", " ".repeat(depth)))),
    ] {
        assert!(!is_read_alike(text), "{text:?}");
    }
}

/// Inserts, removes or indents something at a random place.
fn mutate(text: &mut String, rng: &mut Rng) {
    const PIECES: [&str; 40] = [
        " ", "  ", "\n", "\n  ", "\n- ", "\n  - ", "- ", "-", ":", ": ", ":\n", "x: ", "x", "#",
        " #", "'", "\"", "\\", "{}", "[]", "{", "]", ",", "? ", "&", "*", "!", "|", ">", "%",
        "---", " ... ", "\t", "\r", "\0", "é", "\u{85}", "\u{2028}", "\u{feff}", "\u{c}",
    ];
    let at = text.floor_char_boundary(rng.usize(..=text.len()));
    match rng.u8(..4) {
        0 if at < text.len() => _ = text.remove(at),
        1 => text.insert(text[..at].rfind('\n').map_or(0, |newline| newline + 1), ' '),
        _ => text.insert_str(at, PIECES[rng.usize(..PIECES.len())]),
    }
}

#[test]
fn no_mutation_makes_the_two_parsers_disagree() {
    let mut rng = Rng::with_seed(1);
    let rounds = 30_000;
    let mut read = 0;
    for _ in 0..rounds {
        let mut text = SIMPLE[rng.usize(..SIMPLE.len())].to_owned();
        for _ in 0..rng.u8(1..5) {
            mutate(&mut text, &mut rng);
        }
        read += usize::from(is_read_alike(&text));
    }
    assert!(read > rounds / 10, "only {read} were compared");
}
